"""What airflow-hybrid adds to Airflow inside the image."""
