"""Bring the database to what a release needs. Each part is done only when it is asked for."""

from typing import Any

from airflow.models.pool import Pool
from airflow.utils import db
from airflow.utils.session import create_session
from sqlalchemy import Engine, event, select

from ..contract import settings
from ..contract.proof import PROOF
from ..contract.settings import Json
from . import resume

LOCK_SECONDS = 30


def run(*, schema: bool = False, admin: bool = False, pool_slots: int | None = None) -> Json:
    if schema:
        event.listen(Engine, "begin", _limit_lock_waits)
        db.upgradedb()
    if admin:
        _set_admin(settings.read_secret("admin"))
    if pool_slots is not None:
        resume.run()
        with create_session() as session:
            session.scalars(select(Pool).filter_by(pool=Pool.DEFAULT_POOL_NAME)).one().slots = pool_slots
            Pool.create_or_update_pool(PROOF, -1, "Proof runs wait for no other task", False, session=session)
    return {}


def _limit_lock_waits(connection: Any) -> None:
    """A migration that queues behind someone's lock makes every other query queue behind it."""
    limits = {"postgresql": f"LOCAL lock_timeout = '{LOCK_SECONDS}s'", "mysql": f"lock_wait_timeout = {LOCK_SECONDS}"}
    connection.connection.cursor().execute(f"SET {limits[connection.dialect.name]}")


def _set_admin(password: str) -> None:
    from airflow.providers.fab.auth_manager.cli_commands.utils import get_application_builder

    with get_application_builder() as application:
        users = application.sm
        if user := users.find_user("admin"):
            done = users.reset_password(user.id, password)
        else:
            users.sync_roles()
            done = users.add_user("admin", "Airflow", "Admin", "admin@localhost", users.find_role("Admin"), password)
    if not done:
        raise SystemExit("The admin user could not be saved.")
