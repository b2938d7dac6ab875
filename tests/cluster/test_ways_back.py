"""An undo and a restore. tests/releases and tests/data have the harder cases."""

import ssl
from datetime import UTC, datetime

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import certificates
from tests.support import data, hosts


def test_a_failed_release_is_undone_with_its_address_and_certificate(team, airflow):
    def served():
        return hosts.kept("record")["current"], ssl.get_server_certificate((hosts.CONTROL_ADDRESS, 443))

    before, now = served(), datetime.now(UTC)
    theirs = certificates.issue("theirs", now, [hosts.CONTROL_ADDRESS], certificates.issue("their CA", now))
    for part, text in theirs.items():
        (team.folder / part).write_text(str(text))
    team.set(
        airflow_url=f"https://{hosts.CONTROL_ADDRESS}/elsewhere",
        airflow_certificate_file="../certificate",
        airflow_certificate_key_file="../key",
    )
    team.deploy(airflow_proof_timeout=0).fails("The release failed, and the previous one is back")
    assert served() == before
    airflow.run("hybrid_routing")


def test_a_live_database_is_overwritten_only_when_told(team, airflow, markers, untouched, tmp_path):
    stored = data.Stored(tmp_path, markers)
    data.nightly()
    airflow.call("DELETE", "/connections/stored")
    check = untouched()
    team.play("playbooks/restore.yml").fails("db1 has a live Airflow database, so nothing was changed")
    check()
    team.play("playbooks/restore.yml", airflow_restore_overwrite=True).succeeds()
    stored.is_restored(team)
