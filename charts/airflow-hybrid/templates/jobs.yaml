{{- include "hybrid.defaults" . }}
{{- if not .Values.hosted }}
{{- $v := .Values }}
{{- $sets := include "hybrid.sets" . | fromJson }}

{{- $servers := dict }}
{{- range include "hybrid.certificates" . | fromJson }}
{{- $_ := set $servers .key .names }}
{{- end }}
{{- $arguments := dict "release" .Release.Name "namespace" .Release.Namespace "servers" $servers
  "task_namespace" (ternary (include "hybrid.taskNamespace" .) "" $v.tasks.enabled)
}}
{{- $keys := include "hybrid.settings" (dict "root" . "parts" list "own" (dict "arguments" $arguments)) | fromJson }}
{{- $_ := set (set $keys "account" "keys") "keys" (without (keys $v.secrets) "results" | sortAlpha) }}

{{- $objects := dict "wanted" (pick $v "users" "roles" "connections" "variables" "pools") "take_over" $v.takeOver }}
{{- with $v.podOperator.namespace }}
{{- $account := printf "%s-pod-operator" $.Release.Name }}
{{- $_ := set $objects "pod_operator" (dict
  "namespace" . "server" (dict "server" "https://kubernetes.default.svc")
  "token" (dict "fromSecret" (dict "name" $account "key" "token")) "ca" (dict "fromSecret" (dict "name" $account "key" "ca.crt"))
) }}
{{- end }}
{{- $arguments = dict "scaler" (empty $v.database.host | ternary "scaler" "") "dump" (empty $v.database.host) "objects" $objects }}
{{- $upgrade := dict "release" .Release.Name "namespace" .Release.Namespace "digest" $v.image.digest "seconds" $v.timeouts.releaseWait }}
{{- $own := dict "awaits_setup" false "arguments" $arguments "upgrade" $upgrade }}
{{- if not $v.database.host }}
{{- /* A migration holds a lock for its session, so it goes through PgBouncer's session pool. */}}
{{- $_ := set $own "database" (dict "name" "airflow_session") }}
{{- end }}
{{- $setup := include "hybrid.settings" (dict "root" . "parts" (list "database" "capacity") "own" $own) | fromJson }}
{{- $_ := set (set $setup "account" "control") "keys" (append $setup.keys "admin") }}

{{- $targets := list }}
{{- range $name, $set := $sets }}
{{- $slots := ternary 0 (mul .replicas .concurrency) .autoscaling.enabled }}
{{- if or $slots .autoscaling.enabled }}
{{- $hostnames := printf "%s-worker-%s-%%" $.Release.Name $name }}
{{- $targets = append $targets (dict "name" (printf "workers %s" $name) "queue" (first .queues) "slots" $slots "hostnames" $hostnames) }}
{{- end }}
{{- else }}
{{- $targets = list (dict "name" "the scheduler") }}
{{- end }}
{{- if $v.tasks.enabled }}
{{- $targets = append $targets (dict "name" "a pod" "pod" true "slots" $v.tasks.maxPods) }}
{{- end }}
{{- $own = dict "arguments" (dict "targets" $targets "seconds" 240) }}
{{- $prove := include "hybrid.settings" (dict "root" . "parts" (list "database" "log-reader" "celery" "kubernetes") "own" $own) | fromJson }}
{{- $_ := set $prove "account" "scheduler" }}

{{- $jobs := dict "keys" $keys "setup" $setup "prove" $prove }}
{{- with $v.image.dags }}
{{- $own = dict "arguments" (dict "running" $v.image.digest "pools" (keys $v.pools | sortAlpha) "seconds" $v.timeouts.releaseWait) }}
{{- $promote := include "hybrid.settings" (dict "root" $ "parts" (list "database" "another-image") "own" $own) | fromJson }}
{{- $env := append ($v.pod.env | default list) (dict "name" "DIGEST" "value" .) }}
{{- $_ := merge $promote (dict "account" "control" "image" (printf "%s@%s" $v.image.repository .) "pod" (set (deepCopy $v.pod) "env" $env)) }}
{{- $_ := set $jobs "promote" $promote }}
{{- end }}

{{- /* After a migration, the setup Job waits for the pods of the earlier Airflow to go. */}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "hybrid.metadata" (list . "setup") }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "hybrid.metadata" (list . "setup") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-setup}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}-control, namespace: {{ .Release.Namespace | quote }}}

{{- /* Plain objects, so that --wait and GitOps tools need no hooks. A pod cannot change, so each is named by its spec. */}}
{{- range $command, $it := $jobs }}
{{- $_ := merge $it (dict "name" $command "secret" (print $command "-job") "args" (list "admin" $command) "image" (include "hybrid.image" $)) }}
{{- $_ := set (set (set $it "root" $) "pod" ($it.pod | default $v.pod)) "resources" (dict "requests" (dict "cpu" "10m" "memory" "384Mi")) }}
{{- $name := printf "%s-%s" $command (print (include "hybrid.pod" $it) (include "hybrid.container" $it) | sha256sum | trunc 8) }}
---
{{ include "hybrid.secret" $it }}
---
{{- if eq $command "prove" }}
apiVersion: v1
kind: Pod
{{ include "hybrid.metadata" (list $ $name) }}
  annotations:
    helm.sh/hook: test
spec:
  {{- include "hybrid.podSpec" $it | nindent 2 }}
  restartPolicy: Never
  containers:
    - {{- include "hybrid.container" $it | nindent 6 }}
{{- else }}
apiVersion: batch/v1
kind: Job
{{ include "hybrid.metadata" (list $ $name) }}
spec:
  # It goes on by itself once the cause of a failure is mended.
  backoffLimit: 1000
  template:
    {{- include "hybrid.pod" $it | nindent 4 }}
      restartPolicy: OnFailure
      containers:
        - {{- include "hybrid.container" $it | nindent 10 }}
{{- end }}
{{- end }}
{{- end }}
