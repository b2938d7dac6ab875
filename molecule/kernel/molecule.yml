---
# A worker with a kernel of its own, in a virtual machine. The tests deploy.
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/inventories/lab
scenario:
  test_sequence: [destroy, create, verify, destroy]
verifier:
  directory: ../../tests/kernel
