{{- include "hybrid.defaults" . }}
{{- if not .Values.hosted }}
{{- $v := .Values }}
{{- $image := $v.services.image | default (printf "%s:%s" $v.image.repository (.Files.Get "image.json" | fromJson).services) }}
{{- $small := dict "requests" (dict "cpu" "10m" "memory" "32Mi") }}
{{- $services := dict }}
{{- if not $v.database.host }}
{{- $_ := set $services "database" (dict
  "port" 6432
  "keys" (list "database" "scaler" "fernet")
  "settings" (dict "postgresql" $v.database.parameters "dumps" $v.database.dumps)
  "sizes" (dict "database" $v.database.storage "dumps" $v.database.dumpStorage)
  "containers" (list
    (dict "args" (list "postgresql") "data" "database" "resources" $v.database.resources)
    (dict "args" (list "nightly") "data" "dumps" "resources" $small)
    (dict "args" (list "pgbouncer") "listens" true "resources" $small)
  )
) }}
{{- end }}
{{- if and (include "hybrid.sets" . | fromJson) (not $v.broker.host) }}
{{- $_ := set $services "broker" (dict
  "port" 6379
  "keys" (list "broker")
  "settings" dict
  "sizes" (dict "broker" $v.broker.storage)
  "containers" (list (dict "args" (list "redis") "data" "broker" "listens" true "resources" $v.broker.resources))
) }}
{{- end }}
{{- if not $v.logs.bucket }}
{{- $_ := set $services "logs" (dict
  "port" 8443
  "keys" (list "log-writer" "log-reader")
  "settings" (dict "retention_days" $v.retentionDays)
  "sizes" (dict "logs" $v.logs.storage)
  "containers" (list (dict "args" (list "logs") "data" "logs" "listens" true "resources" $v.logs.resources))
) }}
{{- end }}

{{- /* Not in the image, so that a newer chart runs with the images that a repository already has. */}}
{{- $program := (.Files.Glob "services/*.py").AsConfig }}
{{- if $services }}
apiVersion: v1
kind: ConfigMap
{{ include "hybrid.metadata" (list $ "services") }}
data: {{- $program | nindent 2 }}
{{- end }}
{{- $pod := deepCopy $v.services.pod }}
{{- $volume := dict "name" "airflow-program" "configMap" (dict "name" (printf "%s-services" .Release.Name)) }}
{{- $_ := set $pod "volumes" (append ($pod.volumes | default list) $volume) }}
{{- $_ := set $pod "volumeMounts" (append ($pod.volumeMounts | default list) (dict "name" $volume.name "mountPath" "/opt/services/services")) }}
{{- $_ := set $pod "annotations" (merge (dict "airflow-hybrid/program" (sha256sum $program)) ($pod.annotations | default dict)) }}

{{- range $name, $service := $services }}
{{- $it := dict "root" $ "name" $name "image" $image "account" "services" "pod" $pod "containers" .containers
  "files" (dict "settings.json" (toJson .settings)) "keys" (append .keys "server.pem") "claims" (keys .sizes | sortAlpha)
}}
{{- range $claim, $size := .sizes }}
---
apiVersion: v1
kind: PersistentVolumeClaim
{{ include "hybrid.metadata" (list $ $claim) }}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  accessModes: [ReadWriteOnce]
  {{- with $v.services.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ $size }}}
{{- end }}
---
{{ include "hybrid.secret" $it }}
---
apiVersion: apps/v1
kind: StatefulSet
{{ include "hybrid.metadata" (list $ $name) }}
spec:
  serviceName: {{ $.Release.Name }}-{{ $name }}
  replicas: 1
  # Otherwise a pod that never became ready would block the change that mends it.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "hybrid.selector" (list $ $name) | nindent 6 }}
  template:
    {{- include "hybrid.pod" $it | nindent 4 }}
      terminationGracePeriodSeconds: 120
      containers:
        {{- range .containers }}
        - {{- include "hybrid.container" (merge . (omit $it "root" "containers")) | nindent 10 }}
          {{- if .listens }}
          startupProbe: {tcpSocket: {port: {{ $service.port }}}, periodSeconds: 1, failureThreshold: 600}
          {{- else if has "postgresql" .args }}
          startupProbe: {exec: {command: [pg_isready]}, periodSeconds: 2, timeoutSeconds: 10, failureThreshold: 3600}
          {{- end }}
        {{- end }}
---
apiVersion: v1
kind: Service
{{ include "hybrid.metadata" (list $ $name) }}
spec:
  selector: {{- include "hybrid.selector" (list $ $name) | nindent 4 }}
  ports:
    - {name: tls, port: {{ .port }}}
{{- end }}
{{- end }}
