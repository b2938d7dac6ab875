"""Airflow builds its API for tasks once for each version that it ever had. All our tasks speak the image's own."""

from typing import Any


def install(_: str) -> None:
    from airflow.api_fastapi.execution_api import routes, versions
    from airflow.sdk.api.datamodels._generated import API_VERSION
    from cadwyn import Version, VersionBundle

    if (every := versions.bundle).versions[0].value == API_VERSION and not every.head_version.changes:
        versions.bundle = VersionBundle(Version(API_VERSION), api_version_var=every.api_version_var)
        _drop_former_routes(routes.execution_api_router)


def _drop_former_routes(router: Any) -> None:
    from cadwyn.route_generation import _DELETED_ROUTE_TAG

    router.routes = [route for route in router.routes if _DELETED_ROUTE_TAG not in getattr(route, "tags", ())]
    # A newer FastAPI no longer copies the routes of a router that it includes.
    for included in (route.original_router for route in router.routes if hasattr(route, "original_router")):
        _drop_former_routes(included)
