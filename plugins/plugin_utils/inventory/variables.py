"""Every variable that an inventory may set. docs/variables.md is made from this table."""

from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from typing import Any, Literal

from ..contract import speed_hooks, timeouts
from ..plan import brokers
from . import archive, external, git_dags, mounts, objects, requirement_lines, sign_on, task_pods
from . import parsers as p


@dataclass(frozen=True)
class Variable:
    parse: p.Parser
    default: Any
    means: str
    per_host: bool = False
    path: Literal["file", "folder", "any", "pem"] | None = None


_SET = {"replicas": p.number(0, 1000), "queues": p.queues, "concurrency": p.number(1, 1024), "memory": p.mebibytes}
_SET |= {"image": p.label, "env": p.environment, "resources": task_pods.given_resources, "pod": task_pods.worker_pod}
_EXTRA_IMAGE = {"requirements": requirement_lines.lines, "system_packages": p.debian_packages}
_REPOSITORY = r"[a-z0-9][a-z0-9.-]*(:[0-9]+)?(/[a-z0-9][a-z0-9._-]*)+"
DAY = 24 * 3600
_seconds = p.number(0, 7 * DAY)
GUARDS = ("older_commit", "rolled_back", "database", "objects", "lost_host")


def _guards(value: object) -> list[str]:
    with suppress(ValueError):
        return list(GUARDS) if p.boolean(value) else []
    return list(p.list_of(p.one_of(*GUARDS))(value))


