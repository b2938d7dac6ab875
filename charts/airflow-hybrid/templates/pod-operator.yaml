{{- include "hybrid.defaults" . }}
{{- if and .Values.podOperator.namespace .Values.podOperator.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Values.podOperator.namespace | quote }}
  labels:
    {{- include "hybrid.labels" . | nindent 4 }}
    # Its images are anyone's, and many of those run as root.
    pod-security.kubernetes.io/enforce: baseline
  annotations:
    helm.sh/resource-policy: keep
{{- end }}
