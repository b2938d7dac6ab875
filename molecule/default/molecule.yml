---
# What every cluster promises, a release and the ways back, short faults, and the chart on its own. The tests deploy.
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/inventories/lab
scenario:
  test_sequence: [destroy, create, verify, destroy]
verifier:
  directory: ../../tests/cluster
  additional_files_or_dirs: [../faults, ../chart]
  options: {m: not long}
