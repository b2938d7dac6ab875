"""The hooks of a team that uses every cloud. Nothing is called."""

from importlib import import_module
from importlib.metadata import version

from airflow.sdk import DAG, task

HOOKS = {
    "google.cloud.hooks.bigquery": "BigQueryHook",
    "google.cloud.hooks.gcs": "GCSHook",
    "amazon.aws.hooks.s3": "S3Hook",
    "microsoft.azure.hooks.wasb": "WasbHook",
    "snowflake.hooks.snowflake": "SnowflakeHook",
    "databricks.hooks.databricks_sql": "DatabricksSqlHook",
    "slack.hooks.slack": "SlackHook",
    "mysql.hooks.mysql": "MySqlHook",
}


def imports():
    import MySQLdb
    import pandas as pd

    for module, hook in HOOKS.items():
        getattr(import_module(f"airflow.providers.{module}"), hook)
    names = ("apache-airflow-providers-google", "apache-airflow-providers-snowflake", "dbt-core")
    works = bool(MySQLdb.get_client_info()) and int(pd.Series([1, 2]).sum()) == 3
    return {"works": works, **{name: version(name) for name in names}}


with DAG("providers", schedule=None, is_paused_upon_creation=False):
    task(imports, task_id="on_worker")()
    task(imports, task_id="in_pod", queue="kubernetes")()
