{{- include "hybrid.defaults" . }}
{{- if .Values.metrics.serviceMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "hybrid.metadata" (list . "metrics") }}
    {{- with .Values.metrics.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: airflow-hybrid
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
  endpoints:
    # Only the API server's Service has a port of this name.
    - port: https
      scheme: https
      path: {{ (urlParse .Values.url).path | trimSuffix "/" }}/metrics
      authorization:
        credentials: {{ include "hybrid.key" (list . "metrics") }}
      tlsConfig:
        serverName: {{ include "hybrid.host" (list . "api-server") }}
        ca:
          configMap: {name: {{ .Release.Name }}-ca, key: ca.crt}
      relabelings:
        - {targetLabel: job, replacement: airflow-{{ .Release.Namespace }}-{{ .Release.Name }}}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "hybrid.metadata" (list . "alerts") }}
    {{- with .Values.metrics.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- /* Each release has these rules, so each keeps to its own job. */}}
  {{- .Files.Get "alerts.yaml" | trimPrefix "---\n" | replace `job=~"airflow.*"` (printf `job="airflow-%s-%s"` .Release.Namespace .Release.Name) | nindent 2 }}
{{- end }}
