"""An Airflow DAG file that the gate cannot finish without a database."""

import os

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Connection, Variable

WORDS = [os.environ["AWKWARD"], Variable.get("greeting"), Connection.get("warehouse").host]

with DAG("reads_at_import", schedule=None, description=WORDS[1]):
    EmptyOperator(task_id="nothing")
