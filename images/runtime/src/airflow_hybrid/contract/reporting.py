"""What the parts of the cluster report to the API server, and where.

The paths are beside the API for tasks, because every host and pod can reach that.
"""

REPORT_EVERY = 10
REPORT_PATH = "/execution/hybrid-report"
"""For the metrics."""

ENDS_PATH = "/execution/hybrid-ends"
"""For tasks that have ended on a worker without saying so themselves."""
MOST_ENDS = 100
LONGEST_ERROR = 2000
ENDED = "ended: "
"""Such a task's external_executor_id begins with this, and goes on with the reason."""

WARM_PATH = "/execution/hybrid-warm"
"""Where a warm pod waits for its task."""
WARM_LIFE = 600
"""Seconds for which it may be given one. It has its Secrets as they were at its start."""
