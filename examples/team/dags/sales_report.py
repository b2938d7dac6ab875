"""Waits for orders, adds up each region in a pod of its own, and prints the total."""

from airflow.providers.common.sql.sensors.sql import SqlSensor
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, task


@task(pool="warehouse")
def regions() -> list[str]:
    return [row[0] for row in PostgresHook("warehouse").get_records("SELECT DISTINCT region FROM orders ORDER BY 1")]


@task(pool="warehouse", queue="kubernetes")
def revenue(region: str) -> float:
    # Here, so that parsing this file does not import pandas.
    from sales import figures

    query = "SELECT quantity, price FROM orders WHERE region = %s"
    amount: float = figures.revenue(PostgresHook("warehouse").get_records(query, [region]))
    return amount


@task
def total(amounts: list[float]) -> float:
    print(f"Revenue: {(amount := sum(amounts)):.2f}")
    return amount


with DAG("sales_report", schedule=None, is_paused_upon_creation=False):
    orders_exist = SqlSensor(
        task_id="orders_exist",
        conn_id="warehouse",
        sql="SELECT count(*) FROM orders",
        mode="reschedule",
        poke_interval=10,
    )
    total(revenue.expand(region=orders_exist >> regions()))  # type: ignore[arg-type]
