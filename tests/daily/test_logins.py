from urllib.parse import parse_qs, urlsplit

import pytest
import requests

from tests.daily.inventory import SECRET
from tests.support.airflow import Airflow
from tests.support.searching import found_in
from tests.support.their_tools import Directory, Vault
from tests.support.theirs import ADDRESS, PASSWORD


@pytest.fixture(scope="module")
def directory(theirs):
    return Directory(theirs)


@pytest.fixture(scope="module")
def vault(theirs):
    return Vault(theirs)


@pytest.fixture
def airflow(admin):
    """OAuth gives no token for the admin's password, and this one outlasts the change."""
    return admin


@pytest.fixture
def changed(draft, theirs, airflow, directory, vault):
    team = draft
    (team.folder / "ca.crt").write_text(theirs.ca)
    team.set(
        airflow_services_ca_file="../ca.crt",
        airflow_webserver_config=directory.settings,
        airflow_control_config={"secrets": vault.config},
    )
    team.converge()
    return team


def test_a_deploy_prints_neither_login(changed, vault):
    changed.change_runtime()
    assert not found_in(changed.deploy("--diff", "-vv").succeeds().output, {"vault": vault.TOKEN, "bind": PASSWORD})


def as_user(airflow, name, password=None):
    return Airflow(airflow.url, password or f"{name}-password", airflow.ca_file, name)


def test_a_directorys_group_gives_a_role_for_as_long_as_it_lasts(changed, airflow, directory):
    assert as_user(airflow, "engineer").answers()
    assert not as_user(airflow, "visitor").answers()
    assert as_user(airflow, "admin", airflow.password).answers()
    with pytest.raises(requests.HTTPError, match="401"):
        as_user(airflow, "engineer", "wrong")
    directory.end_the_group()
    assert not as_user(airflow, "engineer").answers()


def test_a_backend_of_the_control_side_serves_tasks_that_never_see_its_login(changed, airflow, vault):
    vault.put("variables/vaulted", value="from the vault")
    vault.put("connections/vaulted", conn_uri="generic://user:vaulted-password@host")
    wanted = {"variable": "from the vault", "password": "vaulted-password"}
    assert [task.result() for task in airflow.run("reads", name="vaulted").tasks()] == [wanted] * 2
    assert [task.result() for task in airflow.run("surroundings").tasks()] == [[], []]


def test_a_task_waits_for_an_absent_backend_and_takes_no_default(changed, airflow, vault):
    vault.put("variables/vaulted", value="from the vault")
    with vault.sealed():
        run = airflow.trigger("with_a_default")
        assert airflow.run("reads", name="as_code").task("on_worker").result()["password"] == SECRET
        assert run.task("read").state == "running"
    assert run.succeeds().task("read").result() == "from the vault"


def test_oauth_settings_pass_through(draft, airflow):
    remote = {"client_id": "the-team", "client_secret": "x", "authorize_url": f"https://{ADDRESS}/authorize"}
    config = {"AUTH_TYPE": "oauth", "OAUTH_PROVIDERS": [{"name": "okta", "remote_app": remote}]}
    draft.set(airflow_webserver_config=config)
    draft.deploy().succeeds()
    answer = requests.get(f"{airflow.url}/auth/login/okta", verify=airflow.ca_file, allow_redirects=False, timeout=30)
    place = urlsplit(answer.headers["Location"])
    assert (place.netloc, place.path) == (ADDRESS, "/authorize")
    wanted = {"client_id": ["the-team"], "redirect_uri": [f"{airflow.url}/auth/oauth-authorized/okta"]}
    assert {name: parse_qs(place.query)[name] for name in wanted} == wanted
    assert (
        'type="password"' in requests.get(f"{airflow.url}/auth/local-login/", verify=airflow.ca_file, timeout=30).text
    )
