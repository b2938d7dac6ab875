"""More of what a team already runs on its own host: a directory, a Git server, a vault and Prometheus."""

import json
import re
from contextlib import contextmanager

import requests

from lab import programs
from lab.machine import CHECKOUT
from tests.support.theirs import ADDRESS, PASSWORD
from tests.support.waiting import eventually


class Directory:
    """OpenLDAP. `engineer` is in the group `data`, and `visitor` in none."""

    BASE = "dc=example,dc=com"

    def __init__(self, theirs):
        self._theirs = theirs
        theirs.install("slapd", "ldap-utils")
        theirs.write(
            "/srv/slapd.conf",
            "".join(f"include /etc/ldap/schema/{name}.schema\n" for name in ("core", "cosine", "inetorgperson"))
            + "modulepath /usr/lib/ldap\nmoduleload back_mdb\nmoduleload memberof\n"
            "TLSCertificateFile /srv/server.pem\nTLSCertificateKeyFile /srv/server.pem\nsecurity tls=1\n"
            f'database mdb\ndirectory /srv/ldap\nsuffix {self.BASE}\nrootdn cn=root,{self.BASE}\nrootpw "{PASSWORD}"\n'
            "overlay memberof\n",
        )
        theirs.host.check_output(
            "mkdir /srv/ldap && systemctl stop slapd && systemd-run slapd -d0 -f /srv/slapd.conf -h ldap:///"
        )
        theirs.listens(389)
        people = [
            f"dn: uid={name},{self.BASE}\nobjectClass: inetOrgPerson\ncn: {name}\nsn: {name}\ngivenName: {name}\n"
            f"mail: {name}@example.com\nuserPassword: {name}-password\n"
            for name in ("engineer", "visitor")
        ]
        top = f"dn: {self.BASE}\nobjectClass: dcObject\nobjectClass: organization\no: example\n"
        group = f"dn: cn=data,{self.BASE}\nobjectClass: groupOfNames\nmember: uid=engineer,{self.BASE}\n"
        self._change("ldapadd", "\n".join([top, *people, group]))
        self.settings = {
            "AUTH_TYPE": "ldap",
            "AUTH_LDAP_SERVER": f"ldap://{ADDRESS}",
            "AUTH_LDAP_SEARCH": self.BASE,
            "AUTH_LDAP_BIND_USER": f"cn=root,{self.BASE}",
            "AUTH_LDAP_BIND_PASSWORD": PASSWORD,
            "AUTH_ROLES_MAPPING": {f"cn=data,{self.BASE}": ["Op"]},
        }

    def _change(self, program, ldif):
        self._theirs.write("/srv/change.ldif", ldif)
        login = f"-ZZ -x -H ldap://{ADDRESS} -D cn=root,{self.BASE} -w %s"
        self._theirs.host.check_output(f"LDAPTLS_CACERT=/srv/ca.crt {program} {login} -f /srv/change.ldif", PASSWORD)

    def end_the_group(self):
        self._change("ldapmodify", f"dn: cn=data,{self.BASE}\nchangetype: delete\n")


