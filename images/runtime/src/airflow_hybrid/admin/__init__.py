"""Commands that the playbooks and the chart run in the image. Each module's `run` takes and returns JSON."""
