"""The packages that no requirement may move, and why. The rest of Airflow's lock gives way."""

_AIRFLOW = "airflow_version chooses it"
_EXTENDED = "this project extends its private code"

HELD = {
    "apache-airflow": _AIRFLOW,
    "apache-airflow-core": _AIRFLOW,
    "apache-airflow-task-sdk": _AIRFLOW,
    "apache-airflow-providers-celery": _EXTENDED,
    "apache-airflow-providers-cncf-kubernetes": _EXTENDED,
    "apache-airflow-providers-fab": "it owns tables in Airflow's database",
    "apache-airflow-providers-git": _EXTENDED,
    "aiomysql": _EXTENDED,
    "cadwyn": _EXTENDED,
    "celery": _EXTENDED,
    "kombu": "it must match Celery",
}
# A lock does not say which extras it was made with, and their bounds must still hold.
EXTRAS = ["celery[redis]"]
