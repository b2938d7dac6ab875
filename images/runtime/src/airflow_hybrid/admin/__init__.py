"""Commands that the playbooks run in the image. Each module's `run` takes and returns JSON."""

PROOF = "airflow_hybrid_proof"
"""The name of the proof DAG, and of its pool."""
