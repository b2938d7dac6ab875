"""Files, Git, Helm, Kubernetes and Ansible itself. No other folder here has side effects."""
