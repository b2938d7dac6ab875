"""The executors. A fault of the broker or of Kubernetes makes their tasks wait, and never stops the scheduler."""
