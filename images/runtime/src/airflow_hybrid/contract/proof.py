"""The proof: a DAG of ours that runs one real task on each worker and in a pod, before a release takes work."""

PROOF = "airflow_hybrid_proof"
"""The name of the DAG, and of its pool."""
