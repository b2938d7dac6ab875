"""The statements of a restore. The backup program on hosts uses them too."""

BESIDE = (
    "DROP DATABASE IF EXISTS airflow_restored",
    "CREATE DATABASE airflow_restored OWNER airflow TEMPLATE template0 ENCODING UTF8 LOCALE 'C.UTF-8'",
    "REVOKE ALL ON DATABASE airflow_restored FROM PUBLIC",
)
"""A dump is loaded into a new database, so that a failure changes nothing."""

SWAP = (
    "DROP DATABASE IF EXISTS airflow_replaced",
    "ALTER DATABASE airflow ALLOW_CONNECTIONS false",
    "SELECT count(pg_terminate_backend(pid, 10000)) FROM pg_stat_activity WHERE datname = 'airflow'",
    "ALTER DATABASE airflow RENAME TO airflow_replaced; ALTER DATABASE airflow_restored RENAME TO airflow",
)
"""The present database stays, as airflow_replaced, until the next restore."""

_PAUSED = "CREATE TABLE IF NOT EXISTS airflow_hybrid_paused AS SELECT dag_id FROM dag WHERE false"
HOLD = (
    _PAUSED,
    "INSERT INTO airflow_hybrid_paused SELECT dag_id FROM dag WHERE NOT is_paused",
    "UPDATE dag SET is_paused = true",
    "UPDATE task_instance SET state = 'scheduled' WHERE state = 'queued'",
)
"""Airflow knows nothing of what ran after the dump, and would run it again."""

RESUME = (
    _PAUSED,
    "SELECT count(*) FROM airflow_hybrid_paused",
    "UPDATE dag SET is_paused = false WHERE dag_id IN (SELECT dag_id FROM airflow_hybrid_paused)",
    "DROP TABLE airflow_hybrid_paused",
)
