---
# A first deploy, and what every cluster promises.
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/inventories/lab
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
        - --diff
        - -vv
scenario:
  test_sequence: [destroy, create, converge, idempotence, verify, destroy]
verifier:
  directory: ../../tests/cluster
