{{- include "hybrid.defaults" . }}
{{- if .Values.tasks.enabled }}
{{- $namespace := include "hybrid.taskNamespace" . }}
{{- if .Values.tasks.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace | quote }}
  labels:
    {{- include "hybrid.labels" . | nindent 4 }}
    {{- with .Values.hosted.cluster }}
    airflow-hybrid/cluster: {{ .name | quote }}
    airflow-hybrid/cluster-id: {{ .id | quote }}
    {{- end }}
    pod-security.kubernetes.io/enforce: {{ .Values.tasks.podSecurity }}
  annotations:
    # Users keep volumes and Secrets for their tasks here.
    helm.sh/resource-policy: keep
{{- end }}
{{- /* An operator who may not create namespaces may not, as a rule, set their limits either. */}}
{{- if or .Values.tasks.createNamespace (not .Values.hosted) }}
---
apiVersion: v1
kind: ResourceQuota
{{ include "hybrid.metadata" (list . "tasks" $namespace) }}
spec:
  hard:
    # The scheduler keeps the last place for the pod that proves a release.
    pods: {{ add1 .Values.tasks.maxPods | quote }}
---
apiVersion: v1
kind: LimitRange
{{ include "hybrid.metadata" (list . "tasks" $namespace) }}
spec:
  limits:
    - type: Container
      defaultRequest: {{ toJson (.Values.tasks.resources.requests | default dict) }}
      default: {{ toJson (.Values.tasks.resources.limits | default dict) }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "hybrid.metadata" (list . "deny-ingress" $namespace) }}
spec:
  podSelector: {}
  policyTypes: [Ingress]
{{- $secrets := .Values.hosted.taskSettings }}
{{- if not .Values.hosted }}
{{- $secrets = dict (printf "%s-settings" .Release.Name) (include "hybrid.settings" (dict "root" . "parts" list) | fromJson).files }}
{{- end }}
{{- range $name, $files := $secrets }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ $namespace | quote }}
  labels: {{- include "hybrid.labels" $ | nindent 4 }}
{{ include "hybrid.files" $files }}
{{- end }}
{{- end }}
