"""One Prometheus endpoint for the whole cluster.

Each component reports to the API server, which keeps the last one in the database. A scrape reads
those and Airflow's own tables. So no other port is open, and any API server gives the same answer.
"""
