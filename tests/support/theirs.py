"""A host with the services that a team already runs, under a CA of its own."""

import json
import shlex
from datetime import UTC, datetime

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import certificates
from lab import programs
from tests.support import hosts
from tests.support.bare import Bare
from tests.support.waiting import eventually

NAME, ADDRESS = "theirs", "172.29.77.30"
PASSWORD = "their p@ss/w:rd$HOME%41"
BUCKET_SECRET = "their-bucket-secret"


class Theirs(Bare):
    def __init__(self):
        super().__init__(NAME, ADDRESS)
        ca = certificates.issue("theirs", now := datetime.now(UTC))
        self.server = server = certificates.issue("server", now, [ADDRESS], ca)
        self.ca = ca["certificate"]
        self.write("/srv/ca.crt", self.ca)
        self.write("/srv/server.pem", server["key"] + server["certificate"])

    def listens(self, port):
        eventually(lambda: hosts.listens(ADDRESS, port), f"the port {port}")

    def postgresql(self):
        """The roles `meta` and `results`, neither a superuser, each own a database of their name."""
        self.install("postgresql")
        self.host.check_output("install --owner=postgres --mode=600 /srv/server.pem /srv/postgresql.pem")
        conf = "listen_addresses = '*'\nssl_cert_file = '/srv/postgresql.pem'\nssl_key_file = '/srv/postgresql.pem'\n"
        self.write("/etc/postgresql/17/main/conf.d/theirs.conf", conf)
        self.write(
            "/etc/postgresql/17/main/pg_hba.conf", "local all all peer\nhostssl sameuser all all scram-sha-256\n"
        )
        self.host.check_output("systemctl restart postgresql@17-main")
        for role in ("meta", "results"):
            statements = f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'", f"CREATE DATABASE {role} OWNER {role}"
            self.host.check_output("runuser -u postgres -- psql -v ON_ERROR_STOP=1 -c %s -c %s", *statements)

    def mysql(self):
        """The same users and databases, in MySQL 8."""
        folder, emulator = programs.fetch_with_libraries("mysql-server", "8.4.2")
        self.bring(folder, "/srv/mysql", emulator)
        statements = (
            f"CREATE DATABASE {it} CHARACTER SET utf8mb4;\nCREATE USER {it} IDENTIFIED BY '{PASSWORD}é';\n"
            f"GRANT ALL ON {it}.* TO {it};\n"
            for it in ("meta", "results")
        )
        self.write("/srv/users.sql", "".join(["SET NAMES utf8mb4;\n", *statements]))
        server = f"{emulator} /srv/mysql/bin/mysqld --no-defaults --user=root --datadir=/srv/tables"
        self.host.check_output(
            f"{server} --initialize-insecure && systemd-run --unit=mysql {server} --init-file=/srv/users.sql "
            "--mysqlx=0 --ssl-cert=/srv/server.pem --ssl-key=/srv/server.pem --require-secure-transport"
        )
        eventually(lambda: "ready for connections" in self.host.check_output("journalctl --unit=mysql"), "MySQL")

    def redis(self):
        self.install("redis-server")
        files = "tls-cert-file /srv/server.pem\ntls-key-file /srv/server.pem\ntls-auth-clients no\n"
        login = f'user default off\nuser airflow on ">{PASSWORD}" ~* &* +@all\n'
        self.write(
            "/etc/redis/redis.conf", f"port 0\ntls-port 6380\nprotected-mode no\ndir /var/lib/redis\n{files}{login}"
        )
        self.host.check_output("systemctl restart redis-server")
        self.listens(6380)

    def rabbitmq(self):
        """It takes back a task after 10 s, where a consumer asks for no longer."""
        self.install("rabbitmq-server")
        self.write(
            "/etc/rabbitmq/rabbitmq.conf",
            "listeners.tcp = none\nlisteners.ssl.default = 5671\nssl_options.cacertfile = /srv/ca.crt\n"
            "ssl_options.certfile = /srv/server.pem\nssl_options.keyfile = /srv/server.pem\n"
            "ssl_options.verify = verify_none\nconsumer_timeout = 10000\n",
        )
        self.write("/etc/rabbitmq/advanced.config", "[{rabbit, [{channel_tick_interval, 2000}]}].\n")
        self.host.check_output(
            # Debian's rabbitmqctl passes its arguments through a shell.
            f"systemctl restart rabbitmq-server && echo {shlex.quote(PASSWORD)} | rabbitmqctl add_user airflow && "
            "rabbitmqctl add_vhost team/a && rabbitmqctl set_permissions -p team/a airflow '.*' '.*' '.*'"
        )

    def load_balancer(self):
        self.install("nginx")
        self.write(
            "/etc/nginx/conf.d/airflow.conf",
            "server { listen 443 ssl; ssl_certificate /srv/server.pem; ssl_certificate_key /srv/server.pem; "
            f"location /team/airflow/ {{ proxy_pass https://{hosts.CONTROL_ADDRESS}; "
            "proxy_set_header Host $http_host; } }",
        )
        self.host.check_output("systemctl restart nginx")

    def registry(self, password):
        """At port 5443, for the user `token`. Call it again to end that password."""
        if not self.host.exists("docker-registry"):
            self.install("docker-registry", "apache2-utils")
        config = {
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": "/var/lib/docker-registry"}},
            "http": {"addr": ":5443", "tls": {"certificate": "/srv/server.pem", "key": "/srv/server.pem"}},
            "auth": {"htpasswd": {"realm": "theirs", "path": "/srv/htpasswd"}},
        }
        self.write("/etc/docker/registry/config.yml", json.dumps(config))
        self.host.check_output("htpasswd -cbB /srv/htpasswd token %s && systemctl restart docker-registry", password)
        self.listens(5443)

    def bucket(self):
        """The bucket `airflow`, at port 8333. The key `writer` can only write."""
        ((program, emulator),) = programs.fetch({"seaweedfs": "4.09"}).items()
        self.bring(program, "/srv/weed", emulator)
        rights = {"writer": ["Write"], "reader": ["Read", "List"], "admin": ["Admin", "Read", "Write", "List"]}
        identities = [
            {"name": name, "credentials": [{"accessKey": name, "secretKey": BUCKET_SECRET}], "actions": actions}
            for name, actions in rights.items()
        ]
        self.write("/srv/s3.json", json.dumps({"identities": identities}))
        self.host.check_output(
            f"mkdir /srv/data && systemd-run --unit=weed {emulator} /srv/weed server -dir=/srv/data -ip={ADDRESS} "
            "-master.volumeSizeLimitMB=64 -s3 -s3.config=/srv/s3.json "
            "-s3.cert.file=/srv/server.pem -s3.key.file=/srv/server.pem"
        )
        self.install("python3-boto3")
        self.listens(8333)
        self.s3("create_bucket(Bucket='airflow')")

    def s3(self, call):
        client = (
            f"boto3.client('s3', endpoint_url='https://{ADDRESS}:8333', verify='/srv/ca.crt', region_name='us-east-1', "
            f"aws_access_key_id='admin', aws_secret_access_key='{BUCKET_SECRET}')"
        )
        program = f"import boto3, json; print(json.dumps({client}.{call}, default=str))"
        return json.loads(self.host.check_output("AWS_EC2_METADATA_DISABLED=true python3 -c %s", program))
