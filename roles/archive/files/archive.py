"""The archive of base backups and WAL, which pgBackRest keeps. TIME is in ISO 8601 with a zone, or `latest`.

pgbackrest FILE     PostgreSQL's archive_command, in which pgBackRest demands its own name
tend                set the repository up, and make a base backup if one is due; prints what it did
status              on the leader, prints the health as JSON
check TIME          fail unless the archive covers that time
recover TIME DUMP   write a dump of the database as it was then. The live server is not touched
"""

import fcntl
import json
import os
import pwd
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

Json = dict[str, Any]

FOLDER = Path("/etc/airflow-hybrid-archive")
DATABASE, REPOSITORY = FOLDER / "database.conf", FOLDER / "repository.conf"
HOME = Path("/var/lib/postgresql")
WORK = HOME / "airflow-archive"
DROPPED, SCRATCH = WORK / "dropped", WORK / "scratch"
SEGMENT = 16 << 20
HOUR = 3600
HAS_TABLES = "SELECT to_regclass('dag_run')"


class ArchiveError(Exception):
    pass


class Segment(NamedTuple):
    number: int
    timeline: int
    arrived: float


class Span(NamedTuple):
    """A base backup, and the WAL that follows it without a gap."""

    backup: Json
    last: Segment
    has_gap: bool

    @property
    def start(self) -> float:
        """pgBackRest cuts off the fraction of the second."""
        return float(self.backup["timestamp"]["stop"] + 1)

    @property
    def end(self) -> float:
        return max(self.start, self.last.arrived)


def shown(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, timezone.utc):%Y-%m-%dT%H:%M:%SZ}"


def segment(name: str, arrived: float = 0) -> Segment:
    return Segment(int(name[8:16], 16) << 8 | int(name[16:24], 16), int(name[:8], 16), arrived)


def follow(backup: Json, segments: Iterable[Segment], until: float = float("inf")) -> Span:
    """`segments` come by number, each once. After a failover the numbers go on, in a higher timeline."""
    first = segment(backup["archive"]["start"])
    last = first._replace(number=first.number - 1)
    for it in segments:
        # A lower timeline is what a deposed leader wrote after its fall.
        if it.number <= last.number or it.timeline < last.timeline:
            continue
        if it.number > last.number + 1:
            return Span(backup, last, has_gap=True)
        last = it
        if last.arrived > until:
            break
    return Span(backup, last, has_gap=False)


def covered(spans: Iterable[Span]) -> str:
    joined: list[list[float]] = []
    for span in spans:
        if joined and span.start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], span.end)
        else:
            joined.append([span.start, span.end])
    return ", ".join(f"{shown(start)} to {shown(end)}" for start, end in joined) or "nothing"


