"""One Prometheus endpoint for the whole cluster.

Each component's companion sends a report to the API server, which keeps the last one in the database. A scrape reads
those and Airflow's own tables. So no other port is open, and any API server gives the same answer.
"""

REPORT_EVERY = 10
REPORT_PATH = "/execution/hybrid-report"
"""Beside the API for tasks, because every host and pod can reach that."""
