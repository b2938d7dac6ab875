{{- include "hybrid.defaults" . }}
{{- $keys := list (printf "%s-keys" .Release.Name) (printf "%s-ca" .Release.Name) }}
{{- $keeper := list
  (dict "resources" (list "secrets" "configmaps") "verbs" (list "create"))
  (dict "resources" (list "secrets" "configmaps") "verbs" (list "get" "update") "resourceNames" $keys)
}}
{{- $launcher := list (dict "resources" (list "pods") "verbs" (list "create" "get" "list" "watch" "patch" "delete")) }}
{{- $scheduler := append $launcher (dict "resources" (list "events") "verbs" (list "list")) }}
{{- /* Each grant is an account, a namespace and rules. */}}
{{- $grants := list }}
{{- if not .Values.hosted }}
{{- $grants = append $grants (list "keys" .Release.Namespace $keeper) }}
{{- end }}
{{- if .Values.tasks.enabled }}
{{- $grants = append $grants (list "scheduler" (include "hybrid.taskNamespace" .) $scheduler) }}
{{- if not .Values.hosted }}
{{- $grants = append $grants (list "keys" (include "hybrid.taskNamespace" .) $keeper) }}
{{- end }}
{{- end }}
{{- with .Values.podOperator.namespace }}
{{- $grants = append $grants (list "pod-operator" . (concat $launcher (list
  (dict "resources" (list "pods/log" "pods/exec") "verbs" (list "get" "create"))
  (dict "resources" (list "events") "verbs" (list "list" "watch"))
))) }}
{{- end }}
{{- range $grants }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "hybrid.metadata" (list $ (first .) (index . 1)) }}
rules:
  {{- range last . }}
  - apiGroups: [""]
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "hybrid.metadata" (list $ (first .) (index . 1)) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $.Release.Name }}-{{ first . }}
subjects:
  - kind: ServiceAccount
    name: {{ $.Release.Name }}-{{ first . }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
