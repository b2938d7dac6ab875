---
# Shared by every scenario.
prerun: false
dependency:
  enabled: false
ansible:
  env:
    ANSIBLE_CONFIG: ${MOLECULE_PROJECT_DIRECTORY}/ansible.cfg
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/.collections
    # A test looks for secrets in all that the first deploy printed.
    ANSIBLE_LOG_PATH: ${MOLECULE_PROJECT_DIRECTORY}/.venv/molecule.log
  playbooks:
    create: ../create.yml
    converge: ../../site.yml
    destroy: ../destroy.yml
verifier:
  name: testinfra
