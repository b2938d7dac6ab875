"""Run with a locked Airflow, this prints the runtime's known_options.json with that Airflow's options added.

Airflow's own list calls many numbers and booleans text, and leaves some options out. So its code is read too.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

import airflow
from airflow.configuration import conf
from airflow_hybrid.admin.options import listed
from airflow_hybrid.contract import option_rules

# Of two that read one option, the first counts.
GETTERS = {
    "getjson": "json",
    **dict.fromkeys(("getlist", "getenumlist", "get_mandatory_list_value"), "commas"),
    "getboolean": "boolean",
    "getfloat": "number",
    "getint": "integer",
    "gettimedelta": "integer?",
}
# Split by the code that uses them.
SPLIT = {
    **dict.fromkeys(("allowed_deserialization_classes", "allowed_deserialization_classes_regexp"), "spaces"),
    **dict.fromkeys(("jwt_algorithm", "jwt_issuer", "statsd_datadog_tags"), "commas"),
    **dict.fromkeys(
        ("multi_namespace_mode_namespace_list", "worker_pod_pending_fatal_container_state_reasons"), "commas"
    ),
}


def reads():
    """The section and key of each call, with the methods that read them."""
    found = defaultdict(set)
    for file in Path(airflow.__file__).parent.rglob("*.py"):
        code = file.read_text()
        for call in re.finditer(r"""conf\.(get\w*)\(\s*(?:section=)?("[\w.]+"|[\w.]+),\s*(?:key=)?"(\w+)\"""", code):
            section = "kubernetes_executor" if "kubernetes_section" in call[2] else call[2].strip('"')
            found[option_rules.section_name(section), call[3].lower()].add(call[1])
    return found


def kind(key, stated, about, getters):
    if read := next((GETTERS[getter] for getter in GETTERS if getter in getters), None):
        may_be_empty = read in {"boolean", "number", "integer"} and about and not about.get("default")
        return read + "?" * bool(may_be_empty and getters & {"get"})
    if about.get("type") == "integer":
        return stated.replace("number", "integer")
    if about.get("default") in {"True", "False"}:
        return "boolean"
    if stated == "any" and key.endswith(("kwargs", "theme")):
        return "json"
    if stated in {"text", "any"} and re.search(r"(?i)\bcommas?\b", about.get("description") or ""):
        return "commas"
    return SPLIT.get(key, stated)


saved = json.loads(Path(option_rules.__file__).with_name("known_options.json").read_bytes())
options, getters = listed(), reads()
described = {option_rules.section_name(name): it["options"] for name, it in conf.configuration_description.items()}
for section, key in getters:
    options.get(section, {}).setdefault(key, "text")
for section, kinds in options.items():
    for key, stated in kinds.items():
        about = described[section].get(key, {})
        saved["options"].setdefault(section, {})[key] = kind(key, stated, about, getters.get((section, key), set()))
saved["versions"] = sorted({*saved["versions"], airflow.__version__})
print(json.dumps(saved, indent=2, sort_keys=True))
