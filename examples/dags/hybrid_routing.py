"""One task on a Celery worker, and one in its own pod."""

import socket

from airflow.sdk import dag, task


def host_name() -> str:
    print(f"Running on {socket.gethostname()}")
    return socket.gethostname()


@dag(schedule=None, is_paused_upon_creation=False, tags=["example"])
def hybrid_routing() -> None:
    @task
    def on_celery() -> str:
        return host_name()

    @task(queue="kubernetes")
    def on_pod() -> str:
        return host_name()

    on_celery() >> on_pod()


hybrid_routing()
