"""Airflow's Git bundle, set up from airflow_git_dags. It verifies its server, and a task waits for an absent one."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from airflow.providers.git.bundles.git import GitDagBundle
from airflow.providers.git.hooks.git import GitHook
from git import Git
from git.exc import GitCommandError
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from ..contract import settings, timeouts

# The DAG processor does nothing else while Git waits.
SSH_CONFIG = "ConnectTimeout 15\nServerAliveInterval 10\n"
HTTP_LIMITS = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "60", "GIT_TERMINAL_PROMPT": "0"}
UNREACHABLE = (RuntimeError, GitCommandError)
ANSWER_SECONDS = 15
REST_FACTOR = 4

# For each repository that has failed, until when it is not asked again, and why.
resting: dict[str, tuple[float, GitCommandError]] = {}


def _ask(url: str, environment: dict[str, str]) -> None:
    """Git has no time limit for connecting over HTTP, and its helpers outlive it."""
    words = ["git", "ls-remote", "--", url, "HEAD"]
    with tempfile.TemporaryFile() as said:
        git = subprocess.Popen(
            words, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=said, process_group=0
        )
        try:
            git.wait(ANSWER_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(git.pid, signal.SIGKILL)
            raise GitCommandError(words, git.wait(), f"No answer in {ANSWER_SECONDS} s.") from None
        if git.returncode:
            said.seek(0)
            raise GitCommandError(words, git.returncode, said.read())


class Bundle(GitDagBundle):
    # For an absent server, when a commit is needed. The DAG processor has other work.
    waits = True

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
        """Only a task or a callback names a version."""
        patience = stop_after_delay(settings.patience().longest_outage if self.version and self.waits else 0)
        tries = Retrying(
            stop=patience,
            wait=wait_fixed(timeouts.SHORTEST_WAIT),
            retry=retry_if_exception_type(UNREACHABLE),
            reraise=True,
        )
        with self._way_to_the_server():
            for attempt in tries:
                with attempt:
                    # A pod has no clone to lose, and nothing else to do.
                    if not self.version or (self.bare_repo_path.exists() and not self._has_checked_out()):
                        self._check_the_server()
                    super().initialize()

    def refresh(self) -> None:
        if not self.bare_repo_path.exists():
            self.is_initialized = False
            self.initialize()
            return
        with self._way_to_the_server():
            # Otherwise this is the last step of initialize.
            if self.is_initialized:
                self._check_the_server()
            super().refresh()

    def _has_checked_out(self) -> bool:
        """Takes the version from this host's clone, if it is there. Airflow would fetch first."""
        with self.lock(), suppress(GitCommandError), tempfile.TemporaryDirectory(dir=self.base_dir) as folder:
            if not self.repo_path.exists():
                draft = Path(folder, "draft")
                Git(folder).clone("--no-checkout", self.bare_repo_path, draft)
                Git(draft).reset("--hard", self.version, "--")
                shutil.rmtree(draft / ".git")
                self.versions_dir.mkdir(parents=True, exist_ok=True)
                draft.rename(self.repo_path)
        return bool(self.repo_path.exists())

    def _check_the_server(self) -> None:
        """Airflow deletes its clone when a fetch fails, and tries again every few seconds however long that takes."""
        began = time.monotonic()
        if self.name in resting and began < resting[self.name][0]:
            raise resting[self.name][1].with_traceback(None)
        try:
            with self.hook.configure_hook_env() if self.hook else nullcontext():
                _ask(str(self.repo_url), dict(os.environ) | (self.hook.env if self.hook else {}))
        except GitCommandError as error:
            now = time.monotonic()
            resting[self.name] = now + REST_FACTOR * (now - began), error
            raise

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
