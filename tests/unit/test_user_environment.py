"""The team's environment changes neither our own calls nor the text of its options."""

import os
import subprocess
import sys

from requests.utils import get_environ_proxies

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.process import user_environment

SETTINGS = {"control": "https://control.internal:8443"}


def test_a_proxy_gets_only_the_tasks_own_calls(monkeypatch):
    given = {"HTTPS_PROXY": "http://proxy.example.com", "NO_PROXY": ".corp", "KUBERNETES_SERVICE_HOST": "10.96.0.1"}
    for name, value in (given | user_environment.without_proxy(given, SETTINGS)).items():
        monkeypatch.setenv(name, value)
    hosts = ["control.internal:8443", "10.96.0.1", "files.corp", "api.example.com"]
    assert [host for host in hosts if get_environ_proxies(f"https://{host}")] == ["api.example.com"]
    assert user_environment.without_proxy({"NO_PROXY": ".corp"}, SETTINGS) == {}


def test_an_option_keeps_its_dollar_signs(tmp_path):
    given = {"AIRFLOW_HOME": str(tmp_path), "AIRFLOW__TEAM__PASSWORD": "pa$HOME${HOME}", "HOME": str(tmp_path)}
    program = (
        "import os; from airflow.sdk import conf; print(conf.get('team', 'password'), os.path.expandvars('$HOME'))"
    )
    environment = {**os.environ, **given, **user_environment.literal_options(given)}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.splitlines()[-1] == f"pa$HOME${{HOME}} {tmp_path}"
