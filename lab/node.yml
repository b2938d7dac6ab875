---
# `python -m lab up` passes lab_programs and lab_kubernetes_version.
- name: Run a one-node Kubernetes
  hosts: airflow_kubernetes_nodes
  gather_facts: false
  vars_files: [node-vars.yml]
  tasks:
    - name: Install the container runtime and etcd
      ansible.builtin.apt:
        name: "{{ lab_packages + (lab_emulator_packages if lab_programs.values() | selectattr('emulator') else []) }}"
        install_recommends: false
        update_cache: true
        policy_rc_d: 101
      environment:
        http_proxy: "{{ airflow_package_proxy }}"

    - name: Make the folders
      ansible.builtin.file:
        path: "{{ item }}"
        state: directory
        mode: "0755"
      loop: [/etc/kubernetes, /etc/cni/net.d, /opt/kubernetes]

    - name: Copy the programs
      ansible.builtin.copy:
        src: "{{ lab_programs[item].path }}"
        dest: /opt/kubernetes/{{ item }}
        mode: "0755"
        force: false
      loop: "{{ ['kubeadm'] + lab_services.keys() | list }}"

    - name: Make the certificates and kubeconfigs
      ansible.builtin.command:
        cmd: >-
          {{ lab_programs.kubeadm.emulator }} /opt/kubernetes/kubeadm init phase {{ item.phase }} all
          --kubernetes-version {{ lab_kubernetes_version }} --apiserver-advertise-address {{ ansible_host }}
        creates: /etc/kubernetes/{{ item.last }}
      loop:
        - {phase: certs, last: pki/sa.pub}
        - {phase: kubeconfig, last: scheduler.conf}

    - name: Write the configuration
      ansible.builtin.template:
        src: "{{ item | basename }}.j2"
        dest: "{{ item }}"
        mode: "0644"
      loop:
        - /etc/containerd/config.toml
        - /etc/cni/net.d/lab.conflist
        - /etc/kubernetes/kubelet.yaml
        - /etc/kubernetes/Corefile

    # An x86_64 kubelet refuses a cpuinfo without a clock speed.
    - name: Describe the processors for an emulated kubelet
      ansible.builtin.copy:
        content: "{{ lookup('ansible.builtin.file', '/proc/cpuinfo') }}\ncpu MHz\t\t: 2000.000\n"
        dest: /etc/kubernetes/cpuinfo
        mode: "0644"
        force: false

    - name: Write the services
      ansible.builtin.template:
        src: component.service.j2
        dest: /etc/systemd/system/{{ item }}.service
        mode: "0644"
      loop: "{{ lab_services.keys() | list }}"

    - name: Start the container runtime and etcd
      ansible.builtin.systemd_service:
        name: "{{ item }}"
        state: started
        enabled: true
      loop: [containerd, etcd]

    - name: Make the sandbox image from catatonit
      ansible.builtin.script:
        cmd: files/sandbox_image.py {{ lab_sandbox_image }}
        executable: python3
        creates: /var/lib/containerd/sandbox.tar

    - name: Start Kubernetes
      ansible.builtin.systemd_service:
        name: "{{ item }}"
        state: started
        enabled: true
      loop: "{{ lab_services.keys() | list }}"

    - name: Fetch the kubeconfig
      ansible.builtin.fetch:
        src: /etc/kubernetes/super-admin.conf
        dest: "{{ lab_dir }}/kubeconfig"
        flat: true

    - name: Wait until the node is ready
      ansible.builtin.command:
        argv: [kubectl, --kubeconfig, "{{ lab_dir }}/kubeconfig", wait, --for=condition=Ready, "node/{{ inventory_hostname }}"]
      delegate_to: localhost
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
      register: lab_ready
      until: lab_ready is succeeded
      retries: 60
      delay: 3
      changed_when: false

    - name: Make the volumes' folders
      ansible.builtin.command:
        argv: "{{ ['mkdir', '--parents'] + range(lab_volumes) | map('string') | map('regex_replace', '^', '/srv/volumes/') | list }}"
        creates: /srv/volumes/{{ lab_volumes - 1 }}

    - name: Offer the volumes
      ansible.builtin.command:
        argv: [kubectl, --kubeconfig, "{{ lab_dir }}/kubeconfig", apply, --validate=false, --filename=-]
        stdin: "{{ lookup('ansible.builtin.template', 'volumes.yaml.j2') }}"
      delegate_to: localhost
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
      register: lab_offered
      changed_when: "'created' in lab_offered.stdout"
