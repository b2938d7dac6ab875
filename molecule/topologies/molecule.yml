---
# Other shapes of cluster, and the services that a team already has. The tests deploy each themselves.
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/inventories/lab
scenario:
  test_sequence: [destroy, create, verify, destroy]
verifier:
  directory: ../../tests/topologies
