import json

import yaml

from tests.support import hosts


def render(values, *, namespace="team", helm="helm", name="airflow"):
    words = helm, "template", name, "charts/airflow-hybrid", f"--namespace={namespace}", "--values=-"
    outcome = hosts.command(*words, "--kube-version=1.34.0", stdin=json.dumps(values, ensure_ascii=False))
    outcome.objects = [] if outcome.code else list(filter(None, yaml.load_all(outcome.output, yaml.CSafeLoader)))
    return outcome
