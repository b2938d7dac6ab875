"""Single sign-on leaves one way in for when it breaks. tests/daily has a real directory."""

import json

import pytest

from tests.support.probing import RUNTIME, probe

LDAP = {"AUTH_TYPE": "ldap", "AUTH_LDAP_SERVER": "ldaps://ldap.invalid"}
OAUTH = {"AUTH_TYPE": "oauth", "OAUTH_PROVIDERS": [{"name": "okta", "remote_app": {"client_id": "the-team"}}]}
ADMIN_ALONE, NOBODY = [True, False, False], [False] * 3


@pytest.mark.parametrize(
    ("given", "page", "wanted"),
    [
        (LDAP, "/login/", {"page": ADMIN_ALONE, "token": ADMIN_ALONE}),
        (OAUTH, "/local-login/", {"page": ADMIN_ALONE, "token": NOBODY}),
        (LDAP | {"AUTH_LOCAL_ADMIN": False}, "/login/", {"page": NOBODY, "token": NOBODY}),
    ],
)
def test_of_the_local_passwords_only_the_admins_works(tmp_path, given, page, wanted):
    options = {
        "AIRFLOW__CORE__AUTH_MANAGER": "airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager",
        "AIRFLOW__FAB__CONFIG_FILE": str(RUNTIME / "airflow_hybrid/process/webserver_config.py"),
        "AIRFLOW__FAB__SESSION_BACKEND": "securecookie",
        "AIRFLOW__FAB__UPDATE_FAB_PERMS": "False",
    }
    assert probe("sign_on", tmp_path, SIGN_ON=json.dumps(given), PAGE=page, **options) == wanted
