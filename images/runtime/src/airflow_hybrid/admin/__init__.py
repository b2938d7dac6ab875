"""Commands that the playbooks and the chart run in the image. Each module's `run` takes and returns JSON."""

PROOF = "airflow_hybrid_proof"
"""The name of the proof DAG, and of its pool."""
