{{- include "hybrid.defaults" . }}
{{- $auths := dict }}
{{- range .Values.registryLogins }}
{{- $_ := set $auths .registry (dict "auth" (printf "%s:%s" .username .password | b64enc)) }}
{{- end }}
{{- $here := .Release.Namespace }}
{{- $accounts := dict "scheduler" $here "worker" $here }}
{{- if not .Values.hosted }}
{{- $accounts = merge $accounts (dict "control" $here "services" $here "keys" $here) }}
{{- end }}
{{- if .Values.tasks.enabled }}
{{- $_ := set $accounts "task" (include "hybrid.taskNamespace" .) }}
{{- end }}
{{- $withTokens := list (empty .Values.hosted | ternary "" "scheduler") }}
{{- if .Values.podOperator.namespace }}
{{- $_ := set $accounts "pod-operator" $here }}
{{- $withTokens = append $withTokens "pod-operator" }}
{{- end }}
{{- /* Each can pull the images. access.yaml says which may do more. */}}
{{- range $account, $namespace := $accounts }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "hybrid.metadata" (list $ $account $namespace) }}
  {{- with get $.Values.serviceAccounts $account }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
imagePullSecrets:
  - name: {{ $.Release.Name }}-pull
  {{- range $.Values.pullSecrets }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range values $accounts | uniq | sortAlpha }}
---
apiVersion: v1
kind: Secret
{{ include "hybrid.metadata" (list $ "pull" .) }}
type: kubernetes.io/dockerconfigjson
data:
  .dockerconfigjson: {{ dict "auths" $auths | toJson | b64enc }}
{{- end }}
{{- range compact $withTokens }}
---
# For use outside a pod of that account. A token in a Secret lasts until that is deleted. Many clusters end a requested one after a day.
apiVersion: v1
kind: Secret
{{ include "hybrid.metadata" (list $ .) }}
  annotations:
    kubernetes.io/service-account.name: {{ $.Release.Name }}-{{ . }}
type: kubernetes.io/service-account-token
{{- end }}
