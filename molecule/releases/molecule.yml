---
# Scaling and releases with work in flight. Each test edits an inventory or a DAG and runs the real playbooks.
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/inventories/lab
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
verifier:
  directory: ../../tests/releases
