"""FAB's roles and users. Its models are used without its web application, which takes seconds to start."""

import hmac
from functools import cached_property
from typing import Any

from airflow.providers.fab.auth_manager.models import Action, Permission, Resource, Role, User
from sqlalchemy import select, update
from werkzeug.security import generate_password_hash

from ...contract import settings
from ...contract.settings import Json
from .kinds import Kind, Refusal, assign

# FAB makes these only once the DAG exists.
OF_ONE_DAG = ("DAG:", "DAG Run:")


class Roles(Kind):
    title, model, name_field = "role", Role, "name"

    def apply(self, row: Any, fields: Any, memory: Json) -> bool:
        """A DAG's access_control grants permissions too, so only those that were granted here are taken away."""
        pairs = [("Website", "can_read"), *((resource, it) for resource, actions in fields.items() for it in actions)]
        wanted = {self._permission(*pair) for pair in pairs}
        kept = {it for it in row.permissions if it.id not in memory.get("granted", ())}
        memory["granted"] = sorted(it.id for it in wanted)
        if stale := set(row.permissions) != kept | wanted:
            row.permissions = list(kept | wanted)
        return stale

    def _permission(self, resource_name: str, action_name: str) -> Any:
        def find(model: Any, **values: object) -> Any:
            return self.session.scalars(select(model).filter_by(**values)).first()

        resource, action = find(Resource, name=resource_name), find(Action, name=action_name)
        if not (action and (resource or resource_name.startswith(OF_ONE_DAG))):
            raise Refusal(f'has "{action_name}" on "{resource_name}". The UI lists what exists under Permissions.')
        if not (resource and (permission := find(Permission, resource=resource, action=action))):
            permission = Permission(resource=resource or Resource(name=resource_name), action=action)
            self.session.add(permission)
            self.session.flush()
        return permission


class Users(Kind):
    title, model, name_field = "user", User, "username"

    def key(self, name: str) -> str:
        """FAB ignores case."""
        return name.lower()

    @cached_property
    def _roles(self) -> dict[str, Any]:
        return Roles(self.session).rows()

    def apply(self, row: Any, fields: Any, memory: Json) -> bool:
        roles = self._roles
        if unknown := sorted(set(fields["roles"]) - roles.keys()):
            raise Refusal(f"has the role {unknown[0]}, and there are only {', '.join(sorted(roles))}.")
        details = {"first_name": row.username, "last_name": "-", "email": f"{row.username}@localhost", "active": True}
        stale = assign(row, details | {name: fields[name] for name in details.keys() & fields.keys()})
        if {role.name for role in row.roles} != set(fields["roles"]):
            self.session.add(row)
            row.roles, stale = [roles[name] for name in set(fields["roles"])], True
        return self._set_password(row, fields.get("password"), memory) or stale

    @staticmethod
    def _set_password(row: Any, password: str | None, memory: Json) -> bool:
        """Only when it changes in the code, so that one that its user chose stays."""
        given = password and hmac.new(settings.read_secret("jwt").encode(), password.encode(), "sha256").hexdigest()
        if memory.get("password") == given:
            return False
        memory["password"], row.password = given, password and generate_password_hash(password)
        # This ends the user's sessions and tokens.
        row.token_generation = (row.token_generation or 0) + 1
        return True

    def delete(self, row: Any) -> None:
        for field in ("created_by_fk", "changed_by_fk"):
            self.session.execute(update(User).where(getattr(User, field) == row.id).values({field: None}))
        super().delete(row)
