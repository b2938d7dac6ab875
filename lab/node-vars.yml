---
lab_packages: [etcd-server, containerd, containernetworking-plugins, conntrack, iptables, catatonit]
lab_emulator_packages: [qemu-user, libc6-amd64-cross]
lab_sandbox_image: lab.invalid/sandbox:1
lab_pod_range: 10.244.0.0/24
lab_service_range: 10.96.0.0/12
lab_volumes: 60
lab_pki: /etc/kubernetes/pki

lab_services:
  kube-apiserver:
    - --advertise-address={{ ansible_host }}
    - --etcd-servers=http://127.0.0.1:2379
    - --service-cluster-ip-range={{ lab_service_range }}
    - --authorization-mode=Node,RBAC
    - --allow-privileged=true
    - --client-ca-file={{ lab_pki }}/ca.crt
    - --tls-cert-file={{ lab_pki }}/apiserver.crt
    - --tls-private-key-file={{ lab_pki }}/apiserver.key
    - --kubelet-client-certificate={{ lab_pki }}/apiserver-kubelet-client.crt
    - --kubelet-client-key={{ lab_pki }}/apiserver-kubelet-client.key
    - --kubelet-preferred-address-types=InternalIP
    - --service-account-issuer=https://kubernetes.default.svc.cluster.local
    - --service-account-key-file={{ lab_pki }}/sa.pub
    - --service-account-signing-key-file={{ lab_pki }}/sa.key
    # As on managed clusters.
    - --service-account-max-token-expiration=24h
  kube-controller-manager:
    - --kubeconfig=/etc/kubernetes/controller-manager.conf
    - --service-account-private-key-file={{ lab_pki }}/sa.key
    - --root-ca-file={{ lab_pki }}/ca.crt
    - --use-service-account-credentials
    - --leader-elect=false
    - --secure-port=0
  kube-scheduler:
    - --kubeconfig=/etc/kubernetes/scheduler.conf
    - --leader-elect=false
    - --secure-port=0
  kubelet:
    - --kubeconfig=/etc/kubernetes/kubelet.conf
    - --config=/etc/kubernetes/kubelet.yaml
    - --node-ip={{ ansible_host }}
  # The conntrack settings belong to the machine's kernel, so zero leaves them alone.
  kube-proxy:
    - --kubeconfig=/etc/kubernetes/super-admin.conf
    - --cluster-cidr={{ lab_pod_range }}
    - --oom-score-adj=0
    - --conntrack-max-per-core=0
    - --conntrack-tcp-timeout-established=0
    - --conntrack-tcp-timeout-close-wait=0
  coredns:
    - -conf=/etc/kubernetes/Corefile
