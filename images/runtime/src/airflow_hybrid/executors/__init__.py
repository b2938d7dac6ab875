"""What the executors share, and the local one. An outage makes tasks wait, and never stops the scheduler."""
