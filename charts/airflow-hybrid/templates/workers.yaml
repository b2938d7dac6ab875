{{- include "hybrid.defaults" . }}
{{- $v := .Values }}
{{- $sets := include "hybrid.sets" . | fromJson }}
{{- range $name, $set := $sets }}
{{- $worker := dict "name" $name "generation" $name "concurrency" .concurrency "queues" .queues "roster" false }}
{{- $wiring := include "hybrid.settings" (dict "root" $ "parts" (list "celery" "reporter" "log-writer") "own" (dict "worker" $worker)) | fromJson }}
{{- $image := printf "%s@%s" $v.image.repository (get $v.image.extras .extraImage | default $v.image.digest) }}
{{- $_ := set (merge $set $wiring (dict "image" $image)) "pod" (mergeOverwrite (deepCopy $v.pod) .pod) }}
{{- end }}
{{- range $name, $set := $v.hosted.workers }}
{{- $_ := set $sets $name (merge (dict "secret" (printf "worker-%s-%s" $name .generation) "pod" dict "autoscaling" dict) $set) }}
{{- end }}

{{- range $set, $it := $sets }}
{{- $name := printf "worker-%s" $set }}
{{- $_ := set (merge $it (dict "name" $name "args" (list "worker") "account" "worker" "keeper" true)) "root" $ }}
{{- /* An autoscaler that drains a node does not wait for long tasks. */}}
{{- $_ := merge .pod (dict "annotations" (dict "cluster-autoscaler.kubernetes.io/safe-to-evict" "false" "karpenter.sh/do-not-disrupt" "true")) }}
{{- with .generation }}
{{- $_ := merge $it.pod (dict "labels" (dict "airflow-hybrid/generation" .)) }}
{{- end }}
---
{{ include "hybrid.secret" $it }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "hybrid.metadata" (list $ $name) }}
spec:
  {{- if not .autoscaling.enabled }}
  replicas: {{ .replicas | int }}
  {{- end }}
  selector:
    matchLabels: {{- include "hybrid.selector" (list $ $name) | nindent 6 }}
  # All at once where there is room, so that two images take tasks only briefly.
  strategy:
    rollingUpdate: {maxSurge: 100%, maxUnavailable: 25%}
  template:
    {{- include "hybrid.pod" $it | nindent 4 }}
      # A replaced worker takes nothing new and finishes its tasks. A rollout does not wait for that.
      terminationGracePeriodSeconds: {{ $v.timeouts.longestTask | int }}
      containers:
        - {{- include "hybrid.container" $it | nindent 10 }}
          {{- include "hybrid.probes" $it | nindent 10 }}
{{- end }}