def most_queued(size: int, free: int, queued: int) -> int:
    """A tenth of the disk, and no more than half of the room that the rest leaves."""
    return max(SEGMENT, min(size // 10, (free + queued) // 2))


def _run(*words: object, seconds: float | None = None, **options: Any) -> str:
    how: Json = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "errors": "replace"} | options
    try:
        result = subprocess.run(list(map(str, words)), timeout=seconds, check=False, **how)
    except subprocess.TimeoutExpired:
        raise ArchiveError(f"{words[0]} gave no answer in {seconds} s.") from None
    if result.returncode:
        raise ArchiveError(f"{words[0]} failed: {' '.join((result.stderr or result.stdout or '').split())[-600:]}")
    return str(result.stdout or "").strip()


def _pgbackrest(*words: object, conf: Path = DATABASE, seconds: float | None = None) -> str:
    quiet = "--log-level-console=off", "--log-level-stderr=warn"
    return _run("pgbackrest", f"--config={conf}", "--stanza=airflow", *quiet, *words, seconds=seconds)


def _sql(*statements: str, database: str = "postgres", socket: Path | None = None) -> str:
    where = [f"--host={socket}", "--port=5432"] if socket else []
    options = "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"
    return _run("psql", *options, *where, *(f"--command={it}" for it in statements), database, seconds=60)


def _leader() -> tuple[Path, int] | None:
    """The data folder and the system identifier, if this host takes the writes."""
    question = "SELECT current_setting('data_directory'), system_identifier FROM pg_control_system()"
    if DATABASE.exists() and (answer := _sql(f"{question} WHERE NOT pg_is_in_recovery()")):
        return Path(answer.partition("|")[0]), int(answer.partition("|")[2])
    return None


def _queue(data: Path) -> list[float]:
    """Since when each file has been waiting to be archived."""
    times = []
    for file in data.glob("pg_wal/archive_status/*.ready"):
        with suppress(FileNotFoundError):
            times.append(file.stat().st_mtime)
    return times


class Repository:
    """It has a history for each database that was archived, as when a lost host was replaced by an empty one."""

    def __init__(self, conf: Path = DATABASE) -> None:
        self._conf = conf
        (info,) = self._ask("info")
        # The others say that there is no stanza or no backup yet.
        if info["status"]["code"] == 99:
            raise ArchiveError(" ".join(info["repo"][0]["status"]["message"].split())[:600])
        self.histories: dict[int, Json] = {it["id"]: it for it in info["db"]}
        self.present = self.histories[max(self.histories)] if self.histories else None
        self.backups: list[Json] = sorted(info["backup"], key=lambda it: it["timestamp"]["stop"])

    def history(self, backup: Json) -> Json:
        return self.histories[backup["database"]["id"]]

    def _ask(self, *words: str) -> Any:
        return json.loads(_pgbackrest("--output=json", "--io-timeout=10", *words, conf=self._conf, seconds=60))

    def _segments(self, backup: Json) -> Iterator[Segment]:
        top = "archive/airflow/{version}-{id}".format(**self.history(backup))
        folders = [name for name in self._ask("repo-ls", top) if re.fullmatch("[0-9A-F]{16}", name)]
        for part in sorted({name[8:] for name in folders if name[8:] >= backup["archive"]["start"][8:16]}):
            files = (it for name in folders if name[8:] == part for it in self._ask("repo-ls", f"{top}/{name}").items())
            found = sorted(segment(name, it["time"]) for name, it in files if re.match("[0-9A-F]{24}-", name))
            yield from {it.number: it for it in found}.values()

    def span(self, backup: Json, until: float = float("inf")) -> Span:
        return follow(backup, self._segments(backup), until)

    def newest(self) -> Span | None:
        """Of the present history."""
        return self.span(self.backups[-1]) if self.backups and self.history(self.backups[-1]) == self.present else None

    def choose(self, moment: float | None) -> Span:
        if moment is None and self.backups:
            return self.span(self.backups[-1])
        for backup in [it for it in self.backups if it["timestamp"]["stop"] + 1 <= (moment or 0)][-1:]:
            if moment and int(moment) <= (span := self.span(backup, moment)).end:
                return span
        ends = [it["timestamp"]["stop"] + 1 for it in self.backups[1:]] + [float("inf")]
        raise ArchiveError(
            f"The archive covers {covered(map(self.span, self.backups, ends))}, and not "
            f"{shown(moment or time.time())}. The database was not changed. Set airflow_restore_to to a time that it "
            "covers or to latest, or leave it out to restore a backup."
        )


def push(file: str) -> None:
    """Like archive-push-queue-max, but the limit follows the free space, and a drop leaves a mark for the status."""
    data, disk = Path.cwd(), shutil.disk_usage("pg_wal")
    queued = len(_queue(data)) * SEGMENT
    if queued > (limit := most_queued(disk.total, disk.free, queued)):
        print(f"Over {limit >> 20} MiB of WAL wait for the archive, so {file} is dropped.", file=sys.stderr)
        with suppress(OSError):
            DROPPED.touch()
        return
    _pgbackrest(f"--pg1-path={data}", "archive-push", file, seconds=60)


def _was_dropped(since: float) -> bool:
    return DROPPED.exists() and DROPPED.stat().st_mtime > since


def _has_tables() -> bool:
    return bool(_sql("SELECT 1 FROM pg_database WHERE datname = 'airflow'") and _sql(HAS_TABLES, database="airflow"))


def tend() -> None:
    leader = None
    # An archive host whose own PostgreSQL is down still backs up the leader's.
    with suppress(ArchiveError):
        leader = _leader()
    if leader:
        data, system = leader
        if not (present := Repository().present):
            _pgbackrest(f"--pg1-path={data}", "stanza-create")
            print("Set the repository up.")
        elif present["system-id"] != system:
            # An empty host that awaits its restore must not become the latest state.
            if not _has_tables():
                return
            _pgbackrest(f"--pg1-path={data}", "stanza-upgrade")
            print("Began a history for this database.")
        if _was_dropped(0) and (newest := Repository().newest()) and not _was_dropped(newest.start):
            DROPPED.unlink()
    if REPOSITORY.exists():
        _back_up(REPOSITORY)
    elif leader and not (FOLDER / "server.conf").exists():
        _back_up(DATABASE)


def _back_up(conf: Path) -> None:
    repository = Repository(conf)
    newest = repository.newest()
    if not repository.present or (newest and not newest.has_gap and time.time() - newest.start < 24 * HOUR):
        return
    hosts = re.findall(r"^(pg\d+)-host=", conf.read_text(), re.MULTILINE) or ["pg1"]
    paths = [f"--{host}-path={HOME}/{repository.present['version']}/main" for host in hosts]
    # Each process tries a database host that is away for this long.
    patience = ["--io-timeout=15"] * (conf == REPOSITORY)
    _pgbackrest(*paths, *patience, "--type=full", "--start-fast", "--process-max=2", "backup", conf=conf)
    print("Made a base backup.")


def _health(data: Path, system: int) -> tuple[str, str]:
    gap = "missing WAL that was dropped or lost"
    try:
        newest = (repository := Repository()).newest()
    except ArchiveError as error:
        return f"out of reach{f', and {gap}' * _was_dropped(0)}: {str(error).rstrip('.')}", ""
    if not newest or repository.history(newest.backup)["system-id"] != system:
        return "without a base backup of this database. Run site.yml", ""
    covers = f"base {shown(newest.start)}, WAL to {shown(newest.end)}"
    if newest.has_gap or _was_dropped(newest.start):
        return f"{gap}. A base backup mends that within ten minutes", covers
    if (waited := time.time() - min(_queue(data), default=time.time())) > 60:
        return f"behind by {waited:.0f} s. PostgreSQL's log says why", covers
    if time.time() - newest.start > 26 * HOUR:
        return "overdue for a base backup. The journal of airflow-archive says why", covers
    return "healthy", covers


def status() -> None:
    leader = _leader()
    print(json.dumps(leader and dict(zip(("health", "covers"), _health(*leader), strict=True))))


def _choose(when: str) -> tuple[Repository, Span]:
    repository = Repository()
    # A live server first sends what it has, up to a commit after the time. One that is broken must not stop a restore.
    with suppress(ArchiveError):
        if (leader := _leader()) and repository.present and repository.present["system-id"] == leader[1]:
            _sql("SET synchronous_commit = local", "SELECT pg_current_xact_id()")
            _pgbackrest(f"--pg1-path={leader[0]}", "check", seconds=90)
    return repository, repository.choose(None if when == "latest" else datetime.fromisoformat(when).timestamp())


def check(when: str) -> None:
    _choose(when)


def _clear(programs: Path) -> None:
    """Also after a run that was killed."""
    with suppress(ArchiveError):
        _run(programs / "pg_ctl", "stop", "--mode=immediate", f"--pgdata={SCRATCH}/data")
    if SCRATCH.exists():
        shutil.rmtree(SCRATCH)


def _replay(programs: Path, target: str) -> bool:
    """Leaves the scratch server running, or returns False if the WAL has no commit after the target."""
    settings = {
        "listen_addresses": "",
        "port": 5432,
        "unix_socket_directories": SCRATCH,
        "ssl": "off",
        "archive_mode": "off",
        "hot_standby": "off",
        "synchronous_standby_names": "",
        "fsync": "off",
        "autovacuum": "off",
        "logging_collector": "off",
        "lc_messages": "C",
        "shared_buffers": "64MB",
        "recovery_target_time": target,
        "recovery_target_action": "promote",
    }
    with (SCRATCH / "log").open("w") as log:
        words = [programs / "postgres", "-D", SCRATCH / "data", *(f"--{name}={it}" for name, it in settings.items())]
        server = subprocess.Popen(list(map(str, words)), stdout=log, stderr=log)
    while server.poll() is None:
        with suppress(ArchiveError):
            if _sql("SELECT pg_is_in_recovery()", socket=SCRATCH) == "f":
                return True
        with suppress(subprocess.TimeoutExpired):
            server.wait(0.5)
    if "recovery ended before configured recovery target" in (said := (SCRATCH / "log").read_text(errors="replace")):
        return False
    raise ArchiveError(f"PostgreSQL could not replay the archive. The database was not changed.\n{said[-2000:]}")


def recover(when: str, dump: BinaryIO) -> None:
    repository, span = _choose(when)
    version = repository.history(span.backup)["version"]
    if not (programs := Path(f"/usr/lib/postgresql/{version}/bin")).joinpath("postgres").exists():
        raise ArchiveError(f"That time was archived by PostgreSQL {version}. Install it here, or restore a backup.")
    _clear(programs)
    # The scratch copy and the dump, with room for WAL.
    if (free := shutil.disk_usage(WORK).free) < (needed := 2 * span.backup["info"]["size"] + 16 * SEGMENT):
        raise ArchiveError(f"{HOME} has {free >> 20} MiB free, and the restore needs {needed >> 20} MiB. Make room.")
    try:
        SCRATCH.mkdir(mode=0o700)
        _pgbackrest(f"--pg1-path={SCRATCH}/data", f"--set={span.backup['label']}", "--process-max=2", "restore")
        (SCRATCH / "data/postgresql.conf").write_text("")
        (SCRATCH / "data/pg_ident.conf").write_text("")
        (SCRATCH / "data/pg_hba.conf").write_text("local all postgres peer\n")
        if when == "latest" or not _replay(programs, when.replace("T", " ")):
            _replay_all(programs, when, span)
        if not _sql(HAS_TABLES, database="airflow", socket=SCRATCH):
            raise ArchiveError("The database had no tables at that time. Set airflow_restore_to to another.")
        _run(programs / "pg_dump", "--format=custom", f"--host={SCRATCH}", "--port=5432", "airflow", stdout=dump)
        last = _sql("SELECT extract(epoch FROM pg_last_xact_replay_timestamp())", socket=SCRATCH)
        print(f"The last commit that is restored is of {shown(float(last or span.start))}.")
    except ArchiveError:
        dump.truncate(0)
        raise
    finally:
        _clear(programs)


def _replay_all(programs: Path, when: str, span: Span) -> None:
    """PostgreSQL takes a repository that fails for the end of the WAL, so the end is held against the listing."""
    _replay(programs, "")
    limit = "infinity" if when == "latest" else datetime.fromisoformat(when).isoformat()
    reached = f"pg_last_wal_replay_lsn() - '0/0' > {span.last.number * SEGMENT}"
    if _sql(f"SELECT {reached} AND (pg_last_xact_replay_timestamp() > '{limit}') IS NOT true", socket=SCRATCH) != "t":
        raise ArchiveError("The archive could not be read to its end. The database was not changed. Try again.")


def main() -> None:
    command, *arguments = sys.argv[1:]
    if command == "pgbackrest":
        push(*arguments)
        return
    os.umask(0o077)
    dump = [open(arguments.pop(), "wb")] if command == "recover" else []  # noqa: SIM115
    user = pwd.getpwnam("postgres")
    os.initgroups(user.pw_name, user.pw_gid)
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)
    os.environ["HOME"] = user.pw_dir
    os.chdir(WORK)
    if command in {"tend", "recover"}:
        fcntl.flock(os.open(WORK, os.O_RDONLY), fcntl.LOCK_EX)
    commands: dict[str, Any] = {"tend": tend, "status": status, "check": check, "recover": recover}
    commands[command](*arguments, *dump)


if __name__ == "__main__":
    try:
        main()
    except ArchiveError as error:
        sys.exit(str(error))
