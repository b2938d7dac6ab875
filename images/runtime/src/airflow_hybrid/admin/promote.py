"""For the chart's value image.dags: release this image's DAGs on the runtime that is running."""

import os
import time

from ..contract import dag_versions, release, settings
from ..contract.settings import Json
from ..dags.versions import copies
from ..dags.versions.store import Store
from . import dags


def run(*, running: str, pools: list[str], seconds: int) -> Json:
    """`running` is image.digest."""
    if (digest := os.environ["DIGEST"]) != settings.WANTED_DAGS.read_text():
        return {"proved": ["The values have asked for other DAGs since."]}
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
