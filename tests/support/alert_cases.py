"""For `promtool test rules`: what makes each alert fire, and the nearest figure that must not."""

DAY = 86400
# The series, a value that is well, one that is not, the minutes that it may last, and the labels that say where.
CASES = {
    "AirflowUnreachable": ("up", 1, 0, 2, {}),
    "AirflowDatabaseDown": ("airflow_hybrid_database_up", 1, 0, 1, {}),
    "AirflowRedundancyLost": ("airflow_hybrid_hosts_up", 3, 2, 5, {"group": "database"}),
    "AirflowStandbyLags": ("airflow_hybrid_database_lag_bytes", 256 << 20, 257 << 20, 5, {"host": "core2"}),
    "AirflowComponentDown": ("airflow_hybrid_components_up", 1, 0, 3, {"component": "scheduler"}),
    "AirflowWorkerDown": ("airflow_hybrid_worker_up", 1, 0, 1, {"worker": "worker1"}),
    "AirflowQueueStuck": ("airflow_hybrid_tasks", 0, 1, 30, {"queue": "gpu"}),
    "AirflowSkew": ("airflow_hybrid_skew", 0, 1, 15, {"host": "worker1", "component": "worker"}),
    # The test's clock begins at 0.
    "AirflowBackupOld": ("airflow_hybrid_backup_timestamp_seconds", -25 * 3600, -27 * 3600, 30, {}),
    "AirflowArchiveFails": ("airflow_hybrid_archive_up", 1, 0, 15, {}),
    "AirflowDiskLow": ("airflow_hybrid_disk_free_bytes", 16, 14, 10, {"host": "db1"}),
    "AirflowCertificateEnds": (
        "airflow_hybrid_certificate_expiry_timestamp_seconds", 15 * DAY, 13 * DAY, 10, {"certificate": "people"},
    ),
    "AirflowImportErrors": ("airflow_hybrid_import_errors", 0, 1, 10, {}),
    "AirflowRepositoryStale": ("airflow_hybrid_repository_due_timestamp_seconds", 0, -601, 5, {"repository": "etl"}),
}  # fmt: skip


def _series(name, **labels):
    return name + "{" + ",".join(f'{label}="{value}"' for label, value in labels.items()) + "}"


def _test(alert, name, well, ill, minutes, where):
    """Three scrape jobs: a cluster that is ill, one that is well, and something that is not Airflow."""
    state = {"state": "queued"} if name == "airflow_hybrid_tasks" else {}
    inputs = {}
    for job, value in {"airflow-ill": ill, "airflow-well": well, "other": ill}.items():
        inputs[_series(name, job=job, **where, **state)] = value
        inputs[_series("airflow_hybrid_disk_size_bytes", job=job, **where)] = 100
        inputs[_series("airflow_hybrid_hosts_listed", job=job, **where)] = 3
    query = f'count without (severity, alertname, alertstate) (ALERTS{{alertname="{alert}", alertstate="firing"}})'
    firing = [{"labels": _series("", job="airflow-ill", **where), "value": 1}]
    return {
        "name": alert,
        "interval": "1m",
        "input_series": [{"series": series, "values": f"{value}+0x{minutes}"} for series, value in inputs.items()],
        "promql_expr_test": [
            {"expr": query, "eval_time": f"{minutes - 1}m", "exp_samples": []},
            {"expr": query, "eval_time": f"{minutes}m", "exp_samples": firing},
        ],
    }


def for_promtool(rule_file):
    tests = [_test(alert, *case) for alert, case in CASES.items()]
    return {"rule_files": [rule_file], "evaluation_interval": "1m", "tests": tests}
