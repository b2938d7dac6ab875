"""Which versions a request gets. The real uv chooses among wheels in a folder."""

import subprocess
import zipfile

import pytest

from ansible_collections.airflow_hybrid.cluster.images.packages import pins
from ansible_collections.airflow_hybrid.cluster.images.packages.request import Need, PackageError, Request
from ansible_collections.airflow_hybrid.cluster.images.packages.resolve import resolve
from ansible_collections.airflow_hybrid.cluster.images.packages.uv import Uv

LOCK = pins.parse("apache-airflow==3.0\ncelery==5.0\nproto==7.0\nsix==1.0\n")
CLOUD = "apache-airflow-providers-cloud"


class Shelf:
    def __init__(self, folder):
        self.folder = folder
        self.uv = Uv(folder, ["--no-index", f"--find-links={folder}"])
        self.put("apache-airflow 3.0", "proto>=5", "six")
        for release in ("celery 4.0", "celery 5.0", "proto 4.0", "proto 6.0", "proto 7.0", "six 1.0", "six 1.1"):
            self.put(release)

    def put(self, release, *needs):
        name, version = release.split()
        stem = f"{name.replace('-', '_')}-{version}"
        metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        with zipfile.ZipFile(self.folder / f"{stem}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join(metadata + [f"Requires-Dist: {it}" for it in needs]))
            wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{stem}.dist-info/RECORD", "")

    def ask(self, *lines, below=LOCK, inherited=None, **more):
        self.lock = resolve(self.uv, Request([Need(line, "here") for line in lines], **more), below, inherited)
        return {pin.name: pin.release for pin in pins.parse(self.lock)}

    def refusal(self, *lines, **more):
        with pytest.raises(PackageError) as refusal:
            self.ask(*lines, **more)
        assert len(str(refusal.value).splitlines()) < 12
        return str(refusal.value)


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path)


def test_the_lock_gives_way_to_a_current_version_and_no_further(shelf):
    shelf.put("tool 1.0")
    shelf.put("tool 2.0", "proto<7", "six")
    shelf.put("tool 3.0rc1")
    assert shelf.ask("tool", "six") == {"tool": "2.0", "proto": "6.0"}
    assert "# Moved: proto from 7.0 to 6.0, for tool\n" in shelf.lock
    assert all(pin.hashes for pin in pins.parse(shelf.lock))


def test_a_dependency_goes_a_little_back_to_spare_the_lock_but_not_far(shelf):
    shelf.put("tool 1.0", "near", "far")
    shelf.put("near 1.1")
    shelf.put("near 1.2", "six>1.0")
    shelf.put("far 1.0")
    shelf.put("far 9.0", "proto<7")
    assert shelf.ask("tool") == {"tool": "1.0", "near": "1.1", "far": "9.0", "proto": "6.0"}


def test_a_provider_that_is_only_pulled_in_is_current_too(shelf):
    shelf.put("tool 1.0", CLOUD)
    shelf.put(f"{CLOUD} 6.5")
    shelf.put(f"{CLOUD} 6.20", "proto<7")
    assert shelf.ask("tool")[CLOUD] == "6.20"


def test_an_older_release_is_taken_aloud_and_a_far_older_one_only_by_name(shelf):
    shelf.put("tool 1.0")
    shelf.put("tool 2.0", "celery<5")
    shelf.put("tool 3.0rc1")
    refusal = shelf.refusal("tool")
    assert "celery==5.0 is held" in refusal
    assert "require tool==1.0" in refusal
    assert shelf.ask("tool>=1") == {"tool": "1.0"}
    shelf.put("tool 2.1")
    shelf.put("tool 2.2", "proto<5")
    assert shelf.ask("tool") == {"tool": "2.1"}
    assert "# Warning: tool 2.2 is the newest, and does not fit with this Airflow. Took 2.1." in shelf.lock


def test_a_package_that_another_caps_is_the_one_to_yield(shelf):
    shelf.put("frames 2.0")
    shelf.put("frames 3.0")
    shelf.put("tool 1.0", "frames")
    shelf.put("tool 1.1", "frames<3")
    assert shelf.ask("frames", "tool") == {"frames": "2.0", "tool": "1.1"}
    assert "frames 3.0 is the newest, and does not fit with tool" in shelf.lock


def test_a_pre_release_is_never_silent(shelf):
    shelf.put("tool 1.0", "part>1")
    shelf.put("part 1.0")
    shelf.put("part 2.0b1")
    assert shelf.ask("tool")["part"] == "2.0b1"
    assert "# Warning: part==2.0b1 is a pre-release." in shelf.lock


