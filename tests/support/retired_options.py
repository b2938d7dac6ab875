"""Run in the image, this prints inventory/retired_options.json from Airflow's own list of changes."""

import json

from airflow.cli.commands.config_command import CONFIGS_CHANGES
from airflow.configuration import conf

RENAMED = {it.config: it.renamed_to for it in CONFIGS_CHANGES if it.was_removed and not it.default_change}


def exists(name):
    return name.option in conf.configuration_description.get(name.section, {}).get("options", {})


def today(name, steps=3):
    """That list also names successors that have been renamed or removed since."""
    if not name or not steps:
        return None
    if name.section == "webserver" and not RENAMED.get(name):
        name = name._replace(section="api")
    return ".".join(name) if exists(name) else today(RENAMED.get(name), steps - 1)


print(json.dumps({".".join(old): today(old) for old in RENAMED if not exists(old)}, indent=2, sort_keys=True))
