---
# Prometheus's rules, for hosts and the chart alike. The scrape job's name must begin with airflow.
groups:
  - name: airflow-hybrid
    rules:
      - alert: AirflowUnreachable
        expr: max by (job) (up{job=~"airflow.*"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus cannot scrape Airflow"
          runbook: >-
            Run status.yml, or `kubectl get pods`. If the API server is healthy, check the token and the CA of the
            scrape. Tasks outlast ten minutes of this.
      - alert: AirflowDatabaseDown
        expr: max by (job) (airflow_hybrid_database_up{job=~"airflow.*"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The metadata database does not answer"
          runbook: >-
            Look at its host's disk, and at the journal of PostgreSQL and PgBouncer. Tasks outlast ten minutes of
            this. If the host is lost, run restore.yml.
      - alert: AirflowRedundancyLost
        expr: max by (job, group) (airflow_hybrid_hosts_up{job=~"airflow.*"}) < max by (job, group) (airflow_hybrid_hosts_listed{job=~"airflow.*"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A {{ $labels.group }} host is missing, and the loss of another may stop Airflow"
          runbook: >-
            Run status.yml, which names it. Start it again, or put a new host in its place in the inventory. Then run
            site.yml.
      - alert: AirflowStandbyLags
        expr: max by (job, host) (airflow_hybrid_database_lag_bytes{job=~"airflow.*"}) > 256 * 1024 * 1024
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The database on {{ $labels.host }} is far behind the leader"
          runbook: >-
            Look at that host's disk and network, and at `journalctl -u patroni`. It cannot take over until it has
            caught up.
      - alert: AirflowComponentDown
        expr: max by (job, component) (airflow_hybrid_components_up{job=~"airflow.*"}) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "No {{ $labels.component }} has a heartbeat"
          runbook: >-
            It restarts by itself, so its log will show a fault that repeats. If that began with a release, run
            rollback.yml.
      - alert: AirflowWorkerDown
        expr: max by (job, worker) (airflow_hybrid_worker_up{job=~"airflow.*"}) == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The worker {{ $labels.worker }} takes no tasks"
          runbook: >-
            Run status.yml. If the worker missed a release, run site.yml. If it cannot connect, look at the broker. If
            its host is away for long, set its state to drained.
      - alert: AirflowQueueStuck
        expr: max by (job, queue) (airflow_hybrid_tasks{job=~"airflow.*", state="queued"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Tasks have waited in the queue {{ $labels.queue }} for half an hour"
          runbook: >-
            If airflow_hybrid_queue_slots lacks that queue, no worker serves it. If all its slots are busy, add a
            worker. For pods, look at the quota and at pending pods.
      - alert: AirflowSkew
        expr: max by (job, host, component) (airflow_hybrid_skew{job=~"airflow.*"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.component }} on {{ $labels.host }} runs another image than the API server"
          runbook: >-
            A release stopped half-way. Run site.yml again, or look at `kubectl rollout status`.
      - alert: AirflowBackupOld
        expr: time() - max by (job) (airflow_hybrid_backup_timestamp_seconds{job=~"airflow.*"}) > 26 * 3600
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The newest backup is over 26 hours old"
          runbook: >-
            Read `journalctl -u airflow-backup` on the host that makes them, or the log of the database pod's
            container nightly. A full disk is the usual cause.
      - alert: AirflowArchiveFails
        expr: max by (job) (airflow_hybrid_archive_up{job=~"airflow.*"}) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The database cannot be restored to a recent time"
          runbook: >-
            Run status.yml, which says whether the archive is out of reach, behind or without a base backup. Airflow
            goes on meanwhile.
      - alert: AirflowDiskLow
        expr: min by (job, host) (airflow_hybrid_disk_free_bytes{job=~"airflow.*"} / airflow_hybrid_disk_size_bytes{job=~"airflow.*"}) < 0.15
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} has under 15% of its disk free"
          runbook: >-
            Grow the disk, or set a retention. On the control host, the log store stops taking logs before the disk is
            full.
      - alert: AirflowCertificateEnds
        expr: min by (job, certificate) (airflow_hybrid_certificate_expiry_timestamp_seconds{job=~"airflow.*"}) - time() < 14 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The certificate {{ $labels.certificate }} ends within two weeks"
          runbook: >-
            Run site.yml, which renews its own certificates. If it is yours, replace the file first.
      - alert: AirflowImportErrors
        expr: max by (job) (airflow_hybrid_import_errors{job=~"airflow.*"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A DAG file does not import"
          runbook: >-
            The UI has the traceback. DAGs from Git skip the gate, so push a fix or a revert.
      - alert: AirflowRepositoryStale
        expr: time() - max by (job, repository) (airflow_hybrid_repository_due_timestamp_seconds{job=~"airflow.*"}) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The Git repository {{ $labels.repository }} is not being fetched"
          runbook: >-
            The DAG processor's log has Git's message. An expired token in its Connection is the usual cause.
