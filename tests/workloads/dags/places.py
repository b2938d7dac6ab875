"""Workers that differ, pods with more in them, and the company's CA."""

import os
import socket
import ssl
import subprocess
import urllib.request
from importlib.util import find_spec
from pathlib import Path

import requests
from airflow.sdk import DAG, task
from kubernetes.client import models as k8s


def looks():
    return {"host": socket.gethostname(), "extra": bool(find_spec("cowsay")), "kind": os.environ.get("KIND")}


def trusts(params):
    url = params["url"]
    subprocess.run(["curl", "--fail", "--silent", "--show-error", url], check=True)
    codes = [requests.get(url, timeout=30).status_code, urllib.request.urlopen(url).status]
    return {"codes": codes, "public CAs too": len(ssl.create_default_context().get_ca_certs()) > 100}


def reads_the_shared_folder():
    return sorted(file.name for file in Path("/shared").iterdir())


SHARED = [k8s.V1VolumeMount(name="shared", mount_path="/shared")]
OWN = k8s.V1PodSpec(
    init_containers=[k8s.V1Container(name="own-init", command=["touch", "/shared/own-init"], volume_mounts=SHARED)],
    containers=[k8s.V1Container(name="base"), k8s.V1Container(name="own-sidecar", command=["sleep", "infinity"])],
)

with DAG("workers_differ", schedule=None, is_paused_upon_creation=False):
    task(looks, task_id="plain")()
    task(looks, task_id="gpu", queue="gpu", executor_config={"extra_image": "ml"})()
    task(looks, task_id="pod", executor_config={"extra_image": "ml"})()

with DAG("company_ca", schedule=None, is_paused_upon_creation=False, params={"url": ""}):
    task(trusts, task_id="on_worker")()
    task(trusts, task_id="in_pod", queue="kubernetes")()

with DAG("full_pods", schedule=None, is_paused_upon_creation=False, default_args={"queue": "kubernetes"}):
    task(reads_the_shared_folder, task_id="defaults")()
    task(reads_the_shared_folder, task_id="own", executor_config={"pod_override": k8s.V1Pod(spec=OWN)})()
