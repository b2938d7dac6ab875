"""What needs a host: Docker, a mounted folder, a worker set beside hosts, SSH and mail."""

from airflow.providers.docker.operators.docker import DockerOperator
from airflow.providers.ssh.operators.ssh import SSHOperator
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.sensors.filesystem import FileSensor
from airflow.sdk import DAG

with DAG("docker", schedule=None, is_paused_upon_creation=False):
    DockerOperator(
        task_id="container",
        queue="gpu",
        image="localhost/task:1",
        command=["echo", "from a container"],
        network_mode="none",
        mount_tmp_dir=False,
        auto_remove="force",
    )

with DAG("files", schedule=None, is_paused_upon_creation=False, default_args={"queue": "gpu"}):
    for folder in ("everywhere", "on_worker"):
        FileSensor(task_id=folder, filepath=f"/mnt/{folder}/ready", deferrable=True, poke_interval=1)

with DAG("in_a_set", schedule=None, is_paused_upon_creation=False):
    BashOperator(task_id="look", queue="batch", bash_command='python -c "import cowsay" && echo "$HOSTNAME $KIND"')

with DAG("over_ssh", schedule=None, is_paused_upon_creation=False):
    SSHOperator(task_id="hostname", ssh_conn_id="server", command="hostname")

with DAG("mails", schedule=None, is_paused_upon_creation=False):
    BashOperator(task_id="fails", bash_command="false", email=["oncall@example.com"], email_on_failure=True)
