"""The directions that docs/architecture.md gives."""

import ast
import re
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from lab.machine import CHECKOUT

RUNTIME, PLAN = "images.runtime.src.airflow_hybrid", "plugins.plugin_utils"
EFFECTS = {"subprocess", "shutil", "socket", "http", "urllib.request", "tempfile", "kubernetes", "ansible", "time"}
FILE_CALLS = {"open", "read_text", "read_bytes", "write_text", "write_bytes", "exists", "is_file", "is_dir", "glob"}


def modules(package):
    for file in sorted((CHECKOUT / package.replace(".", "/")).rglob("*.py")):
        yield ".".join(file.relative_to(CHECKOUT).with_suffix("").parts), ast.parse(file.read_text())


def imports(name, tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (it.name for it in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), f"top.{name}".rpartition(".")[0])
            yield from (f"{source}.{it.name}".removeprefix("top.") for it in node.names)


def within(name, packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def test_the_plugins_import_only_the_runtimes_contract():
    used = {it for module in modules("plugins") for it in imports(*module) if within(it, [RUNTIME])}
    assert used
    assert {it for it in used if not within(it, [f"{RUNTIME}.contract"])} == set()


def test_the_contract_needs_nothing_that_ansible_does_not_have():
    allowed = {*sys.stdlib_module_names, "cryptography", f"{RUNTIME}.contract"}
    assert {
        it for module in modules(f"{RUNTIME}.contract") for it in imports(*module) if not within(it, allowed)
    } == set()


@pytest.mark.parametrize("package", ["inventory", "plan", "release"])
def test_only_io_has_side_effects(package):
    for name, tree in modules(f"{PLAN}.{package}"):
        assert [it for it in imports(name, tree) if within(it, {*EFFECTS, f"{PLAN}.io"})] == [], name
        # A table beside the module is a constant.
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        calls = [node.func for it in functions for node in ast.walk(it) if isinstance(node, ast.Call)]
        assert not {getattr(it, "attr", getattr(it, "id", "")) for it in calls} & FILE_CALLS, name


@pytest.mark.parametrize("package", [RUNTIME, PLAN])
def test_no_imports_go_in_a_circle(package):
    trees = dict(modules(package))
    graph = {
        name: {it for used in imports(name, tree) for it in (used, used.rpartition(".")[0]) if it in trees}
        for name, tree in trees.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(trees)


@pytest.mark.parametrize("role", sorted(it.name for it in (CHECKOUT / "roles").iterdir() if it.name != "plan"))
def test_a_role_reads_only_its_own_arguments_and_files(role):
    assert (CHECKOUT / f"roles/{role}/meta/argument_specs.yml").exists()
    for file in (CHECKOUT / "roles" / role).glob("t*/**/*.*"):
        assert not re.findall(r"plan_(?:site|input|stored|survey|roles)|role_path", file.read_text()), file
