"""A cluster that the first release deployed comes to this one, and can go back."""

from tests.support import chart, data, hosts


def test_its_data_and_its_running_tasks_come_along(draft, markers, tmp_path):
    team, old = draft, chart.first_release(tmp_path / "old")
    team.play("playbooks/uninstall.yml", airflow_uninstall_data=True).succeeds()
    try:
        hosts.ansible_playbook("-i", team.folder / "inventory", "site.yml", cwd=old).succeeds()
        stored, airflow = data.Stored(tmp_path, markers), data.log_in(tmp_path)
        hosts.host("db1").check_output("systemctl start airflow-backup")
        backup = max(data.backups("db1"))

        for playbook in ("site.yml", "playbooks/rollback.yml"):
            markers.wait(running := airflow.trigger("both_held"), 2)
            team.play(playbook).succeeds()
            markers.each_ran_once(running)
            stored.is_all_there()

        # A restore deploys the checkout, whose release has just been rolled back.
        options = {"airflow_restore_overwrite": True, "airflow_force": "rolled_back"}
        team.play("playbooks/restore.yml", airflow_restore_from=backup, **options).succeeds()
        stored.is_restored(team)
    finally:
        team.play("playbooks/uninstall.yml", airflow_uninstall_data=True).succeeds()
