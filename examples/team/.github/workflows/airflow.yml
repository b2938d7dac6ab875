---
name: Airflow

"on":
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  ANSIBLE_VAULT_PASSWORD_FILE: .vault-password

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - &install
        name: Install Ansible and the collection
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          echo "$RUNNER_TEMP/venv/bin" >> "$GITHUB_PATH"
          "$RUNNER_TEMP/venv/bin/pip" install ansible-core kubernetes
          printenv VAULT_PASSWORD > .vault-password
          "$RUNNER_TEMP/venv/bin/ansible-galaxy" collection install "$COLLECTION"
        env:
          # Where you keep airflow-hybrid, as git+https://HOST/PATH,TAG.
          COLLECTION: ${{ vars.AIRFLOW_HYBRID }}
          VAULT_PASSWORD: ${{ secrets.VAULT_PASSWORD }}
      - run: ansible-playbook airflow_hybrid.cluster.gate

  release:
    if: github.event_name == 'push'
    needs: gate
    # A runner of your own, which has Helm and the kubeconfig, and reaches the hosts by SSH.
    runs-on: self-hosted
    concurrency: airflow
    steps:
      - uses: actions/checkout@v4
        with:
          # The check against a stale checkout needs the history.
          fetch-depth: 0
      - *install
      # It restarts nothing when only DAGs have changed.
      - run: ansible-playbook airflow_hybrid.cluster.site
