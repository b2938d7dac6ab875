"""Airflow's Git bundle, set up from airflow_git_dags. It verifies its server, and a task waits for an absent one."""

import os
import shutil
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

from ...contract import settings, timeouts
from ...contract.settings import Json
from ..versions import copies
from .gated import Gated, Offer
from .silent_servers import asking

# The DAG processor does nothing else while Git waits.
SSH_CONFIG = "ConnectTimeout 15\nServerAliveInterval 10\n"
HTTP_LIMITS = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "60", "GIT_TERMINAL_PROMPT": "0"}
UNREACHABLE = (RuntimeError, GitCommandError)
# What a refused commit lacked may be there by then: a pool, or a worker for its queue.
RETRY_AFTER = 120


class Bundle(Gated, GitDagBundle):
    waits_for_tasks = False
    _said: str | None = None
    _refused: tuple[str, float] = "", 0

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
        self.link, self._tip = self.base_dir / "live", ""

    @property
    def path(self) -> Path:
        return self.link / (self.subdir or "") if self.in_processor and not self.version else super().path

    def get_current_version(self) -> Any:
        return self.live_version() if self.in_processor and not self.version else super().get_current_version()

    def offer(self) -> Offer | None:
        if self._tip == self.live:
            if self._refused[0]:
                self.settle(Offer(self._tip, self.link, {}, force=False), {"problems": []})
            return None
        if self._tip == self._refused[0] and time.monotonic() < self._refused[1]:
            return None
        from ..versions.store import scan

        tree = self._check_out(self._tip, self.base_dir / "gated" / self._tip)
        return Offer(self._tip, tree, scan(tree), force=not self.live)

    def settle(self, offer: Offer, answer: Json) -> None:
        from ..gate import refusals

        self._refused = offer.version if answer["problems"] else "", time.monotonic() + RETRY_AFTER
        refusals.show(self.name, f"commit {offer.version[:12]}", answer["problems"])
        for tree in (self.base_dir / "gated").iterdir():
            if tree.name != self.live:
                shutil.rmtree(tree)

    def _resume(self) -> None:
        """At the last commit that passed the gate, unless the repository no longer has it."""
        from airflow.models.dagbundle import DagBundleModel
        from airflow.utils.session import create_session

        with create_session() as session:
            last = session.get_one(DagBundleModel, self.name).version
        if last:
            with suppress(GitCommandError):
                copies.point(self.link, self._check_out(last, self.base_dir / "gated" / last))
                self.live = last
                return
        copies.point(self.link, self._check_out(self._tip, self.base_dir / "gated" / self._tip))

    def initialize(self) -> None:
        """Only a task or a callback names a version. The DAG processor has other work than to wait for a server."""
        waits = self.version and not self.in_processor
        patience = stop_after_delay(settings.patience().longest_outage if waits else 0)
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
                if (said := self._check_the_server()) == self._said:
                    return
                with asking(self.name):
                    super().refresh()
                self._said = said
            else:
                super().refresh()
        self._tip = Git(self.repo_path).rev_parse("HEAD")
        if self.in_processor and not self.link.exists():
            self._resume()

    def _has_checked_out(self) -> bool:
        """Takes the version from this host's clone, if it is there. Airflow would fetch first."""
        with suppress(GitCommandError):
            self._check_out(str(self.version), self.repo_path)
        return bool(self.repo_path.exists())

    def _check_out(self, commit: str, tree: Path) -> Path:
        with self.lock(), tempfile.TemporaryDirectory(dir=self.base_dir) as folder:
            if not tree.exists():
                draft = Path(folder, "draft")
                Git(folder).clone("--no-checkout", self.bare_repo_path, draft)
                Git(draft).reset("--hard", commit, "--")
                shutil.rmtree(draft / ".git")
                tree.parent.mkdir(parents=True, exist_ok=True)
                draft.rename(tree)
        return tree

    def _check_the_server(self) -> str:
        """Returns what it says of the ref. Airflow deletes its clone when a first fetch fails."""
        with asking(self.name), self.hook.configure_hook_env() if self.hook else nullcontext():
            environment = self.hook.env if self.hook else {}
            return str(Git(tempfile.gettempdir()).ls_remote("--", self.repo_url, self.tracking_ref, env=environment))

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
