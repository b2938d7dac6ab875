"""The manual's examples work. The first line of each names its file, and so says how it is tried."""

import re
from typing import NamedTuple

import pytest
import yaml

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory import options
from lab.machine import CHECKOUT
from tests.support import planning
from tests.support.hosts import ansible_playbook
from tests.support.rendering import render

INVENTORY, VALUES, PROMETHEUS = "inventory/hosts.yml", "values.yaml", "prometheus.yml"
FOR_ALL, FOR_ONE = "inventory/group_vars/all/airflow.yml", "inventory/host_vars/worker2.example.com.yml"
# What a reader fills in.
STAND_INS = {
    "sha256:DIGEST": "sha256:" + "a" * 64,
    "age1PUBLIC_KEY": "age1" + "a" * 58,
    r"\{\{ vault_fernet_key \}\}": "a" * 43 + "=",
    r"\{\{ vault_\w+ \}\}": "from-the-vault",
}


class Example(NamedTuple):
    page: str
    line: int
    language: str
    file: str
    text: str
    output: str
    """The next block, if it is in the same section and is plain text."""

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def filled_in(self):
        text = self.text
        for pattern, value in STAND_INS.items():
            text = re.sub(pattern, value, text)
        return text


def examples_of(page):
    text = page.read_text()
    for block in re.finditer(r"^```(\w+)\n(?:# (\S+)\n)?(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        after = re.match(r"(?:(?!```|\n#).)*```text\n(.*?)```", text[block.end() :], re.DOTALL)
        line = text.count("\n", 0, block.start()) + 1
        yield Example(page.name, line, block[1], block[2] or "", block[3], after[1] if after else "")


EXAMPLES = [it for page in (CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))) for it in examples_of(page)]


def named(*files):
    found = [it for it in EXAMPLES if it.file in files]
    assert found, f"The manual has no example of {files}."
    return found


def merged(one, other):
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return other
    return one | {name: merged(one.get(name), value) for name, value in other.items()}


def test_any_other_example_that_names_a_file_is_an_excerpt_of_it():
    for it in EXAMPLES:
        assert it.file or it.language != "yaml", f"{it}: begin with a comment that names the file, such as # {FOR_ALL}"
        if it.file not in {"", INVENTORY, FOR_ALL, FOR_ONE, VALUES, PROMETHEUS}:
            assert it.text in (CHECKOUT / it.file).read_text(), f"{it} differs from {it.file}"


@pytest.mark.parametrize("example", named(INVENTORY), ids=str)
def test_an_inventory_gives_the_plan_that_is_shown(example, tmp_path):
    for folder in ("inventory", "dags"):
        (tmp_path / folder).mkdir()
    (tmp_path / "kubeconfig").touch()
    (tmp_path / INVENTORY).write_text(example.filled_in.replace("~/.kube/config", "../kubeconfig"))
    printed = ansible_playbook("-i", tmp_path / "inventory", "airflow_hybrid.cluster.plan").succeeds().output
    assert [line for line in example.output.splitlines() if line not in {"...", *printed.splitlines()}] == []


@pytest.mark.parametrize("example", named(FOR_ALL, FOR_ONE), ids=str)
def test_variables_pass_the_plan(example):
    """By the plan's own functions, since a playbook for each would take half a minute."""
    given = yaml.safe_load(example.filled_in)
    cluster = {"airflow_kubeconfig": "kubeconfig"}
    if example.file == FOR_ALL:
        asked = planning.parse(**cluster | given)
    else:
        asked = planning.parse({"worker2": given}, airflow_extra_images={"ml": {"requirements": ["torch"]}}, **cluster)
    assert list(options.problems(asked["cluster"])) == []
    # A name that is far from all of ours would pass as the team's own.
    known = {f"airflow_{name}" for name in asked["cluster"] | asked["hosts"]["worker2"]}
    assert given.keys() <= known
    planning.Paper().deploy(asked)


@pytest.mark.parametrize("page", sorted({it.page for it in named(VALUES)}))
def test_a_pages_values_render(page):
    """Together, since Helm takes seconds to start where it is emulated."""
    values = yaml.safe_load((CHECKOUT / "tests/unit/chart-values.yaml").read_text())
    for example in named(VALUES):
        if example.page == page:
            values = merged(values, yaml.safe_load(example.filled_in))
    assert render(values, namespace="airflow").succeeds().objects
