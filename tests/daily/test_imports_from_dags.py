"""What a trigger or a plugin imports from the DAG folder, and what a runtime release owes to unfinished runs."""

from tests.support import data, hosts
from tests.support.waiting import eventually

TRIGGER = """
from airflow.triggers.base import BaseTrigger, TriggerEvent

class Answers(BaseTrigger):
    def serialize(self):
        return "helpers.answers.Answers", {{}}

    async def run(self):
        yield TriggerEvent("{}")
"""
ASKS = """
from airflow.sdk import DAG, BaseOperator
from helpers.answers import Answers

class Asks(BaseOperator):
    def execute(self, context):
        self.defer(trigger=Answers(), method_name="tell")

    def tell(self, context, event):
        return event

with DAG("asks_a_trigger", schedule=None, is_paused_upon_creation=False):
    Asks(task_id="only")
"""
READS_THE_CLOCK = """
import pendulum
from airflow.sdk import DAG

def name():
    return "by_the_clock" if pendulum.now().year > 2000 else "never"

dag = DAG(name(), schedule=None)
"""


def restarted(before):
    return {it.split()[0] for it in set(hosts.running("control1")["control1"]) - set(before["control1"])}


def test_only_the_triggerer_restarts_for_a_trigger_that_changed(team, airflow):
    running = hosts.running("control1")
    (team.dags / "asks.py").write_text(ASKS)
    for word, expected in {"first": set(), "second": {"airflow-triggerer"}}.items():
        (team.dags / "helpers/answers.py").write_text(TRIGGER.format(word))
        team.release_dags().succeeds()
        assert airflow.run("asks_a_trigger").task("only").result() == word
        assert restarted(running) == expected


def test_a_file_that_reads_the_clock_is_parsed_as_often_as_ever(team):
    (team.dags / "clock.py").write_text(READS_THE_CLOCK)
    team.release_dags().succeeds()
    parsed = "SELECT last_parsed_time FROM dag WHERE dag_id = 'by_the_clock'"
    for _ in range(2):
        before = data.sql(parsed)
        eventually(lambda before=before: data.sql(parsed) != before, "the next parse", 45)


def test_a_runtime_release_is_refused_while_a_run_needs_what_it_drops(draft, admin, markers):
    held, module = draft.dags / "held.py", draft.folder / "plugins/leaving.py"
    plain = held.read_text()
    module.touch()
    held.write_text(f"{plain}import leaving\n")
    draft.deploy().succeeds()
    markers.wait(run := admin.trigger("held"), 2)
    module.unlink()
    held.write_text(plain)
    draft.deploy().fails("earlier dags/held.py", "No module named 'leaving'", "are unfinished")
    markers.each_ran_once(run)


def test_versions_that_no_run_names_are_cleaned_up(team, airflow, markers):
    def stored():
        return set(data.sql("SELECT id FROM airflow_hybrid_dag_versions").split())

    def release(text):
        (team.dags / "data.txt").write_text(text)
        team.release_dags().succeeds()
        return hosts.kept("record")["current"]["dags"][-16:]

    named = release("of a run")
    markers.each_ran_once(run := airflow.trigger("held"))
    unnamed, live = release("of no run"), release("live")
    data.sql("UPDATE airflow_hybrid_dag_versions SET sent = 0, released = 0")
    hosts.host("control1").check_output("systemctl restart airflow@dag-processor")
    eventually(lambda: unnamed not in stored(), "the sweep")
    assert {named, live} <= stored()
    assert data.sql("SELECT content FROM airflow_hybrid_dag_files WHERE content = 'of no run'") == ""
    airflow.call("POST", f"{run.path}/clear", {"dry_run": False})
    assert {task.tries for task in run.succeeds().tasks()} == {2}
