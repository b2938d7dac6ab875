"""The DAG behind the proof run. Each run's task is sent to one worker, or to a pod."""

import socket

from airflow.sdk import dag, task


@dag(
    dag_id="airflow_hybrid_proof",
    description="Run by site.yml on every worker and in a pod",
    schedule=None,
    is_paused_upon_creation=False,
    max_active_runs=10_000,
    tags=["airflow-hybrid"],
)
def proof() -> None:
    @task(pool="airflow_hybrid_proof", priority_weight=2**30, retries=0)
    def prove() -> str:
        print(f"Proved on {socket.gethostname()}")
        return socket.gethostname()

    prove()


proof()