def test_a_conflict_names_its_sides_and_no_bystander(shelf):
    shelf.put("bystander 1.0")
    for minor in range(20):
        shelf.put(f"one 1.{minor}", "proto<7")
        shelf.put(f"other 1.{minor}", "proto>=7")
    refusal = shelf.refusal("one", "bystander", "other")
    assert refusal.startswith("one (here) and other (here) cannot be installed together")
    assert "proto<7" in refusal
    assert "bystander" not in refusal


def test_a_name_that_no_index_has_is_named(shelf):
    assert shelf.refusal("six", "tipo").startswith("tipo (here) cannot be installed")


def test_only_an_override_moves_what_is_held(shelf):
    refusal = shelf.refusal("celery==4.0")
    assert "celery==4.0 (here)" in refusal
    assert "celery==5.0 is held" in refusal
    assert shelf.ask("celery==4.0", overridden=["celery"]) == {"celery": "4.0"}


def test_a_constraint_bounds_a_package_and_adds_none(shelf):
    for release in ("tool 1.0", "tool 2.0", "unused 1.0"):
        shelf.put(release)
    limits = [Need("tool<2", "limits.txt:1"), Need("unused==1.0", "limits.txt:2")]
    assert shelf.ask("tool", constraints=limits) == {"tool": "1.0"}
    assert "tool<2 is a constraint (limits.txt:1)" in shelf.refusal("tool>=2", constraints=limits)
    assert "celery==5.0 is held" in shelf.refusal("tool", constraints=[Need("celery<5", "limits.txt:1")])


def test_an_edit_moves_only_what_it_must(shelf):
    shelf.put("tool 1.0", "part", "proto<7")
    shelf.put("part 1.0")
    first, kept = shelf.ask("tool"), shelf.lock
    shelf.put("tool 2.0", "part")
    shelf.put("part 9.0")
    shelf.put("proto 6.1")
    shelf.put("new 1.0")
    assert shelf.ask("tool", "new", kept=kept) == first | {"new": "1.0"}
    assert shelf.ask("tool>=2", kept=kept) == {"tool": "2.0", "part": "1.0"}
    shelf.put("new 2.0", "tool>=2")
    assert shelf.ask("tool", "new", kept=kept) == {"tool": "2.0", "part": "1.0", "new": "2.0"}


def test_an_extra_image_respects_airflow_and_the_shared_request(shelf):
    shelf.put("frames 2.0")
    shelf.put("frames 3.0")
    shelf.put("tool 1.0", "frames", "proto<7")
    shelf.ask("frames<3", "celery==4.0", overridden=["celery"])
    shared = {"below": pins.over(LOCK, pins.parse(shelf.lock)), "inherited": Request([Need("frames<3", "shared")])}
    assert shelf.ask("tool", **shared) == {"tool": "1.0", "proto": "6.0"}
    assert "frames<3 (shared) and frames>=3 (here)" in shelf.refusal("frames>=3", **shared)
    assert "celery==4.0 is held" in shelf.refusal("celery==5.0", **shared)


def test_the_lock_is_for_both_kinds_of_machine(shelf):
    shelf.put("tool 1.0", *(f"{it} ; platform_machine == '{it}'" for it in pins.MACHINES), "absent ; os_name == 'nt'")
    for machine in pins.MACHINES:
        shelf.put(f"{machine} 1.0")
    shelf.ask("tool")
    machines = {pin.name: pin.machines for pin in pins.parse(shelf.lock)}
    assert machines == {"tool": pins.MACHINES, "aarch64": ("aarch64",), "x86-64": ("x86_64",)}


def test_a_branch_stays_at_its_commit(shelf, tmp_path):
    def git(*words):
        command = ["git", "-C", repository, "-c", "user.name=a", "-c", "user.email=a@example.com", *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    (repository := tmp_path / "sales").mkdir()
    (repository / "pyproject.toml").write_text('[project]\nname = "sales"\nversion = "1"\n')
    git("init", "--initial-branch=main")
    git("add", ".")
    git("commit", "--message=one")
    address = f"git+file://{repository}"
    first, kept = shelf.ask(f"{address}@main"), shelf.lock
    assert first == {"sales": f"{address}@{git('rev-parse', 'HEAD')}"}
    git("commit", "--allow-empty", "--message=two")
    assert shelf.ask(f"{address}@main", "six>1.0", kept=kept) == first | {"six": "1.1"}
    assert shelf.ask(f"{address}@main") == {"sales": f"{address}@{git('rev-parse', 'HEAD')}"}
