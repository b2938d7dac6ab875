---
apiVersion: v2
name: airflow-hybrid
description: The Kubernetes side of a hybrid Apache Airflow
version: 0.1.0
appVersion: 3.3.2
kubeVersion: ">=1.28.0-0"
