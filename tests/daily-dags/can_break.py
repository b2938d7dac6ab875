from airflow.sdk import DAG, Variable

if Variable.get("broken", default=None):
    raise RuntimeError("Someone has set the Variable broken.")

DAG("can_break", schedule=None)
