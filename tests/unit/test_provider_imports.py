"""Which failures of a provider's modules stop a release."""

import json
import subprocess
import sys

import pytest

from ansible_collections.airflow_hybrid.cluster.images.packages import imports
from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.admin import providers


@pytest.fixture
def errors(tmp_path, monkeypatch):
    def errors(modules, extra=None):
        files = {f"cloud/{name}.py": code for name, code in modules.items()}
        needs = f"Requires-Dist: {extra} ; extra == 'more'\n" if extra else ""
        files["cloud-1.dist-info/RECORD"] = "".join(f"{name},,\n" for name in files)
        files["cloud-1.dist-info/METADATA"] = f"Metadata-Version: 2.1\nName: cloud\nVersion: 1\n{needs}"
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)
        found = tmp_path / "found.json"
        subprocess.run(
            [sys.executable, "-P", imports.__file__, found, "cloud"], env={"PYTHONPATH": tmp_path}, check=True
        )
        monkeypatch.setattr(providers, "FILES", (found, tmp_path / "absent.json"))
        assert len(providers.errors()) == len(json.loads(found.read_text()))
        return [error["cause"] for error in providers.errors()]

    return errors


def test_one_fault_is_told_once_with_what_to_do(errors):
    (cause,) = errors({"hooks/a": "from json import gone", "operators/a": "import cloud.hooks.a", "other": "1 / 0"})
    assert "cloud.hooks.a and 1 more modules cannot be imported: ImportError: cannot import name 'gone'" in cause
    assert "Require another version" in cause


@pytest.mark.parametrize(
    "code", ["import beamer", "try: import beamer.io\nexcept ImportError: raise RuntimeError('Add the extra')"]
)
def test_a_module_that_lacks_only_an_extra_is_no_fault(errors, code):
    assert errors({"hooks/a": code}, extra="apache-beamer") == []


@pytest.mark.parametrize("code", ["import undeclared", "import json.gone"])
def test_an_extra_excuses_nothing_else(errors, code):
    assert len(errors({"hooks/a": code}, extra="apache-beamer")) == 1