SECTIONS: dict[str, dict[str, Variable]] = {
    "The cluster": {
        "cluster_name": Variable(p.label, "airflow", "Hosts and namespaces that belong to another name are refused."),
        "url": Variable(p.airflow_url, None, "The address that people use. It may have a port and a sub-path. By default the control host's."),
        "address": Variable(p.address, None, "How other hosts and pods reach this host: a DNS name, or an IPv4 or IPv6 address. By default `ansible_host`.", per_host=True),
        "control_state": Variable(p.one_of("present", "absent"), "present", "`absent` removes a control host other than the first. Then delete its line.", per_host=True),
        "broker_engine": Variable(p.one_of(*brokers.ENGINES), "redis", "`redis` or `rabbitmq`. It can change while no task is queued."),
        "config": Variable(p.config, {}, "Airflow options as `{section: {key: value}}`, for every component and pod."),
        "env": Variable(p.environment, {}, "Environment for every component and pod."),
        "control_config": Variable(p.config, {}, "Options for the control components only."),
        "control_env": Variable(p.environment, {}, "Environment for the control components only."),
        "control_mounts": Variable(mounts.folders, [], "The control hosts' folders that deferred tasks see, and tasks under LocalExecutor. Written like `airflow_worker_mounts`."),
        "task_ca_file": Variable(p.text, None, "Your company's CAs, which tasks then trust beside the public ones.", path="pem"),
    },
    "Workers": {
        "worker_concurrency": Variable(p.number(1, 1024), None, "Tasks at once. By default four for each core, or as many as have 256 MiB each.", per_host=True),
        "worker_queues": Variable(p.queues, None, "The queues that it serves. By default Airflow's default queue.", per_host=True),
        "worker_state": Variable(p.one_of("present", "drained", "absent"), "present", "`drained` takes no new work. `absent` also leaves the host once its tasks end.", per_host=True),
        "worker_memory": Variable(p.mebibytes, None, "The limit for the worker and its tasks, such as `8Gi`. By default what the system and the host's other groups leave.", per_host=True),
        "worker_image": Variable(p.label, None, "The name of one of `airflow_extra_images`, to run in place of the shared image.", per_host=True),
        "worker_env": Variable(p.environment, {}, "Environment for its tasks, over `airflow_env`.", per_host=True),
        "worker_docker": Variable(p.boolean, False, "Let its tasks use the host's Docker, as DockerOperator does. That makes them root on the host.", per_host=True),
        "worker_mounts": Variable(mounts.folders, [], "The host's folders that its tasks see, each as `/data`, `/data:/mnt/data` or `/data:/mnt/data:ro`.", per_host=True),
        "worker_devices": Variable(mounts.devices, [], "The host's devices that they may use, such as `/dev/fuse`, or a CDI name such as `nvidia.com/gpu=all`.", per_host=True),
    },
    "Airflow's objects, sign-on and metrics": {
        "users": Variable(objects.users, {}, "As `{name: {roles, password, email, first_name, last_name}}`. See [Objects as code](objects.md)."),
        "roles": Variable(objects.roles, {}, "As `{name: {resource: [action]}}`."),
        "connections": Variable(objects.connections, {}, "As `{id: URI}`, or `{id: {conn_type, host, port, schema, login, password, extra, description}}`."),
        "variables": Variable(objects.variables, {}, "As `{key: value}`. A list or a mapping is stored as JSON."),
        "pools": Variable(objects.pools, {}, "As `{name: slots}`, or `{name: {slots, description, include_deferred}}`."),
        "webserver_config": Variable(sign_on.webserver_config, {}, "The settings of FAB's `webserver_config.py`, for [LDAP or OAuth](objects.md#single-sign-on)."),
        "git_dags": Variable(git_dags.repositories, {}, "[DAGs from Git](git.md), as `{name: {url, ref, subdir, refresh_interval, connection, known_hosts, ca}}`."),
        "metrics_token": Variable(p.token, None, "Turns [the Prometheus endpoint](alerts.md#prometheus) on, and is its bearer token."),
    },
    "Kubernetes": {
        "kubeconfig": Variable(p.text, None, "The cluster for task pods: this file's current context. It stays on your machine.", path="file"),
        "kubernetes_state": Variable(p.one_of("present", "absent"), "present", "`absent` stops using that cluster and uninstalls the chart. The namespaces stay. Then delete the lines of the cluster."),
        "kubernetes_namespace": Variable(p.label, "airflow-tasks", "The task namespace."),
        "kubernetes_release_namespace": Variable(p.namespace, None, "The namespace for Helm's release and for worker sets. By default the task namespace plus `-system`."),
        "kubernetes_create_namespaces": Variable(p.boolean, True, "Turn this off to use two that exist. Their owner then sets the quota and the default resources."),
        "kubernetes_account_annotations": Variable(p.annotations, {}, "For the service accounts of task pods and worker sets, such as a cloud identity."),
        "kubernetes_max_pods": Variable(p.number(1, 5000), 32, "Further pod tasks wait. The quota has one place more, for the pod that proves a release."),
        "kubernetes_warm_pods": Variable(p.number(0, 100), 2, "How many started pods may wait for a task, for each scheduler. With 0, every pod starts when its task is queued."),
        "kubernetes_pod_resources": Variable(task_pods.resources, None, "A task pod's default `requests` and `limits`. By default 250m CPU and 512Mi, with a limit of 2Gi."),
        "kubernetes_pod": Variable(task_pods.pod, {}, "Every task pod's [placement, volumes, sidecars and more](pods.md#defaults-for-every-pod), as Kubernetes spells them."),
        "kubernetes_pod_security": Variable(p.one_of(*task_pods.LEVELS), None, "The task namespace's [Pod Security level](pods.md#pod-security): `restricted`, which is the default, `baseline` or `privileged`."),
        "kubernetes_operator_namespace": Variable(p.namespace, None, "Where [KubernetesPodOperator](pods.md#kubernetespodoperator) may run pods. By default nowhere."),
        "kubernetes_workers": Variable(p.named(p.label, p.fields(_SET)), {}, "Celery workers in the cluster, as `{name: {replicas, queues, concurrency, memory, image, env, resources, pod}}`. A set defaults to 1 replica with 4 slots."),
    },
    "Services that you already run": {
        "database_url": Variable(external.database_url, None, "Your PostgreSQL or MySQL 8, in place of the group: `postgresql://USER@HOST:5432/DATABASE` or `mysql://USER@HOST:3306/DATABASE`. TLS is verified, unless it ends in `?sslmode=disable`."),
        "results_url": Variable(external.database_url, None, "Celery's result database, beside that. Only an image from before 0.3.0 uses one, as after a rollback."),
        "broker_url": Variable(external.broker_url, None, "Your broker, in place of the group: `rediss://USER@HOST:6379/0` or `amqps://USER@HOST:5671/VHOST`. `redis://` and `amqp://` have no TLS."),
        "log_bucket": Variable(p.bucket, None, "An S3-compatible bucket for task logs, as `https://HOST/BUCKET/FOLDER`."),
        "log_bucket_region": Variable(p.label, "us-east-1", "Its region."),
        "log_writer_key_id": Variable(p.password, None, "An access key that can only write there. Tasks can read it. By default each host's and pod's cloud identity."),
        "log_writer_secret": Variable(p.password, None, "That key's secret."),
        "log_reader_key_id": Variable(p.password, None, "An access key that can read and list, for the control side."),
        "log_reader_secret": Variable(p.password, None, "That key's secret."),
        "services_ca_file": Variable(p.text, None, "The CAs that those services and an LDAP server are verified with. By default the public ones.", path="pem"),
        "certificate_file": Variable(p.text, None, "Your certificate for `airflow_url`, followed by its chain.", path="pem"),
        "certificate_key_file": Variable(p.text, None, "Its key. Ansible Vault may encrypt the file.", path="pem"),
    },
    "Faults and retention": {
        "longest_task": Variable(p.number(60, timeouts.LONGEST_POSSIBLE_TASK), None, "Seconds that a task may run, and may wait for a slot. By default 7 days."),
        "longest_outage": Variable(p.number(30, DAY), None, "Seconds for which a task outlasts an absent API server or database. By default 600. A lost worker's tasks fail a minute after that."),
        "pod_pending_timeout": Variable(p.number(10, DAY), None, "Seconds after which a pod that cannot start fails its task. By default 900."),
        "retention_days": Variable(p.number(1, 36500), None, "Delete run history and task logs after this many days. A run that has not ended keeps both. By default nothing is deleted."),
    },
    "Speed": {
        "preload": Variable(p.list_of(p.matching(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", "a module's name, such as pandas")), [], "Modules that a worker imports once, and not in each task."),
        "speed_hooks_off": Variable(p.list_of(p.one_of(*speed_hooks.CHOICES)), [], "The [speed hooks](performance.md#the-hooks) to do without, or `all`."),
    },
    "The image": {
        "version": Variable(p.matching(r"3\.[0-9]+\.[0-9]+", "an Airflow 3 version such as 3.4.1"), None, "The Airflow version: one of those in `images/locks`. By default a cluster keeps its own, and a new one gets the newest."),
        "lock_file": Variable(p.text, None, "A lock from `make lock-airflow`, in place of `airflow_version`.", path="file"),
        "dags_dir": Variable(p.text, None, "The folder of DAGs.", path="folder"),
        "plugins_dir": Variable(p.text, None, "The folder of plugins.", path="folder"),
        "local_settings_file": Variable(p.text, None, "Your `airflow_local_settings.py`. See [Policies](pods.md#your-own-policies).", path="file"),
        "requirements": Variable(requirement_lines.lines, [], "More Python packages."),
        "requirements_file": Variable(p.text, None, "More Python packages, as a pip requirements file.", path="file"),
        "requirements_lock": Variable(p.text, None, "A file for your repository that [keeps the resolved packages](image.md#keeping-the-versions). A bake writes it.", path="any"),
        "wheels_dir": Variable(p.text, None, "A folder of wheels. All are installed.", path="folder"),
        "package_overrides": Variable(p.requirements, [], "Replacements for packages in Airflow's lock, for a security fix."),
        "system_packages": Variable(p.debian_packages, [], "More Debian packages."),
        "extra_images": Variable(p.named(p.label, p.fields(_EXTRA_IMAGE), most=20), {}, "[Images with more packages](pods.md#extra-images) for some pods or workers, as `{name: {requirements, system_packages}}`."),
        "base_image": Variable(p.matching(r"[a-z0-9][\w./:@-]*", "an image name"), None, "A Debian 13 image to build on. By default one is bootstrapped from Debian's packages."),
        "image_refresh": Variable(str, "", "Any text, such as a date. Changing it rebuilds every layer, with Debian's latest updates."),
        "image": Variable(p.matching(_REPOSITORY + r"(:[\w.-]+)?@sha256:[0-9a-f]{64}", "REPOSITORY@sha256:DIGEST, as bake.yml prints it"), None, "A ready image, by digest, in place of the bake."),
        "image_repository": Variable(p.matching(_REPOSITORY, "like registry.example.com/team/airflow"), None, "Where a bake pushes. By default the control host's registry."),
        "registry_username": Variable(p.password, None, "The login for the registry of `airflow_image` or `airflow_image_repository`. Pods get it too."),
        "registry_password": Variable(p.password, None, "Its password."),
        "registry_credential_helper": Variable(p.matching(r"[\w-]+", "a name such as ecr-login"), None, "In place of those: the NAME of `docker-credential-NAME` on the hosts. Pods pull with their node's identity."),
        "package_proxy": Variable(p.web_address, None, "A proxy for package downloads, on hosts and in the build."),
        "package_no_proxy": Variable(p.list_of(p.no_proxy), [], "Hosts that downloads reach without that proxy. `.corp` or `*.corp` is a whole domain."),
        "package_index": Variable(p.web_address, None, "A Python package index or mirror to ask before the public one, with its login if it has one. No layer holds it."),
        "package_ca_file": Variable(p.text, None, "The CA bundle for Python package downloads. No layer holds it.", path="file"),
    },
    "Secrets": {
        "admin_password": Variable(p.password, None, "For the user `admin`. Like each of these, it is generated when not given."),
        "database_password": Variable(p.password, None, "For the metadata database."),
        "results_password": Variable(p.password, None, "For that result database."),
        "broker_password": Variable(p.password, None, "For the broker."),
        "fernet_key": Variable(p.fernet_key, None, "Encrypts Connections and Variables. Earlier keys are kept for reading."),
        "jwt_secret": Variable(p.key, None, "Signs the tokens of users and tasks."),
        "secret_key": Variable(p.key, None, "Signs the login cookie."),
    },
    "Backups": {
        "backup_recipients": Variable(p.list_of(p.age_recipient, separator=r"[,\n]"), [], "Your own public keys, from `age-keygen` or of SSH. Each backup is encrypted to them."),
        "backup_keep": Variable(p.number(1, 1000), 7, "How many nightly backups the hosts keep, and as many of each other kind."),
        "backup_dir": Variable(p.text, None, "Where `backup.yml` puts its file. By default `backups`, beside the inventory's folder.", path="any"),
        "backup_bucket": Variable(p.bucket, None, "An S3-compatible bucket that gets each nightly backup, as `https://HOST/BUCKET/FOLDER`."),
        "backup_bucket_region": Variable(p.label, "us-east-1", "Its region."),
        "backup_bucket_key_id": Variable(p.password, None, "Its access key. By default the database host's cloud identity."),
        "backup_bucket_secret": Variable(p.password, None, "That key's secret."),
        "archive_to_bucket": Variable(p.boolean, False, "Keep the archive for [point-in-time recovery](backups.md#point-in-time-recovery) in that bucket, in place of a host in the group `airflow_archive`."),
    },
    "One run": {
        "force": Variable(_guards, [], "The guards to pass: `older_commit`, `rolled_back`, `database` to take over one that has runs, `objects` to take over what people made, `lost_host` to forget a control host. `true` is all."),
        "skip_checks": Variable(p.boolean, False, "For an emergency: go on despite the gate, and run no proof."),
        "release_wait": Variable(_seconds, 600, "Seconds that a release waits for tasks that it would kill, and an upgrade for all tasks."),
        "proof_timeout": Variable(_seconds, 300, "Seconds that the proof run may take."),
        "restore_from": Variable(p.text, None, "For `restore.yml`: a file, or the name of a backup on the hosts. By default the newest there."),
        "restore_to": Variable(archive.moment, None, "For `restore.yml`: the time to take the database from the archive at, with its zone, such as `2027-01-02T10:15:00Z`. Or `latest`."),
        "backup_identity": Variable(p.text, None, "For `restore.yml`: the file with your private key, when the hosts have lost their own."),
        "restore_overwrite": Variable(p.boolean, False, "For `restore.yml`: replace a live database, or fill that of `airflow_database_url`."),
        "uninstall_data": Variable(p.boolean, False, "For `uninstall.yml`: also delete the database, logs, backups, secrets and namespaces."),
        "reboot": Variable(p.boolean, False, "For `restart.yml`: reboot each host, and do not only restart its services."),
        "plan_file": Variable(p.text, None, "Where `plan.yml` also writes the plan, as JSON without secrets."),
    },
    "Before production": {
        "tests_dir": Variable(p.text, None, "The team's pytest folder, for `gate.yml`. By default `tests` beside the DAG folder, if it is there.", path="any"),
        "dev_state": Variable(p.one_of("started", "stopped", "absent"), "started", "For `dev.yml`. `stopped` keeps the history, and `absent` deletes it."),
        "dev_port": Variable(p.number(1, 65535), 8080, "The port of `dev.yml`, on 127.0.0.1."),
        "dev_env": Variable(p.environment, {}, "Environment for `dev.yml` alone."),
        "dev_connections": Variable(objects.connections, {}, "Connections for `dev.yml` alone."),
        "dev_variables": Variable(objects.variables, {}, "Variables for `dev.yml` alone."),
        "dev_secrets": Variable(p.boolean, False, "Give `dev.yml` production's Connections, Variables, environment and options too."),
    },
}  # fmt: skip

VARIABLES = {f"airflow_{name}": variable for section in SECTIONS.values() for name, variable in section.items()}
GROUPS: tuple[str, ...] = (
    "airflow_control",
    "airflow_database",
    "airflow_broker",
    "airflow_workers",
    "airflow_kubernetes_nodes",
)
GROUPS += ("airflow_archive",)

# Airflow's own words for things that have another name here.
SYNONYMS = {
    "airflow_dags_folder": "airflow_dags_dir",
    "airflow_plugins_folder": "airflow_plugins_dir",
    "airflow_base_url": "airflow_url",
}
# Near misses that inventories commonly use for something of their own.
COMMON = {"airflow_user", "airflow_role", "airflow_pool", "airflow_connection"}


@cache
def near_miss(name: str, known: tuple[str, ...] = tuple(VARIABLES)) -> str | None:
    """The known name that this one is a slip of the keys away from."""
    if name in known or name in COMMON:
        return None
    typed = name.lower()
    distances = {candidate: _distance(typed, candidate) for candidate in known if abs(len(candidate) - len(name)) < 4}
    for candidate in sorted(distances, key=distances.__getitem__):
        # In a name as short as airflow_env, another letter makes another word.
        allowed = 1 if len(candidate) < 13 else 2 if len(candidate) < 22 else 3
        if distances[candidate] <= allowed or sorted(typed) == sorted(candidate):
            return candidate
    return SYNONYMS.get(name) if SYNONYMS.get(name) in known else None


def _distance(one: str, other: str) -> int:
    """How many characters must be added or removed."""
    shared = sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
    return len(one) + len(other) - 2 * shared
