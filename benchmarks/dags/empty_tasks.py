"""Python tasks that do next to nothing, so all their time is Airflow's own. Each DAG has a file of its own."""

from typing import Any

from airflow.providers.standard.operators.python import PythonOperator


def nothing() -> None:
    pass


def tasks(count: int, queue: str = "default", **more: Any) -> list[PythonOperator]:
    return [PythonOperator(task_id=f"t{it}", python_callable=nothing, queue=queue, **more) for it in range(count)]


def mapped(count: int) -> None:
    PythonOperator.partial(task_id="mapped", python_callable=nothing).expand(op_args=[[]] * count)


def passing_xcoms(count: int) -> None:
    """One task makes the numbers, each mapped task takes one and returns its double, and the last checks their sum."""

    def check(doubles: list[int]) -> None:
        if sum(doubles) != count * (count - 1):
            raise ValueError("An XCom is wrong.")

    numbers = PythonOperator(task_id="numbers", python_callable=lambda: [[it] for it in range(count)])
    doubles = PythonOperator.partial(task_id="double", python_callable=lambda it: 2 * it).expand(op_args=numbers.output)
    PythonOperator(task_id="check", python_callable=check, op_args=[doubles.output])


def own_pod() -> None:
    """No warm pod has this shape."""
    from kubernetes.client import V1ObjectMeta, V1Pod

    own = V1Pod(metadata=V1ObjectMeta(labels={"shape": "own"}))
    tasks(1, "kubernetes", executor_config={"pod_override": own})
