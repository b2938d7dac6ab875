import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import data, hosts
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def image():
    return hosts.kept("record")["current"]["image"]


@pytest.fixture(scope="module")
def inside(image):
    return lambda script: hosts.host("control1").check_output(
        "docker run --rm --network=none %s sh -c %s", image, script
    )


def as_scheduler(image, program):
    mount = "/etc/airflow-hybrid/scheduler/files:/etc/airflow-hybrid:ro"
    return hosts.host("control1").check_output(
        "docker run --rm --network=host -v %s %s python -c %s", mount, image, program
    )


def test_the_image_is_small_and_layered(image):
    control = hosts.host("control1")
    assert json.loads(control.check_output("docker image inspect %s", image))[0]["Size"] < 830_000_000
    steps = control.check_output("docker history --no-trunc --format '{{.CreatedBy}}' %s", image)
    assert (
        steps.index("COPY code/")
        < steps.index("add-packages")
        < steps.index("airflow.lock")
        < steps.index("catatonit git")
    )
    assert "172.29.77.1:3142" not in steps


def test_the_image_has_no_root_user_compiler_or_keys(inside):
    assert inside("id -u") == "50000"
    assert inside("find /usr/bin /opt/venv/bin -name cc -o -name '*gcc*' -o -name 'clang*' -o -name uv") == ""
    assert (
        inside("find / -xdev -name airflow.cfg -size +0 -o -name airflow.db -o -name 'ssh_host_*' 2>/dev/null; true")
        == ""
    )
    assert inside("find /opt -writable ! -type l") == ""


def test_bytecode_is_compiled(inside):
    loads = inside("python -v -c 'import airflow.sdk, celery' 2>&1 | grep '^# code object from'").splitlines()
    assert len(loads) > 500
    assert [line for line in loads if not line.endswith(".pyc'")] == []


def test_only_a_variable_that_is_absent_gives_the_default(image):
    """The supervisor's answers are played here, through Airflow's own decoder. tests/faults has the real outage."""
    program = """
from types import SimpleNamespace
import airflow_hybrid.process.plugin
from airflow.sdk import Variable
from airflow.sdk.execution_time import comms, task_runner
task_runner.SUPERVISOR_COMMS = supervisor = SimpleNamespace()
decoder, found = comms.CommsDecoder(socket=None), []
for part in ("body", "error"):
    for error in ("VARIABLE_NOT_FOUND", "API_SERVER_ERROR"):
        frame = comms._ResponseFrame(id=1, **{part: {"type": "ErrorResponse", "error": error}})
        supervisor.send = lambda *_, **__: decoder._from_frame(frame)
        try:
            found.append(Variable.get("stored", default=None))
        except PermissionError as refusal:
            found.append("could not be read" in str(refusal))
print(found)
"""
    assert as_scheduler(image, program).splitlines()[-1] == "[None, True, None, True]"


def test_a_new_run_wakes_a_sleeping_scheduler(image, airflow):
    program = """
import time
from airflow.jobs import scheduler_job_runner as jobs
from airflow_hybrid.speed import wake
wake.install("scheduler")
began = time.monotonic()
jobs.time.sleep(60)
print(time.monotonic() - began)
"""
    listeners = "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'LISTEN %'"
    with ThreadPoolExecutor() as pool:
        sleeper = pool.submit(as_scheduler, image, program)
        eventually(lambda: data.sql(listeners) == "2", "the real scheduler and this one to listen")
        airflow.run("templated")
        assert float(sleeper.result().splitlines()[-1]) < 60


@pytest.mark.long
def test_a_module_to_preload_that_is_missing_stops_the_release(team):
    team.deploy(airflow_preload="pandas").fails("airflow_preload: pandas: ModuleNotFoundError")


@pytest.mark.parametrize("requirement", ["celery==5.5.3", pytest.param("apache-airflow<3.3", marks=pytest.mark.long)])
def test_a_requirement_that_moves_a_locked_package_is_named(team, requirement):
    before = hosts.kept("record"), hosts.running("control1", "worker1")
    package = "celery==5.6.3" if "celery" in requirement else "apache-airflow==3.4.1"
    team.deploy(airflow_requirements=[requirement]).fails(requirement, package)
    assert (hosts.kept("record"), hosts.running("control1", "worker1")) == before
