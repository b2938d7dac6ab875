"""Python tasks that do nothing, so all their time is Airflow's own. Each DAG has a file of its own."""

from airflow.providers.standard.operators.python import PythonOperator


def nothing() -> None:
    pass


def tasks(count: int, queue: str = "default") -> list[PythonOperator]:
    return [PythonOperator(task_id=f"t{number}", python_callable=nothing, queue=queue) for number in range(count)]


def mapped(count: int) -> None:
    PythonOperator.partial(task_id="mapped", python_callable=nothing).expand(op_args=[[]] * count)
