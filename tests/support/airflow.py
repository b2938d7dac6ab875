"""Airflow as a user sees it: through its REST API."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

import requests

from tests.support.waiting import eventually


class Airflow:
    def __init__(self, url, password, ca_file, user="admin"):
        self.url, self.password, self.ca_file = url, password, str(ca_file)
        login = {"username": user, "password": password}
        answer = requests.post(f"{url}/auth/token", json=login, verify=self.ca_file, timeout=60)
        answer.raise_for_status()
        self.headers = {"Authorization": f"Bearer {answer.json()['access_token']}", "Accept": "application/json"}

    def call(self, method, path, body=None):
        url = f"{self.url}/api/v2{path}"
        answer = requests.request(method, url, json=body, headers=self.headers, verify=self.ca_file, timeout=60)
        assert answer.ok, f"{method} {path}: {answer.status_code} {answer.text}"
        return answer.json() if answer.content else None

    def put(self, collection, entity):
        action = {"action": "create", "entities": [entity], "action_on_existence": "overwrite"}
        self.call("PATCH", f"/{collection}", {"actions": [action]})

    def trigger(self, dag, **conf):
        answer = self.call("POST", f"/dags/{dag}/dagRuns", {"logical_date": None, "conf": conf})
        return Run(self, dag, answer["dag_run_id"])

    def answers(self):
        with suppress(AssertionError, requests.RequestException):
            return self.call("GET", "/pools")

    def run(self, dag, **conf):
        return self.trigger(dag, **conf).succeeds()


@dataclass
class Run:
    airflow: Airflow
    dag: str
    id: str

    @property
    def path(self):
        return f"/dags/{self.dag}/dagRuns/{quote(self.id, safe='')}"

    def state(self):
        return self.airflow.call("GET", self.path)["state"]

    def ends(self, seconds=400):
        eventually(lambda: self.state() in {"success", "failed"}, f"{self.dag} to end", seconds)
        return self

    def succeeds(self, seconds=400):
        self.ends(seconds)
        failed = {task.id: task.printed_lines()[-15:] for task in self.tasks() if task.state == "failed"}
        assert self.state() == "success", failed
        assert not failed
        return self

    def tasks(self, task_id=None):
        found = self.airflow.call("GET", f"{self.path}/taskInstances?limit=100")["task_instances"]
        return [Task(self, fields) for fields in found if task_id in {None, fields["task_id"]}]

    def task(self, task_id):
        (task,) = self.tasks(task_id)
        return task


class Task:
    def __init__(self, run, fields):
        self.run, self.id, self.index = run, fields["task_id"], fields["map_index"]
        self.uuid = fields["id"]
        self.state, self.hostname, self.tries = fields["state"], fields["hostname"], fields["try_number"]
        self.start, self.end = (
            fields[key] and datetime.fromisoformat(fields[key]) for key in ("start_date", "end_date")
        )

    def _get(self, part):
        return self.run.airflow.call("GET", f"{self.run.path}/taskInstances/{self.id}/{part}?map_index={self.index}")

    def result(self):
        return self._get("xcomEntries/return_value")["value"]

    def logs(self, *phrases):
        """A task reports its end first, and the end of its log follows within seconds."""
        for words in phrases:
            eventually(lambda words=words: words in "\n".join(self.printed_lines()), f"{words!r} in {self.id}", 60)
        return self

    def events(self):
        return self._get(f"logs/{max(self.tries, 1)}")["content"]

    def printed_lines(self):
        return [event["event"] + str(event.get("error_detail", "")) for event in self.events()]
