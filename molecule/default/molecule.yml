---
# A first deploy, what every cluster promises, short faults, and the chart on its own.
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
  additional_files_or_dirs: [../faults, ../chart]
  options: {m: not long}
