"""t2 and t3 run at the same time, and t4 waits for both."""

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG("in_parallel", schedule=None, is_paused_upon_creation=False, tags=["example"]):
    t1, t2, t3, t4 = (BashOperator(task_id=name, bash_command="sleep 5; hostname") for name in ("t1", "t2", "t3", "t4"))
    t1 >> [t2, t3] >> t4
