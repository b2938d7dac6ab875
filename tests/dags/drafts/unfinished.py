"""An Airflow DAG that .airflowignore hides from the gate and the DAG processor."""

raise RuntimeError("this draft must not be parsed")
