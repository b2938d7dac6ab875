"""Airflow takes longer to build a query for XComs than to run it. Each shape is built once, and given new values."""

from typing import Any

from sqlalchemy import bindparam
from sqlalchemy.sql.visitors import replacement_traverse

MOST_SHAPES = 100
ANY_KEY: Any = bindparam("xcom_key")


def _blank(query: Any, values: dict[str, Any]) -> Any:
    """The query with a name in place of each value, or None if one of them would stay."""
    names = {id(it): bindparam(name, type_=it.type, expanding=it.expanding) for name, it in values.items()}
    blank = replacement_traverse(query, {}, lambda element, **_: names.get(id(element)))
    return blank if {it.key for it in blank._generate_cache_key().bindparams} == values.keys() else None


def install(_: str) -> None:
    from airflow.api_fastapi.execution_api import versions
    from airflow.api_fastapi.execution_api.routes import task_instances
    from airflow.models import xcom

    build, asked_by_a_task = xcom.build_xcom_read_query, versions.bundle.api_version_var
    shapes: dict[Any, Any] = {}

    def build_once(*, producer_ids: Any, key: str | None = None) -> Any:
        # Other callers may put two reads in one statement, where the names of their values would collide.
        if asked_by_a_task.get(None) and (parts := producer_ids._generate_cache_key()) and not parts.params:
            values = {f"producer_{place}": it for place, it in enumerate(parts.bindparams)}
            if (shape := (parts.key, key is None)) not in shapes and len(shapes) < MOST_SHAPES:
                blank, blank_key = _blank(producer_ids, values), None if key is None else ANY_KEY
                shapes[shape] = None if blank is None else build(producer_ids=blank, key=blank_key)
            if (query := shapes.get(shape)) is not None:
                return query.params({name: it.effective_value for name, it in values.items()} | {ANY_KEY.key: key})
        return build(producer_ids=producer_ids, key=key)

    xcom.build_xcom_read_query = task_instances.build_xcom_read_query = build_once
