"""Prints docs/variables.md. `make docs` saves it, and a test fails when the saved one is stale."""

import json

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.variables import SECTIONS

HEAD = """# Variables

<!-- `make docs` writes this page from plugins/plugin_utils/variables.py. -->

A variable marked *host* may differ by host or group. Set the others once, for `all`.
A relative path starts at the folder of the inventory that names the control host.
A near miss of one of these names stops the run. Other names, such as `airflow_team`, are yours.
"""


def page():
    lines = [HEAD]
    for title, variables in SECTIONS.items():
        lines += [f"## {title}\n", "| Variable | Default | Meaning |", "|---|---|---|"]
        for name, variable in variables.items():
            shown = variable.default is False or variable.default
            default = f"`{json.dumps(variable.default).strip(chr(34))}`" if shown else ""
            lines.append(f"| `airflow_{name}`{' (*host*)' * variable.per_host} | {default} | {variable.means} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(page(), end="")
