"""The team's own PostgreSQL, brokers, bucket, certificate and load balancer."""

from cryptography.fernet import Fernet

from tests.support import hosts
from tests.support.airflow import Airflow
from tests.support.theirs import ADDRESS, BUCKET_SECRET, PASSWORD

URL = f"https://{ADDRESS}/team/airflow"


def start(theirs):
    for service in (theirs.postgresql, theirs.redis, theirs.bucket, theirs.load_balancer):
        service()


def put_in_inventory(team, theirs):
    files = {"ca.crt": theirs.ca, "server.crt": theirs.server["certificate"], "server.key": theirs.server["key"]}
    for name, text in files.items():
        (team.folder / name).write_text(text, newline="\r\n")
    for group in ("airflow_database", "airflow_broker"):
        team.group(group, {})
    team.set(
        airflow_url=URL,
        airflow_certificate_file="../server.crt",
        airflow_certificate_key_file="../server.key",
        airflow_services_ca_file="../ca.crt",
        airflow_database_url=f"postgresql://meta@{ADDRESS}/meta",
        airflow_results_url=f"postgresql://results@{ADDRESS}/results",
        airflow_broker_url=f"rediss://airflow@{ADDRESS}:6380/3",
        airflow_fernet_key=Fernet.generate_key().decode(),
        airflow_log_bucket=f"https://{ADDRESS}:8333/airflow/task logs",
        **{f"airflow_{name}_password": PASSWORD for name in ("database", "results", "broker")},
        **{f"airflow_log_{login}_key_id": login for login in ("writer", "reader")},
        **{f"airflow_log_{login}_secret": BUCKET_SECRET for login in ("writer", "reader")},
    )


def log_in(team):
    return Airflow(URL, hosts.kept("secrets")["passwords"]["admin"], team.folder / "ca.crt")
