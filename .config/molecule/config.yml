---
# Shared by every scenario.
prerun: false
dependency:
  enabled: false
ansible:
  env:
    ANSIBLE_CONFIG: ${MOLECULE_PROJECT_DIRECTORY}/ansible.cfg
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/.collections
  playbooks:
    create: ../create.yml
    converge: ../../site.yml
    destroy: ../destroy.yml
verifier:
  name: testinfra
