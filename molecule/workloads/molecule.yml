---
# Work that we did not write: Airflow's example DAGs, cloud providers and dbt, on workers and pods that differ.
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/inventories/lab
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
verifier:
  directory: ../../tests/workloads
