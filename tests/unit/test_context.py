"""What goes into the image, and what makes it be baked again."""

import json
import os

import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.io import context, requirements_lock
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.refusal import PlanError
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
    assert moved(before, after := gather()) == ["release"]
    assert (after.runtime, after.dags != before.dags) == (before.runtime, True)


def test_times_and_umask_move_nothing(gather, tmp_path):
    before = gather()
    os.utime(tmp_path / "dag.py", (1, 1))
    (tmp_path / "dag.py").chmod(0o600)
    assert moved(before, gather()) == []


def test_a_working_folders_litter_and_secrets_stay_out(gather, tmp_path):
    wanted = [".airflowignore", "sql/größe 1.sql", "env/settings.py"]
    for name in [
        *wanted,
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
    baked = gather().stages["release"].keys() - {context.RELEASE, f"{context.BAKED}.json"}
    assert baked == {f"{context.BAKED}/{name}" for name in [*wanted, "dag.py", "alias.py"]}


def test_a_broken_link_is_named(gather, tmp_path):
    (tmp_path / "shared").symlink_to("../nowhere")
    with pytest.raises(PlanError, match="shared is a link"):
        gather()


def test_an_override_must_name_a_locked_package(gather):
    request = json.loads(gather(airflow_package_overrides=["PyJWT==9"]).stages["packages"]["user/request.json"])
    assert request["overridden"] == ["pyjwt"]
    with pytest.raises(PlanError, match="Put it in airflow_requirements"):
        gather(airflow_package_overrides=["pandas==2"])


def test_an_included_file_is_an_input_and_its_comments_are_not(gather, tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    (folder / "main.txt").write_text("-r more.txt")

    def including(text):
        (folder / "more.txt").write_text(text)
        return gather(airflow_requirements_file=str(folder / "main.txt"))

    before = including("pandas\nsales @ git+https://ci:old@git.example.com/sales")
    assert moved(before, including("# Ours\nsales @ git+https://ci:new@git.example.com/sales\n\npandas  # too")) == []
    assert moved(before, including("pandas")) == ["packages", "runtime", "release"]


def test_a_kept_part_holds_until_its_request_or_its_pins_change(gather, tmp_path_factory):
    file = tmp_path_factory.mktemp("team") / "packages.lock"

    def asking(*lines):
        return gather(airflow_requirements=list(lines), airflow_requirements_lock=str(file))

    def keep(text):
        requirements_lock.write(
            file, {requirements_lock.SHARED: requirements_lock.Part.sealed(text, asking("pandas").wishes[0].inputs)}
        )
        return asking("pandas")

    assert asking("pandas").wishes[0].stale
    first, second = keep("pandas==1\n"), keep("# Moved: a note\npandas==2 \\\n    --hash=sha256:ab\n")
    assert not second.wishes[0].stale
    assert moved(first, second) == ["packages", "runtime", "release"]
    assert asking("pandas", "numpy").wishes[0].stale
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert moved(second, asking("pandas")) == []
    file.write_text(file.read_text().replace("pandas==2", "pandas==3"))
    assert asking("pandas").wishes[0].stale


@pytest.mark.parametrize("text", ["pandas==2\n", "# For the shared image, resolved from ab\n<<<<<<< HEAD\n"])
def test_a_file_that_no_bake_wrote_is_not_taken_for_the_lock(gather, tmp_path, text):
    (tmp_path / "theirs.txt").write_text(text)
    with pytest.raises(PlanError, match=r"theirs\.txt is not as a bake writes it"):
        gather(airflow_requirements_lock=str(tmp_path / "theirs.txt"))
