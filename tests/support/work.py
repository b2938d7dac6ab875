"""Tasks with no retries that are running, finishing, starting and queued on both executors when something happens."""

import time

from lab.machine import LOCAL
from tests.support.waiting import eventually

PASSWORD = "st0red/p@ss"


def store(airflow):
    airflow.put("variables", {"key": "stored", "value": "the stored value"})
    airflow.put("connections", {"connection_id": "stored", "conn_type": "generic", "password": PASSWORD})


class Work:
    def __init__(self, airflow, markers, cluster, name):
        self._airflow, self._markers, self._cluster, self._name = airflow, markers, cluster, name
        self.runs = []

    def begin(self):
        """Returns as the brief tasks start: two have a slot, three are queued, and their pods are on the way."""
        store(self._airflow)
        self.running, self.finishing = self.trigger("both_held"), self.trigger("both_held")
        for run in self.runs:
            self._markers.wait(run, 2)
        self.starting = self.trigger("both_brief")
        eventually(lambda: self._markers.of(self.starting), "the first brief task")

    def trigger(self, dag, **conf):
        self.runs.append(self._airflow.trigger(dag, **conf))
        return self.runs[-1]

    def outage(self, seconds):
        """The fault lasts this long, and two tasks finish in it."""
        self._markers.let_go(self.finishing)
        time.sleep(seconds)

    def recovers(self, seconds=120):
        """New work starts on both executors in time. Call it as the fault ends."""
        began = time.monotonic()
        eventually(self._airflow.answers, "the API", seconds)
        new = self.trigger("both_held")
        self._markers.let_go(new)
        eventually(lambda: len(self._markers.of(new)) == 2, "new work on both executors", seconds)
        took = time.monotonic() - began
        with (LOCAL / "recovery.txt").open("a") as figures:
            figures.write(f"{self._name}: {took:.0f} s\n")
        assert took < seconds

    def let_go(self):
        for run in self.runs:
            self._markers.let_go(run)

    def all_ran_once(self):
        self.let_go()
        for run in self.runs:
            self._markers.each_ran_once(run)
        for task in (task for run in self.runs if run.dag == "both_held" for task in run.tasks()):
            assert task.result() == PASSWORD
            eventually(lambda task=task: "after the hold" in task.printed_lines(), "the whole log")
        eventually(lambda: not self._cluster.pods(), "every pod to be gone")
