{{- include "hybrid.defaults" . }}
{{- range .Values.extraObjects }}
---
{{ toYaml . }}
{{- end }}
