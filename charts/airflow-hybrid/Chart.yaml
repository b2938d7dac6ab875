---
apiVersion: v2
name: airflow-hybrid
description: Apache Airflow 3 with Celery workers for short tasks and a pod for each heavy one
version: 0.2.0
appVersion: 3.4.1
kubeVersion: ">=1.29.0-0"
