"""The gate: what a parse finds, and how the DAG processor tries a version before it goes live."""
