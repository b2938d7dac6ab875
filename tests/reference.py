"""The generated files. `make docs` saves them, and a test fails when a saved one is stale."""

import inspect
import json
import re

import yaml

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import (
    option_rules,
    settings,
    speed_hooks,
    timeouts,
)
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory import objects, options, task_pods
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory.variables import SECTIONS
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.io import context
from lab.machine import CHECKOUT

VARIABLES_HEAD = """# Variables

<!-- `make docs` writes this page from plugins/plugin_utils/inventory/variables.py. -->

A variable marked *host* may differ by host or group. Set the others once, for `all`.
A relative path starts at the folder of the inventory that names the control host.
A near miss of one of these names stops the run. Other names, such as `airflow_team`, are yours.

Text is kept as typed, so `012345` and `1.10` need no quotes, and `010` as a number is ten. Inside JSON, or in a
template that computes with it, a value that may mean two things (`NO`, `0123`, `1.10`) is refused with its file and
line. A vaulted single line loses its last line break, and several lines keep it. Options are checked against Airflow's
own list, and a list works for a comma-separated one. Give your own options a section of your own.
"""
ALERTS_HEAD = """<!-- `make docs` writes the rest of this page from charts/airflow-hybrid/alerts.yaml. -->

| Alert | When | For | What to do |
|---|---|---|---|
"""
VALUES_HEAD = """# Chart values

<!-- `make docs` writes this page from charts/airflow-hybrid/values.yaml. -->

| Value | Default | Meaning |
|---|---|---|
"""


def variables():
    lines = [VARIABLES_HEAD]
    for title, section in SECTIONS.items():
        lines += [f"## {title}\n", "| Variable | Default | Meaning |", "|---|---|---|"]
        for name, variable in section.items():
            shown = variable.default is False or variable.default
            default = f"`{json.dumps(variable.default).strip(chr(34))}`" if shown else ""
            lines.append(f"| `airflow_{name}`{' (*host*)' * variable.per_host} | {default} | {variable.means} |")
        lines.append("")
    return "\n".join(lines)


def values():
    """A row for each key that has a comment above it."""
    rows, path, comment = [], [], []
    for line in (CHECKOUT / "charts/airflow-hybrid/values.yaml").read_text().splitlines():
        if line.lstrip().startswith("# "):
            comment.append(line.lstrip()[2:])
        elif key := re.fullmatch(r"( *)(\w+): ?(.*)", line):
            path[len(key[1]) // 2 :] = [key[2]]
            assert comment or not key[3], f"{'.'.join(path)} has no comment"
            if comment:
                default = f"`{key[3]}`" if yaml.safe_load(key[3]) not in (None, "", [], {}) else ""
                rows.append(f"| `{'.'.join(path)}` | {default} | {' '.join(comment)} |\n")
            comment = []
    return VALUES_HEAD + "".join(rows)


def alerts():
    """The page as it is written, and then the table."""
    (group,) = yaml.safe_load((CHECKOUT / "charts/airflow-hybrid/alerts.yaml").read_text())["groups"]
    lines = [(CHECKOUT / "docs/alerts.md").read_text().partition("<!-- `make docs`")[0], ALERTS_HEAD]
    for rule in group["rules"]:
        when = re.sub(r"\{\{ \$labels.(\w+) \}\}", lambda label: label[1].upper(), rule["annotations"]["summary"])
        lines.append(f"| `{rule['alert']}` | {when} | {rule['for']} | {rule['annotations']['runbook']} |\n")
    return "".join(lines)


def image():
    """What the chart must know of the images."""
    managed = sorted(".".join(option) for option in settings.MANAGED)
    follows = "Its successor follows from the chart's other values, so remove it"
    facts = {
        "services": context.services().tags["services"],
        "managed": managed,
        "retired": {name: options.instead(name, dict.fromkeys(settings.MANAGED, follows)) for name in options.RETIRED},
        "hooks": list(speed_hooks.CHOICES),
    }
    return json.dumps(facts, indent=2) + "\n"


def rules() -> str:
    """The plan's checks as data, for the chart's templates/_rules.tpl."""
    shape, cut, port = re.findall(r'\br"(.*?)"', inspect.getsource(objects._uri))
    simple = "boolean", "integer", "number"
    facts = {
        "uri": {"shape": f"^{shape}$", "cut": cut, "port": port},
        "units": task_pods.UNITS,
        "floors": floors(),
        "patience": timeouts.Patience()._asdict(),
        "wait": timeouts.SHORTEST_WAIT,
        "booleans": list(option_rules._BOOLEANS),
        "thirdState": option_rules._THIRD_STATE,
        "wanted": {kind: option_rules._WANTED[kind] for kind in simple},
        "kinds": {
            f"{section}.{option}": kind
            for section, kinds in option_rules.KNOWN.items()
            for option, kind in kinds.items()
            if kind.rstrip("?") in simple
        },
    }
    return json.dumps(facts, indent=2) + "\n"


def floors() -> list[dict[str, object]]:
    """The least value of each timeout is some seconds plus a multiple of each promise."""
    nothing = timeouts.Patience(**dict.fromkeys(timeouts.Patience._fields, 0))
    with_one = {name: timeouts._least(nothing._replace(**{name: 1})) for name in nothing._fields}
    return [
        {"option": option, "seconds": base, "times": {name: it[option] - base for name, it in with_one.items()}}
        for option, base in timeouts._least(nothing).items()
    ]


def defaults():
    """values.yaml, which Helm hides from the chart's own templates."""
    return json.dumps(yaml.safe_load((CHECKOUT / "charts/airflow-hybrid/values.yaml").read_text()), indent=2) + "\n"


FILES = {
    "docs/variables.md": variables,
    "docs/values.md": values,
    "docs/alerts.md": alerts,
    "charts/airflow-hybrid/image.json": image,
    "charts/airflow-hybrid/rules.json": rules,
    "charts/airflow-hybrid/defaults.json": defaults,
}

if __name__ == "__main__":
    for name, content in FILES.items():
        (CHECKOUT / name).write_text(content())
