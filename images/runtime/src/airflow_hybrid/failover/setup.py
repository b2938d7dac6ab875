"""Installs the parts of this package that a container's settings call for."""

import threading
from importlib import import_module

from ..contract import settings, versions
from . import clients


def for_clients() -> None:
    present = settings.load()
    if "hosts" in present.get("database", {}):
        clients.database()
    if "hosts" in present.get("celery", {}).get("broker", {}):
        clients.broker()


def for_component(component: str) -> None:
    present = settings.load()
    for_clients()
    if "gateways" in present and component in {"worker", "pod"}:
        clients.api()
    if "gateways" in present and component == "worker":
        clients.slots()
    # A failover would restart every scheduler and triggerer at once, and take several times as long.
    several = "hosts" in present.get("database", {})
    if component == "api-server":
        import_module(f"{__package__}.interruptions").in_the_api_server()
    elif component == "scheduler" and several and settings.LOCAL not in present["executors"]:
        import_module(f"{__package__}.interruptions").in_the_scheduler()
    elif component == "triggerer" and several and not versions.installed().startswith("3.2."):
        import_module(f"{__package__}.interruptions").in_the_triggerer()
    if "release" in present:
        threading.Thread(target=import_module(f"{__package__}.fence").watch, daemon=True).start()
    if component == "dag-processor" and present.get("standby"):
        threading.Thread(target=import_module(f"{__package__}.standby").hold, daemon=True).start()
