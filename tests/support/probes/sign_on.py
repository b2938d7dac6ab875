"""Who gets in through FAB's real pages while the directory, or the provider, is away."""

import json
import os
import re

from airflow_hybrid.contract import settings


def observe():
    given = json.loads(os.environ["SIGN_ON"])
    settings.load = lambda: {"config": {"hybrid": {"webserver_config": given}}}

    from airflow import settings as airflow_settings
    from airflow.api_fastapi.app import init_auth_manager
    from airflow.providers.fab.auth_manager.models import User
    from airflow.providers.fab.www.app import create_app

    User.metadata.create_all(airflow_settings.get_engine())
    manager = init_auth_manager()
    app = create_app(enable_plugins=False)
    with app.app_context():
        users = app.appbuilder.sm
        for name in ("admin", "other"):
            users.add_user(name, name, name, f"{name}@localhost", users.add_role("Admin"), f"{name}-password")

    def gets_in(name, password):
        browser, page = app.test_client(), os.environ["PAGE"]
        if not (token := re.search(r'name="csrf_token"[^>]* value="([^"]+)"', browser.get(page).text)):
            return False
        browser.post(page, data={"username": name, "password": password, "csrf_token": token[1]})
        with browser.session_transaction() as session:
            return "_user_id" in session

    def gets_token(name, password):
        with app.app_context():
            return bool(manager.create_token({}, {"username": name, "password": password}))

    logins = [("admin", "admin-password"), ("admin", "wrong"), ("other", "other-password")]
    return {"page": [gets_in(*it) for it in logins], "token": [gets_token(*it) for it in logins]}
