"""Where DAGs come from, and how they are read."""
