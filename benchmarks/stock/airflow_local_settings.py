"""Gives the baseline Airflow's own executors and default options. Only what wires the cluster together stays."""

import os

OURS = (
    "AIRFLOW__CELERY__SYNC_PARALLELISM",
    "AIRFLOW__CELERY__TASK_TRACK_STARTED",
    "AIRFLOW__CELERY_BROKER_TRANSPORT_OPTIONS__",
    "AIRFLOW__CORE__MAX_ACTIVE_TASKS_PER_DAG",
    "AIRFLOW__CORE__PARALLELISM",
    "AIRFLOW__DAG_PROCESSOR__STALE_",
    "AIRFLOW__EXECUTION_API__",
    "AIRFLOW__KUBERNETES_EXECUTOR__WORKER_PODS_",
    "AIRFLOW__SCHEDULER__",
    "AIRFLOW__WORKERS__",
)

for name in [name for name in os.environ if name.startswith(OURS)]:
    del os.environ[name]
os.environ["AIRFLOW__CORE__EXECUTOR"] = "CeleryExecutor,KubernetesExecutor"
os.environ["AIRFLOW__CELERY__RESULT_BACKEND"] = os.environ.get("STOCK_RESULT_BACKEND", "")
