"""A run skips a sealed host's roles, so a seal must cover all that they write and start."""

import re
from fnmatch import fnmatch

import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.module_utils import seal
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan.roles import SERVICES
from lab.machine import CHECKOUT

# The survey reads these itself, or they are no part of a deploy.
ELSEWHERE = ("/var/lib/airflow-hybrid", "/run/")


@pytest.mark.parametrize("role", [*SERVICES, "host", "worker"])
def test_a_seal_covers_each_file_and_service_of_a_role(role):
    part = "worker" if role == "worker" else "services"
    text = "".join(file.read_text() for file in (CHECKOUT / f"roles/{role}/tasks").glob("*.yml"))
    paths = [
        it for it in re.findall(r"(?<![\w}])/(?:etc|usr|var|run)/[\w@./-]*[\w.-]", text) if not it.startswith(ELSEWHERE)
    ]
    assert paths or role == "host"
    for path in set(paths) - {seal.UNITS}:
        assert any(fnmatch(path, it) or fnmatch(path, f"{it}/*") for it in seal.FILES[part]), path
    for name in re.findall(r"cluster\.service:\s+name: ([\w@.-]+)", text):
        assert any(fnmatch(name, it) for it in seal.SERVICES[part]), name
