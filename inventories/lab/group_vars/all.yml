---
lab_dir: "{{ lookup('ansible.builtin.env', 'AIRFLOW_LAB_DIR', default=hostvars[groups.airflow_control[0]].inventory_dir ~ '/../../.lab') }}"

ansible_user: root
ansible_python_interpreter: /usr/bin/python3
ansible_ssh_private_key_file: "{{ lab_dir }}/id_ed25519"
ansible_ssh_common_args: -o IdentitiesOnly=yes -o UserKnownHostsFile='"{{ lab_dir }}/known_hosts"'

airflow_cluster_name: lab
airflow_dags_dir: ../../examples/dags
airflow_kubeconfig: "{{ lab_dir }}/kubeconfig"

# Every lab host sees the whole machine's memory, so each worker is told its share.
airflow_worker_memory: 3Gi
airflow_worker_concurrency: 4

# The hosts have no route out. Packages come through the lab's proxy.
airflow_package_proxy: http://172.29.77.1:3142
airflow_package_ca_file: /etc/ssl/certs/ca-certificates.crt
