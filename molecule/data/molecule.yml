---
# Rotation, backups, lost hosts and an upgrade of Airflow.
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/inventories/lab
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
verifier:
  directory: ../../tests/data
