"""The versions of the released DAG folder: in the database, on their way, and in each container."""
