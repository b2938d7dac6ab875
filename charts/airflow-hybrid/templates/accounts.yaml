{{- $auths := dict }}
{{- range .Values.registryLogins }}
{{- $_ := set $auths .registry (dict "auth" (printf "%s:%s" .username .password | b64enc)) }}
{{- end }}
{{- /* Task pods and workers run as accounts that can pull the image and do nothing else. */}}
{{- range $account, $namespace := dict "task" .Values.tasks.namespace "worker" .Release.Namespace }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "metadata" (list $ $account $namespace) }}
automountServiceAccountToken: false
imagePullSecrets:
  - name: {{ $.Release.Name }}-pull
---
apiVersion: v1
kind: Secret
{{ include "metadata" (list $ "pull" $namespace) }}
type: kubernetes.io/dockerconfigjson
data:
  .dockerconfigjson: {{ dict "auths" $auths | toJson | b64enc }}
{{- end }}
