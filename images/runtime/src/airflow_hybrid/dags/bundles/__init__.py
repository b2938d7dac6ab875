"""Our two kinds of bundle. In the DAG processor, each offers a new version to the gate before it takes it."""
