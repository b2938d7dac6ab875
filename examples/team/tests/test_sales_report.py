"""`ansible-playbook airflow_hybrid.cluster.gate` runs these in the image, with the DAG folder on the path."""

from airflow.dag_processing.dagbag import DagBag
from sales import figures


def test_revenue_is_quantity_times_price() -> None:
    assert figures.revenue([(2, 1.5), (1, 4.0)]) == 7.0


def test_no_task_opens_the_warehouse_outside_its_pool() -> None:
    dag = DagBag().dags["sales_report"]
    assert {dag.get_task(name).pool for name in ("regions", "revenue")} == {"warehouse"}
