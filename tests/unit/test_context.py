"""What goes into the image, and what makes it be baked again."""

import os

import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils import context
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.common import PlanError
from tests.support.planning import parse


@pytest.fixture
def gather(tmp_path):
    (tmp_path / "dag.py").write_text("one")
    return lambda **variables: context.gather(parse(airflow_dags_dir=str(tmp_path), **variables)["cluster"])[0]


def moved(before, after):
    return [stage for stage in before.tags if before.tags[stage] != after.tags[stage]]


def test_each_input_moves_only_its_own_stage_and_those_above(gather, tmp_path):
    before = gather()
    assert moved(before, gather(airflow_requirements=["pandas"])) == ["packages", "runtime", "release"]
    assert moved(before, gather(airflow_image_refresh="today")) == ["airflow", "packages", "runtime", "release"]
    assert moved(before, gather(airflow_env={"A": "b"}, airflow_package_proxy="http://proxy.example.com")) == []
    (tmp_path / "dag.py").write_text("two")
    assert moved(before, gather()) == ["release"]


def test_times_and_umask_move_nothing(gather, tmp_path):
    before = gather()
    os.utime(tmp_path / "dag.py", (1, 1))
    (tmp_path / "dag.py").chmod(0o600)
    assert moved(before, gather()) == []


def test_a_working_folders_litter_and_secrets_stay_out(gather, tmp_path):
    kept = [".airflowignore", "sql/größe 1.sql", "env/settings.py"]
    for name in [
        *kept,
        ".env",
        ".env.local",
        "prod.env",
        ".git/config",
        "py/pyvenv.cfg",
        "py/lib/x.py",
        "__pycache__/a.pyc",
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "loop").symlink_to(".")
    (tmp_path / "alias.py").symlink_to("dag.py")
    (tmp_path / "innocent.txt").symlink_to(".env")
    baked = gather().stages["release"].keys() - {context.RELEASE}
    assert baked == {f"code/dags/{name}" for name in [*kept, "dag.py", "alias.py"]}


def test_a_broken_link_is_named(gather, tmp_path):
    (tmp_path / "shared").symlink_to("../nowhere")
    with pytest.raises(PlanError, match="shared is a link"):
        gather()


def test_an_override_frees_only_its_own_package(gather):
    def locked(**variables):
        return set(gather(**variables).stages["packages"]["user/locked.txt"].decode().splitlines())

    (freed,) = locked() - locked(airflow_package_overrides=["PyJWT==9"])
    assert freed.startswith("pyjwt==")
    with pytest.raises(PlanError, match="Put it in airflow_requirements"):
        gather(airflow_package_overrides=["pandas==2"])