class GitServer:
    """Private repositories, over SSH with a key and over HTTPS with a password."""

    def __init__(self, theirs):
        self._theirs, run_there = theirs, theirs.host.check_output
        theirs.install("git", "nginx", "fcgiwrap", "apache2-utils")
        run_there(
            "useradd --create-home --home-dir=/srv/git --password='*' git && ssh-keygen -qt ed25519 -N '' -f /srv/key "
            "&& install -D /srv/key.pub /srv/git/.ssh/authorized_keys && htpasswd -cb /srv/git.htpasswd reader %s",
            PASSWORD,
        )
        theirs.write("/etc/gitconfig", "[safe]\ndirectory = *\n[user]\nname = test\nemail = test@localhost\n")
        theirs.write(
            "/etc/nginx/conf.d/git.conf",
            "server { listen 8444 ssl; ssl_certificate /srv/server.pem; ssl_certificate_key /srv/server.pem; "
            "auth_basic git; auth_basic_user_file /srv/git.htpasswd; location / { include fastcgi_params; "
            "fastcgi_param SCRIPT_FILENAME /usr/lib/git-core/git-http-backend; fastcgi_param GIT_HTTP_EXPORT_ALL 1; "
            "fastcgi_param GIT_PROJECT_ROOT /srv/git; fastcgi_param PATH_INFO $uri; "
            "fastcgi_pass unix:/run/fcgiwrap.socket; } }",
        )
        run_there("chmod 755 /srv/git && systemctl start fcgiwrap.socket && systemctl restart nginx")
        self.key = theirs.host.file("/srv/key").content_string
        pasted = self.key.strip().replace("\n", "\r\n")
        self.connections = {
            "git_key": {"conn_type": "git", "extra": {"private_key": pasted}},
            "git_password": {"conn_type": "git", "login": "reader", "password": PASSWORD},
        }

    def over_ssh(self, name):
        known = self._theirs.host.check_output(f"ssh-keyscan {ADDRESS}")
        return {"url": f"git@{ADDRESS}:{name}", "connection": "git_key", "known_hosts": known, "refresh_interval": 5}

    def over_https(self, name):
        url = f"https://{ADDRESS}:8444/{name}/.git"
        return {"url": url, "connection": "git_password", "ca": self._theirs.ca, "refresh_interval": 5}

    def push(self, name, path, text):
        """Returns the commit."""
        folder = f"/srv/git/{name}"
        self._theirs.host.check_output(f"git init --initial-branch=main {folder}")
        self._theirs.write(f"{folder}/{path}", text)
        return self._theirs.host.check_output(f"cd {folder} && git add . && git commit -qm change && git rev-parse @")


class Vault:
    TOKEN = "control-side-token-5c1e07"

    def __init__(self, theirs):
        self._theirs, self._url = theirs, f"http://{ADDRESS}:8200"
        ((program, emulator),) = programs.fetch({"vault": "2.0.1"}).items()
        theirs.bring(program, "/srv/vault", emulator)
        theirs.host.check_output(
            f"systemd-run --unit=vault --setenv=HOME=/root {emulator} /srv/vault server -dev "
            f"-dev-listen-address={ADDRESS}:8200 -dev-root-token-id={self.TOKEN}"
        )
        eventually(lambda: "Root Token" in theirs.host.check_output("journalctl --unit=vault"), "the vault")
        self.config = {
            "backend": "airflow.providers.hashicorp.secrets.vault.VaultBackend",
            "backend_kwargs": {"url": self._url, "token": self.TOKEN, "mount_point": "secret", "config_path": None},
        }

    def put(self, path, **data):
        self._send(f"secret/data/{path}", data=data)

    def _send(self, path, **body):
        login = {"X-Vault-Token": self.TOKEN}
        requests.put(f"{self._url}/v1/{path}", json=body, headers=login, timeout=60).raise_for_status()

    @contextmanager
    def sealed(self):
        key = re.search(r"Unseal Key: (\S+)", self._theirs.host.check_output("journalctl --unit=vault"))[1]
        self._send("sys/seal")
        try:
            yield
        finally:
            self._send("sys/unseal", key=key)


class Prometheus:
    def __init__(self, theirs, target, token, ca):
        theirs.install("prometheus")
        theirs.write("/srv/alerts.yaml", (CHECKOUT / "charts/airflow-hybrid/alerts.yaml").read_text())
        job = {"job_name": "airflow", "scheme": "https", "static_configs": [{"targets": [target]}]}
        job |= {"authorization": {"credentials": token}, "tls_config": {"ca": ca}}
        often = {"scrape_interval": "5s", "evaluation_interval": "5s"}
        config = {"global": often, "rule_files": ["/srv/alerts.yaml"], "scrape_configs": [job]}
        theirs.write("/etc/prometheus/prometheus.yml", json.dumps(config))
        theirs.host.check_output("systemctl restart prometheus")
        eventually(lambda: "Server is ready" in theirs.host.check_output("journalctl -Iu prometheus"), "Prometheus")

    def ask(self, query, label="job"):
        """Each value, by this label."""
        answer = requests.get(f"http://{ADDRESS}:9090/api/v1/query", {"query": query}, timeout=30)
        answer.raise_for_status()
        return {it["metric"].get(label): float(it["value"][1]) for it in answer.json()["data"]["result"]}

    def shows(self, query, label, wanted):
        eventually(lambda: self.ask(query, label) == wanted, f"{query} to be {wanted}", 180)
