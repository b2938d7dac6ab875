"""Helpers for the DAG sales_report."""
