"""What makes a task that parses fail when it runs."""

import getpass
from collections.abc import Iterator
from typing import Any

from airflow.configuration import conf

from ...contract import pod_security, pod_template, settings
from ...contract.settings import KUBERNETES
from ..operators import argument, is_a

OTHER_USER = (
    "Tasks cannot change their user, since that would take root. Leave it out and open what the task needs to the "
    "user 50000, or run the command as that user with SSHOperator or KubernetesPodOperator."
)


def reasons(task: Any) -> Iterator[tuple[str, str, str]]:
    """Each is a word to find the line by, the rest of a sentence about the task, and what to do."""
    user = argument(task, "run_as_user") or conf.get("core", "default_impersonation", fallback="")
    if user and user != getpass.getuser():
        yield "run_as_user", f'has run_as_user "{user}".', OTHER_USER
    if KUBERNETES in (task.executor or "") and (why := _pod(task.executor_config or {})):
        yield "pod_override", f"cannot have its pod: it {why}", ""


def needs_docker(task: Any) -> bool:
    """Whether it asks the Docker of the machine where it runs. A pod of its own shape may well bring one."""
    if not is_a(task, "DockerOperator") or (KUBERNETES in (task.executor or "") and task.executor_config):
        return False
    urls = argument(task, "docker_url") or "unix:"
    return all(url.startswith("unix:") for url in ([urls] if isinstance(urls, str) else urls))


def _pod(own: Any) -> str:
    """The plan has judged the pod that asks for nothing. A template file of the task's own may be on a mount."""
    # The DAG processor has what a pod is made from under a key that gives it no executor's options.
    made_from = settings.load().get("pod_side", settings.load())
    if "pod_override" not in own or "pod_template_file" in own or "kubernetes" not in made_from:
        return ""
    from airflow.providers.cncf.kubernetes.pod_generator import PodGenerator

    template = PodGenerator.deserialize_model_dict(pod_template.pod_template(made_from))
    try:
        pod = PodGenerator.reconcile_pods(template, PodGenerator.from_obj(own))
        spec = pod_template.completed(PodGenerator.serialize_pod(pod)["spec"], made_from)
    except Exception as error:  # noqa: BLE001  It comes from the user's pod_override.
        return f"cannot be built: {error}"
    return pod_security.refusal(spec, made_from["kubernetes"]["security"])
