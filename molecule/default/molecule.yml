---
# A first deploy, what every cluster promises, short faults, the chart on its own, and one machine.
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
  additional_files_or_dirs: [../faults, ../chart, ../topologies]
  options: {m: not long}
