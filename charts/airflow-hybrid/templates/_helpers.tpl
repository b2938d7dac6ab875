{{- define "labels" -}}
app.kubernetes.io/name: airflow-hybrid
app.kubernetes.io/instance: {{ .Release.Name }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of an object. Takes a list: the root, the name's last part, the namespace. */}}
{{- define "metadata" -}}
{{- $root := index . 0 -}}
metadata:
  name: {{ $root.Release.Name }}-{{ index . 1 }}
  namespace: {{ index . 2 | quote }}
  labels: {{- include "labels" $root | nindent 4 }}
{{- end }}

{{/* A Secret's data, from file names and their text. */}}
{{- define "files" -}}
data:
  {{- range $name, $text := . }}
  {{ $name | quote }}: {{ b64enc $text | quote }}
  {{- end }}
{{- end }}
