"""Point-in-time recovery: what the inventory may say, what each host gets, and which times an archive covers."""

import configparser
import json
from datetime import UTC, datetime

import pytest
from cryptography import x509

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import versions
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory import asked
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory.archive import moment
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan import archive, credentials, topology
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.refusal import PlanError
from ansible_collections.airflow_hybrid.cluster.roles.archive.files import archive as program
from tests.support.hosts import ansible_playbook
from tests.support.planning import NOW

BUCKET = {
    "airflow_archive_to_bucket": True,
    "airflow_backup_bucket": "https://s3.example.com:9000/team/night ly",
    "airflow_backup_recipients": ["age1" + "a" * 58],
    "airflow_backup_bucket_key_id": "key",
    "airflow_backup_bucket_secret": '#a=b "$HOME" %41 {{ c }}',
}
KNOWN = {"system": "debian 13", "ports": [], "archive": None}
GIB = 1 << 30


def parse(keepers=("vault.example.com",), database=("10.0.0.1",), **variables):
    groups = {"airflow_control": ["control"], "airflow_database": database, "airflow_archive": keepers}
    hosts = {host: variables for members in groups.values() for host in members}
    return asked.parse(groups | {"all": list(hosts)}, hosts, "/team")


def secrets(inventory, kept=None, **options):
    kept = credentials.complete(kept, inventory["cluster"], topology.offline(inventory), NOW, **options)
    return archive.complete(kept, inventory, NOW, **options)


def roles(host, inventory, **facts):
    return archive.roles(host, facts, topology.offline(inventory), inventory, secrets(inventory))


def settings(host, inventory, name):
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(roles(host, inventory)["archive"]["files"][name])
    return parser


@pytest.mark.parametrize(
    "typed",
    [
        *("2027-01-02T10:15:00Z", "2027-01-02t10:15z", " 2027-01-02 10:15 UTC ", "2027-1-2 5:15:00.0 -5"),
        *("2027-01-02 11:15:00+01", "2027-01-02T15:45+0530", "20270102T101500Z", "2027-01-03 00:15 UTC+14:00"),
        datetime(2027, 1, 2, 10, 15, tzinfo=UTC),
    ],
    ids=str,
)
def test_a_time_is_read_as_people_and_programs_write_it(typed):
    assert moment(typed) == "2027-01-02T10:15:00+00:00"


def test_a_fraction_of_a_second_and_the_word_latest_are_kept():
    assert (moment("2027-01-02 10:15:00,25Z"), moment("Latest")) == ("2027-01-02T10:15:00.250000+00:00", "latest")


@pytest.mark.parametrize(
    "typed", ["2027-01-02", "2027-01-02T10:15", "2027-01-02 10:15 CST", "2027-02-30T10:15Z", 7, ""]
)
def test_an_unclear_time_is_refused_even_if_it_is_empty(typed):
    with pytest.raises(PlanError, match="airflow_restore_to must be"):
        parse(airflow_restore_to=typed)


def test_a_yaml_timestamp_reaches_the_parser_as_it_was_typed(tmp_path):
    text = "airflow_control: {hosts: {a: }}\nairflow_database: {hosts: {a: }}\nairflow_archive: {hosts: {b: }}\n"
    (file := tmp_path / "hosts.yml").write_text(
        text + "all:\n  vars:\n    airflow_restore_to: 2027-01-02 10:15:00 +1\n"
    )
    ansible_playbook("-i", file, "playbooks/plan.yml").succeeds()
    file.write_text(file.read_text().replace(" +1", ""))
    ansible_playbook("-i", file, "playbooks/plan.yml").fails("a time with its zone", '"2027-01-02 10:15:00"')


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"keepers": ("a", "b")}, "takes one host"),
        (BUCKET, "and not both"),
        ({"keepers": (), "airflow_archive_to_bucket": True}, "Set airflow_backup_bucket"),
        ({"keepers": (), "airflow_restore_to": "latest"}, "needs an archive"),
        ({"database": (), "airflow_database_url": "postgresql://a@b/c"}, "cannot be archived from here"),
        (BUCKET | {"keepers": (), "airflow_backup_bucket": "https://s3/team/a//b"}, "pgBackRest cannot use"),
    ],
)
def test_an_archive_that_cannot_work_is_refused(given, words):
    with pytest.raises(PlanError, match=words):
        parse(**given)


def test_a_cluster_that_asks_for_no_archive_gets_nothing_of_it():
    inventory = parse(keepers=())
    assert "archive" not in secrets(inventory)
    assert not any(roles("10.0.0.1", inventory).values())
    assert archive.postgresql(inventory, KNOWN) == {}
    assert "pgbackrest" not in json.dumps(topology.offline(inventory))


def test_turning_it_off_stops_postgresql_from_archiving_and_keeps_the_passphrase():
    kept, off = secrets(parse()), parse(keepers=())
    assert archive.postgresql(off, {"archive": {"reads": True}}) == {"archive": "archive_mode = off\n"}
    assert roles("10.0.0.1", off, archive={"reads": True}) == {"stops_archive": True}
    assert secrets(off, kept)["archive"] == kept["archive"]


