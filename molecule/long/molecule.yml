---
# Each fault at its full length, and the other ways to install the chart.
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/inventories/lab
scenario:
  test_sequence: [destroy, create, verify, destroy]
verifier:
  directory: ../../tests/faults
  additional_files_or_dirs: [../chart, ../cluster]
  options: {m: long}
