---
namespace: airflow_hybrid
name: cluster
version: 0.2.0
readme: README.md
authors: [The airflow-hybrid maintainers]
description: Apache Airflow 3 with Celery workers and Kubernetes pods, from one inventory and one image
license: [Apache-2.0]
tags: [application, infrastructure]
dependencies:
  community.postgresql: ">=4.0.0"
build_ignore:
  - ".*"
  - "*.tar.gz"
  - "*/__pycache__"
  # What only a checkout can use, and the backups that it has fetched.
  - Makefile
  - ansible.cfg
  - benchmarks
  - inventories/backups
  - inventories/lab
  - lab
  - mkdocs.yml
  - molecule
  - tests
