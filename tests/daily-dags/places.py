"""Extra images, a team's own policy, mounts and deferral."""

import shutil
import socket
from datetime import timedelta
from importlib.util import find_spec

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger
from airflow.sdk import DAG, BaseOperator, task


def has(number=0):
    return {"humanfriendly": bool(find_spec("humanfriendly")), "jq": bool(shutil.which("jq"))}


class Defers(BaseOperator):
    def execute(self, context):
        print(f"before, on {socket.gethostname()}")
        self.defer(trigger=TimeDeltaTrigger(timedelta(seconds=5)), method_name="resume")

    def resume(self, context, event):
        print(f"after, on {socket.gethostname()}")


with DAG("images", schedule=None, is_paused_upon_creation=False):
    task(has, task_id="shared", queue="kubernetes")()
    task(has, task_id="extra", executor_config={"extra_image": "heavy"})()
    task(has, task_id="mapped", executor_config={"extra_image": "heavy"}).expand(number=[1])

with DAG("by_policy", schedule=None, is_paused_upon_creation=False):
    BashOperator(task_id="big_one", bash_command="touch /scratch/file && echo $TEAM")

with DAG("defers", schedule=None, is_paused_upon_creation=False):
    Defers(task_id="on_worker")
    Defers(task_id="in_pod", queue="kubernetes")

with DAG("mounts", schedule=None, is_paused_upon_creation=False, default_args={"queue": "near_data"}):
    BashOperator(task_id="folder", bash_command="! touch '/mnt/in put/new' && cat '/mnt/in put/file'")
    BashOperator(task_id="device", bash_command="head --bytes=3 /dev/lab-zero | wc --bytes")
