{{- include "hybrid.defaults" . }}
{{- $database := .Values.database }}
{{- /* The bundled database has a role that can only count tasks. */}}
{{- $key := empty $database.host | ternary "scaler" "database" }}
{{- $password := include "hybrid.key" (list . $key) | fromJson }}
{{- $default := dig "operators" "default_queue" "default" .Values.config | toString }}
{{- range $set, $it := include "hybrid.sets" . | fromJson }}
{{- if .autoscaling.enabled }}
{{- $name := printf "worker-%s" $set }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
{{ include "hybrid.metadata" (list $ $name) }}
spec:
  secretTargetRef:
    - {parameter: password, name: {{ $password.name | quote }}, key: {{ $password.key | quote }}}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
{{ include "hybrid.metadata" (list $ $name) }}
spec:
  scaleTargetRef: {name: {{ $.Release.Name }}-{{ $name }}}
  pollingInterval: 10
  cooldownPeriod: {{ .autoscaling.cooldown | int }}
  minReplicaCount: {{ .autoscaling.min | int }}
  maxReplicaCount: {{ .autoscaling.max | int }}
  triggers:
    - type: postgresql
      authenticationRef: {name: {{ $.Release.Name }}-{{ $name }}}
      metadata:
        host: {{ $database.host | default (include "hybrid.host" (list $ "database")) | quote }}
        port: {{ empty $database.host | ternary 6432 $database.port | int | quote }}
        dbName: {{ $database.name | quote }}
        userName: {{ empty $database.host | ternary "scaler" $database.user | quote }}
        sslmode: {{ or $database.tls (not $database.host) | ternary $database.scalerSslMode "disable" }}
        targetQueryValue: {{ .concurrency | int | quote }}
        # A task that names KubernetesExecutor keeps its queue, so the queue alone would count pod tasks.
        # Callbacks go to the default queue. Airflow never ends one that was lost, so each counts for a day at most.
        query: >-
          SELECT count(*)
          {{- if has $default .queues }} + (
          SELECT count(*) FROM callback JOIN deadline ON deadline.callback_id = callback.id
          WHERE callback.type = 'executor' AND callback.state IN ('queued', 'running')
          AND deadline.deadline_time > now() - interval '1 day')
          {{- end }}
          FROM task_instance
          WHERE state IN ('queued', 'running') AND queue IN ('{{ join "', '" .queues }}')
          AND coalesce(executor, '') NOT LIKE '%KubernetesExecutor'
{{- end }}
{{- end }}
