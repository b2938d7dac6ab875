{{- $namespace := .Values.tasks.namespace }}
{{- if eq $namespace .Release.Namespace }}
{{- fail "tasks.namespace must not be the release's namespace: a task could mount the scheduler's token there." }}
{{- end }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace | quote }}
  labels:
    {{- include "labels" . | nindent 4 }}
    airflow-hybrid/cluster: {{ .Values.hosted.cluster.name | quote }}
    airflow-hybrid/cluster-id: {{ .Values.hosted.cluster.id | quote }}
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ResourceQuota
{{ include "metadata" (list . "tasks" $namespace) }}
spec:
  hard:
    pods: {{ .Values.tasks.maxPods | int | quote }}
---
apiVersion: v1
kind: LimitRange
{{ include "metadata" (list . "tasks" $namespace) }}
spec:
  limits:
    - type: Container
      defaultRequest: {{- toYaml .Values.tasks.resources.requests | nindent 8 }}
      default: {{- toYaml .Values.tasks.resources.limits | nindent 8 }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "metadata" (list . "deny-ingress" $namespace) }}
spec:
  podSelector: {}
  policyTypes: [Ingress]
{{- range $name, $files := .Values.hosted.taskSettings }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ $namespace | quote }}
  labels: {{- include "labels" $ | nindent 4 }}
{{ include "files" $files }}
{{- end }}
