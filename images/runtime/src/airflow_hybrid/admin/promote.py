"""For the chart's value image.dags: release this image's DAGs on the runtime that is running."""

import os
import time

from ..contract import dag_versions, release, settings
from ..contract.settings import Json
from ..dags.versions import copies
from ..dags.versions.store import Store
from . import dags

# This pod may have started before the Secret was applied, and the kubelet takes its time to bring a change.
SECRET_SECONDS = 300


def run(*, running: str, pools: list[str], seconds: int) -> Json:
    """`running` is image.digest."""
    digest, deadline = os.environ["DIGEST"], time.monotonic() + SECRET_SECONDS
    while settings.WANTED_DAGS.read_text() != digest:
        if time.monotonic() > deadline:
            return {"proved": ["The values have asked for other DAGs since."]}
        time.sleep(1)
    if not settings.releases_dags(settings.load()["config"]):
        return {"problems": ["With a dag_bundle_config_list of your own, the DAGs are those of image.digest."]}
    store = Store()
    # The setup Job notes it.
    while not (runtime := store.get(f"runtime of {running}").get("id")):
        time.sleep(1)
    if runtime != release.load()["id"]:
        return {"problems": ["image.dags has other packages or plugins than image.digest. Set both to its digest."]}
    version = dag_versions.name(store.add_baked(), copies.baked()["by"], copies.baked()["commit"])
    store.put(digest, {"version": version})
    if store.get("live") == {"version": version, "runtime": runtime}:
        return {}
    answer = dags.ask(store, {"version": version, "pools": pools}, seconds)
    return answer | {"proved": [*answer.get("warnings", []), *[f"Live: {version}"] * (not answer["problems"])]}
