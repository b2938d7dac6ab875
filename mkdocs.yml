---
site_name: airflow-hybrid
site_dir: .site
# So that the pages also open as plain files.
use_directory_urls: false
theme:
  name: readthedocs
  # It would come from another site.
  highlightjs: false

strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
hooks: [docs/source_links.py]
exclude_docs: |
  *.py
  __pycache__/

nav:
  - index.md
  - tutorial.md
  - Installing:
      - hosts.md
      - failover.md
      - helm.md
      - migrating.md
  - Working with DAGs:
      - pods.md
      - before-production.md
      - dags.md
      - git.md
      - image.md
      - objects.md
      - recipes.md
  - Operating:
      - scaling.md
      - releases.md
      - alerts.md
      - backups.md
      - security.md
      - troubleshooting.md
  - Reference:
      - variables.md
      - values.md
      - faults.md
      - performance.md
      - architecture.md
      - testing.md
