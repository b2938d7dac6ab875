"""What the image and the plan agree on. It is all that plugins/ imports, so it needs no Airflow."""
