---
# Three core hosts, of which one after another is lost. The tests deploy.
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/inventories/lab
scenario:
  test_sequence: [destroy, create, verify, destroy]
verifier:
  directory: ../../tests/failover
