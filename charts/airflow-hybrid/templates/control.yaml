{{- include "hybrid.defaults" . }}
{{- if not .Values.hosted }}
{{- $v := .Values }}
{{- /* A queue has an extra image when all of its sets run that one. A set's pod may bring a Docker. */}}
{{- $queues := dict }}
{{- $local := empty (include "hybrid.sets" . | fromJson) }}
{{- range $set := include "hybrid.sets" . | fromJson }}
{{- range .queues }}
{{- $_ := set $queues . (dict "docker" true "image" (eq (dig . "image" $set.extraImage $queues) $set.extraImage | ternary $set.extraImage "")) }}
{{- end }}
{{- end }}
{{- $processor := dict "queues" $queues "task_env" $v.env "config" (dict "hybrid" (dict "retention_days" $v.retentionDays "skip_checks" $v.skipChecks)) }}
{{- if gt (int $v.dagProcessor.replicas) 1 }}
{{- $_ := set $processor "standby" true }}
{{- end }}
apiVersion: v1
kind: Secret
{{ include "hybrid.metadata" (list . "dags") }}
{{ include "hybrid.files" (dict "dags-image" $v.image.dags) }}
{{- $components := dict
  "api-server" (dict "values" $v.apiServer "parts" (list "database" "reporter" "log-reader" "log-writer" "people" "capacity"))
  "scheduler" (dict "values" $v.scheduler "parts" (list "database" "reporter" "log-writer" "celery" "kubernetes" "capacity"))
  "dag-processor" (dict "values" $v.dagProcessor "parts" (list "database" "reporter" "capacity" (empty $v.retentionDays | ternary "" "log-writer")) "own" $processor)
  "triggerer" (dict "values" $v.triggerer "parts" (list "database" "reporter" "log-writer"))
}}
{{- range $name, $component := $components }}
{{- $api := eq $name "api-server" }}
{{- $it := merge (include "hybrid.settings" (set $component "root" $) | fromJson) (dict
  "name" $name "image" (include "hybrid.image" $) "args" (list $name) "resources" .values.resources
  "account" (eq $name "scheduler" | ternary "scheduler" "control")
) }}
{{- $_ := set (set $it "root" $) "pod" (mergeOverwrite (deepCopy $v.pod) .values.pod) }}
{{- $_ := set $it "keeper" (and (eq $name "scheduler") $local) }}
{{- $several := gt (int .values.replicas) 1 }}
{{- if and $several (not $it.pod.topologySpreadConstraints) }}
{{- /* Pods that a rollout is about to remove do not count. */}}
{{- $_ := set $it.pod "topologySpreadConstraints" (list (dict
  "topologyKey" "kubernetes.io/hostname" "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway" "matchLabelKeys" (list "pod-template-hash")
  "labelSelector" (dict "matchLabels" (include "hybrid.selector" (list $ $name) | fromYaml))
)) }}
{{- end }}
{{- if $api }}
{{- $_ := set $it "keys" (append $it.keys "server.pem") }}
{{- end }}
---
{{ include "hybrid.secret" $it }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "hybrid.metadata" (list $ $name) }}
spec:
  replicas: {{ .values.replicas | int }}
  selector:
    matchLabels: {{- include "hybrid.selector" (list $ $name) | nindent 6 }}
  {{- if eq $name "dag-processor" }}
  # Two images at once would each undo the other's parse.
  {{- /* With standbys too: they are ready before they have parsed, and a single one that they replace holds no lease. */}}
  strategy: {type: Recreate}
  {{- end }}
  template:
    {{- include "hybrid.pod" $it | nindent 4 }}
      {{- /* A scheduler that runs tasks itself takes no more when it is replaced, and finishes them. */}}
      terminationGracePeriodSeconds: {{ ternary $v.timeouts.longestTask 60 $it.keeper | int }}
      containers:
        - {{- include "hybrid.container" $it | nindent 10 }}
          {{- if $api }}
          ports:
            - {name: https, containerPort: 8080}
          startupProbe:
            httpGet: &version {scheme: HTTPS, port: https, path: {{ (urlParse $v.url).path | trimSuffix "/" }}/api/v2/version}
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 45000
          readinessProbe: {httpGet: *version, periodSeconds: 10, timeoutSeconds: 10}
          livenessProbe: {httpGet: *version, periodSeconds: 60, timeoutSeconds: 30}
          # It answers until the Service has stopped sending it requests.
          lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
          {{- else }}
          {{- include "hybrid.probes" $it | nindent 10 }}
          {{- end }}
{{- if or $several $api (eq $name "scheduler") }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "hybrid.metadata" (list $ $name) }}
spec:
  maxUnavailable: {{ .values.maxUnavailable | int }}
  selector:
    matchLabels: {{- include "hybrid.selector" (list $ $name) | nindent 6 }}
{{- end }}
{{- end }}
{{- end }}