def test_a_rotation_changes_the_certificates_and_not_the_passphrase():
    before = secrets(parse())
    assert secrets(parse(), before) == before
    old, new = before["archive"], secrets(parse(), before, rotate=True)["archive"]
    assert {name for name in old if old[name] != new[name]} == {"certificates"}


def test_the_certificates_are_from_the_archives_own_ca():
    kept = secrets(parse())
    ca = x509.load_pem_x509_certificate(kept["archive"]["ca"]["certificate"].encode())
    assert kept["archive"]["ca"]["key"] != kept["ca"]["key"]
    assert kept["archive"]["certificates"].keys() == {"10.0.0.1", "vault.example.com"}
    for address, pair in kept["archive"]["certificates"].items():
        (issued := x509.load_pem_x509_certificate(pair["certificate"].encode())).verify_directly_issued_by(ca)
        assert issued.subject.rfc4514_string() == f"CN={address}"


def test_the_archive_host_knows_every_database_host_and_they_admit_only_it():
    inventory = parse(airflow_backup_keep=3)
    inventory["groups"]["database"].append("control")
    conf = settings("vault.example.com", inventory, "repository.conf")
    assert [conf["airflow"][f"pg{n}-host"] for n in (1, 2)] == ["10.0.0.1", "control"]
    assert conf["global"]["repo1-retention-full"] == "3"
    assert settings("control", inventory, "server.conf")["global"]["tls-server-auth"] == "vault.example.com=airflow"


def test_a_bucket_gets_the_text_as_typed_and_needs_no_server():
    inventory = parse(keepers=(), **BUCKET)
    conf = settings("10.0.0.1", inventory, "database.conf")["global"]
    assert conf["repo1-s3-key-secret"] == BUCKET["airflow_backup_bucket_secret"]
    assert conf["repo1-path"].startswith("/night ly/archive-")
    assert roles("10.0.0.1", inventory)["archive"]["port"] is None


@pytest.mark.parametrize(
    ("fact", "words"), [({"system": "debian 12"}, "only to its own version"), ({"ports": [8432]}, "8432 is in use")]
)
def test_a_host_that_cannot_talk_to_the_archive_host_is_refused(fact, words):
    facts = {"10.0.0.1": KNOWN | fact, "vault.example.com": KNOWN}
    (problem,) = archive.problems(parse(), facts, secrets(parse()))
    assert words in problem


def test_an_absent_archive_host_stops_no_deploy_and_shows_in_the_status():
    status = {"reads": True, "status": {"health": "out of reach", "covers": ""}}
    facts = {"10.0.0.1": KNOWN | {"archive": status}, "vault.example.com": None}
    assert list(archive.problems(parse(), facts, secrets(parse()))) == []
    assert [health for _, health, _ in archive.health(parse(), facts)] == ["out of reach", "unreachable"]


def test_a_restore_to_a_time_migrates_and_keeps_the_version():
    cluster, schema = parse(airflow_restore_to="latest")["cluster"], "airflow 3.3.2, fab 1.5.0"
    state = {"secrets": secrets(parse()), "record": {"prepared": {"schema": schema}}}
    noted = archive.restored(state, cluster, with_database=True)["record"]["prepared"]["schema"]
    assert noted != schema
    assert (versions.airflow_of(noted), versions.refusal(schema, noted, named=False)) == ("3.3.2", "")
    with pytest.raises(PlanError, match="airflow_restore_overwrite"):
        archive.restored(state, cluster, with_database=False)
    with pytest.raises(PlanError, match="before the archive was set up"):
        archive.restored(state | {"secrets": {}}, cluster, with_database=True)


@pytest.mark.parametrize(
    ("names", "last", "has_gap"),
    [
        ([(1, 0, 0xFD), (1, 0, 0xFE), (1, 0, 0xFF), (1, 1, 0)], 3, False),
        ([(1, 0, 0xFE), (2, 0, 0xFF), (2, 1, 0)], 2, False),
        ([(1, 0, 0xFE), (2, 0, 0xFF), (1, 1, 0)], 1, False),
        ([(1, 0, 0xFE), (1, 0, 0xFF), (1, 1, 1)], 1, True),
    ],
    ids=["next folder", "failover", "deposed leader", "dropped"],
)
def test_a_base_backup_reaches_as_far_as_its_wal_is_whole(names, last, has_gap):
    segments = [program.segment("{:08X}{:08X}{:08X}".format(*name)) for name in names]
    span = program.follow({"archive": {"start": "0000000100000000000000FE"}}, segments)
    assert (span.last, span.has_gap) == (segments[last], has_gap)


def test_a_refusal_names_each_stretch_that_is_covered():
    times = [(59, 130), (119, 180), (599, 660)]
    spans = [program.Span({"timestamp": {"stop": stop}}, program.Segment(0, 1, end), False) for stop, end in times]
    assert program.covered(spans).replace("1970-01-01T00:", "") == "01:00Z to 03:00Z, 10:00Z to 11:00Z"


@pytest.mark.parametrize(("free", "most"), [(80 * GIB, 10 * GIB), (4 * GIB, 2 * GIB)])
def test_waiting_wal_leaves_room_on_the_disk(free, most):
    assert program.most_queued(100 * GIB, free, 0) == program.most_queued(100 * GIB, free - GIB, GIB) == most
