"""Fetch each repository of airflow_git_dags, as the DAG processor will."""

import os

from ..contract import settings
from ..contract.settings import Json


def run() -> Json:
    # This makes a Connection come from the database.
    os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "server"
    from ..dags.bundles.git import Bundle

    problems = []
    for name in settings.ours("git_dags") or ():
        try:
            (bundle := Bundle(name=name)).initialize()
            if not bundle.path.is_dir():
                problems.append(f"The Git repository {name} has no folder {bundle.subdir}.")
        except Exception as error:  # noqa: BLE001  Git and Airflow each have their own kinds, and each is a finding.
            cause = getattr(error.__cause__ or error, "stderr", error)
            problems.append(f"The Git repository {name} cannot be fetched: {' '.join(str(cause).split())}")
    return {"problems": problems}
