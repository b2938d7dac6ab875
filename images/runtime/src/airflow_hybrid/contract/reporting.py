"""How often, and where, each part of the cluster reports for the metrics."""

REPORT_EVERY = 10
REPORT_PATH = "/execution/hybrid-report"
"""Beside the API for tasks, because every host and pod can reach that."""
