"""Airflow's Git bundle, set up from airflow_git_dags. It verifies its server, and a task waits for an absent one."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from airflow.providers.git.bundles.git import GitDagBundle
from airflow.providers.git.hooks.git import GitHook
from git.exc import GitCommandError
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from . import settings, timeouts

# The DAG processor does nothing else while Git waits.
SSH_CONFIG = "ConnectTimeout 15\nServerAliveInterval 10\n"
HTTP_LIMITS = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "60", "GIT_TERMINAL_PROMPT": "0"}
UNREACHABLE = (RuntimeError, GitCommandError)


class Bundle(GitDagBundle):
    def __init__(self, *, name: str, **options: Any) -> None:
        self._given = given = settings.ours("git_dags")[name]
        super().__init__(
            name=name,
            repo_url=given["url"],
            tracking_ref=given.get("ref", "main"),
            subdir=given.get("subdir"),
            git_conn_id=given.get("connection"),
            refresh_interval=given.get("refresh_interval", 60),
            **options,
        )

    def initialize(self) -> None:
        """Only a task names a version."""
        patience = stop_after_delay(settings.patience().longest_outage if self.version else 0)
        tries = Retrying(
            stop=patience,
            wait=wait_fixed(timeouts.SHORTEST_WAIT),
            retry=retry_if_exception_type(UNREACHABLE),
            reraise=True,
        )
        with self._way_to_the_server():
            tries(super().initialize)

    def refresh(self) -> None:
        with self._way_to_the_server():
            super().refresh()

    @contextmanager
    def _way_to_the_server(self) -> Iterator[None]:
        """Airflow reads the Connection only once, goes on without a missing one, and trusts any new SSH host."""
        outer, environment = vars(self)["hook"], dict(os.environ)
        with tempfile.TemporaryDirectory() as folder:
            files = {"known_hosts": "", "ca": ""} | self._given | {"ssh_config": SSH_CONFIG}
            for name in ("known_hosts", "ca", "ssh_config"):
                Path(folder, name).write_text(files[name] + "\n")
            self.hook = hook = self._given.get("connection") and GitHook(self._given["connection"], self._given["url"])
            if hook:
                hook.strict_host_key_checking, hook.known_hosts_file = "yes", f"{folder}/known_hosts"
                # OpenSSH refuses a key that has lost its last line break, or has Windows' ones.
                hook.private_key = hook.private_key and "\n".join([*hook.private_key.strip().splitlines(), ""])
                hook.ssh_config_file = hook.ssh_config_file or f"{folder}/ssh_config"
            os.environ.update(HTTP_LIMITS | ({"GIT_SSL_CAINFO": f"{folder}/ca"} if files["ca"] else {}))
            try:
                yield
            finally:
                self.hook = outer
                for name in os.environ.keys() - environment.keys():
                    del os.environ[name]
                os.environ.update(environment)
