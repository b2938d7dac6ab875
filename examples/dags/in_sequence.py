"""Three tasks, one after the other."""

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG("in_sequence", schedule=None, is_paused_upon_creation=False, tags=["example"]):
    t1, t2, t3 = (BashOperator(task_id=name, bash_command="hostname") for name in ("t1", "t2", "t3"))
    t1 >> t2 >> t3
