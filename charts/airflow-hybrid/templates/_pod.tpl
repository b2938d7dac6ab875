{{/*
Every pod is made of these. Each takes one description:
  root, name           the chart's root, and the component
  secret               the last part of its settings Secret's name, by default the component
  files, keys          what goes in that Secret, and the keys to mount beside it
  image, args, account, resources
  pod                  the user's additions, as `pod` in values.yaml
  keeper               whether it runs tasks side by side, so that a sidecar must keep their DAG files
  claims, containers   a service's: the last part of each claim's name, and a description of each container
*/}}

{{- define "hybrid.secret" -}}
apiVersion: v1
kind: Secret
{{ include "hybrid.metadata" (list .root (.secret | default .name)) }}
{{ include "hybrid.files" .files }}
{{- end }}

{{/* A pod's metadata, and its spec without the containers. */}}
{{- define "hybrid.pod" -}}
metadata:
  labels:
    {{- merge (include "hybrid.selector" (list .root .name) | fromYaml) (include "hybrid.labels" .root | fromYaml) (.pod.labels | default dict) | toYaml | nindent 4 }}
  annotations:
    {{- if .keeper }}
    kubectl.kubernetes.io/default-container: {{ last .args }}
    {{- end }}
    {{- merge (dict "airflow-hybrid/settings" (toJson .files | sha256sum)) (.pod.annotations | default dict) | toYaml | nindent 4 }}
spec:
  {{- include "hybrid.podSpec" . | nindent 2 }}
{{- end }}

{{- define "hybrid.podSpec" -}}
{{- $release := .root.Release.Name -}}
serviceAccountName: {{ $release }}-{{ .account }}
automountServiceAccountToken: {{ or (has .account (list "scheduler" "keys")) (eq .name "setup") }}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 50000
  runAsGroup: 50000
  fsGroup: 50000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with pick .pod "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" "runtimeClassName" "hostAliases" "dnsConfig" }}
{{ toYaml . }}
{{- end }}
{{- $theirs := include "hybrid.theirContainers" . | fromJsonArray }}
{{- if or .keeper $theirs }}
initContainers:
  {{- with $theirs }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- if .keeper }}
  - name: dags
    image: {{ .image | quote }}
    restartPolicy: Always
    # An image from before DAG versions has no such program, and needs none.
    command: [catatonit, --, sh, -c, "exec $(command -v airflow-hybrid-dags || echo sleep infinity)"]
    resources: {requests: {cpu: 1m, memory: 32Mi}, limits: {memory: 512Mi}}
    securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
    volumeMounts:
      - {name: airflow-settings, mountPath: /etc/airflow-hybrid, readOnly: true}
      - {name: airflow-dags, mountPath: /tmp/airflow-dags}
  {{- end }}
{{- end }}
volumes:
  - name: airflow-settings
    projected:
      defaultMode: 0440
      sources:
        - secret: {name: {{ $release }}-{{ .secret | default .name }}}
        {{- if has .name (list "dag-processor" "promote") }}
        - secret: {name: {{ $release }}-dags}
        {{- end }}
        {{- range $file := .keys }}
        {{- $source := include "hybrid.key" (list $.root $file) | fromJson }}
        {{- if eq $file "server.pem" }}
        {{- $_ := set $source "key" (get (include "hybrid.certificates" $.root | fromJson) $.name).key }}
        {{- end }}
        - secret: {name: {{ $source.name | quote }}, items: [{key: {{ $source.key | quote }}, path: {{ $file }}}]}
        {{- end }}
        {{- range regexFindAll `\{"fromSecret":\{"key":"[\w.-]+","name":"[a-z0-9.-]+"\}\}` (get .files "settings.json") -1 | uniq }}
        {{- with (fromJson .).fromSecret }}
        - secret: {name: {{ .name | quote }}, items: [{key: {{ .key | quote }}, path: secret_{{ .name }}_{{ .key }}}]}
        {{- end }}
        {{- end }}
  - {name: airflow-tmp, emptyDir: {}}
  {{- if .keeper }}
  - {name: airflow-dags, emptyDir: {}}
  {{- end }}
  {{- range .claims }}
  - {name: {{ . }}, persistentVolumeClaim: {claimName: {{ $release }}-{{ . }}}}
  {{- else }}
  - {name: airflow-home, emptyDir: {}}
  - {name: airflow-spool, emptyDir: {}}
  - {name: airflow-status, emptyDir: {}}
  - {name: airflow-shm, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
  {{- end }}
  {{- with .pod.volumes }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* The user's init containers and sidecars, as JSON. As Kubernetes' own sidecars, they start first, stop last, and let a Job end. */}}
{{- define "hybrid.theirContainers" -}}
{{- $theirs := .pod.initContainers | default list }}
{{- $restricted := dict "allowPrivilegeEscalation" false "capabilities" (dict "drop" (list "ALL")) }}
{{- range .pod.containers }}
{{- $sidecar := set (deepCopy .) "restartPolicy" "Always" }}
{{- $_ := set $sidecar "image" (.image | default $.image) }}
{{- $theirs = append $theirs (set $sidecar "securityContext" (.securityContext | default $restricted)) }}
{{- end }}
{{- $taken := list (empty .keeper | ternary "" "dags") }}
{{- range .containers | default (list .) }}
{{- $taken = append $taken (last .args) }}
{{- end }}
{{- range $theirs }}
{{- if has .name $taken }}
{{- fail (printf "\nThe pod of %s would have two containers named %s. Rename yours, in containers or initContainers of its `pod`." $.name .name) }}
{{- end }}
{{- $taken = append $taken .name }}
{{- end }}
{{- toJson $theirs }}
{{- end }}

{{/* A container without its probes. A service's has the volume `data` at /data. */}}
{{- define "hybrid.container" -}}
name: {{ last .args }}
image: {{ .image | quote }}
imagePullPolicy: IfNotPresent
args: {{ toJson .args }}
resources: {{ toJson .resources }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- with pick .pod "env" "envFrom" }}
{{ toYaml . }}
{{- end }}
volumeMounts:
  - {name: airflow-settings, mountPath: /etc/airflow-hybrid, readOnly: true}
  - {name: airflow-tmp, mountPath: /tmp}
  {{- if .keeper }}
  - {name: airflow-dags, mountPath: /tmp/airflow-dags, readOnly: true}
  {{- end }}
  {{- if not .claims }}
  - {name: airflow-home, mountPath: /home/airflow}
  - {name: airflow-spool, mountPath: /var/spool/airflow}
  - {name: airflow-status, mountPath: /run/airflow}
  {{- if not (contains `"mountPath":"/dev/shm` (toJson .pod.volumeMounts)) }}
  - {name: airflow-shm, mountPath: /dev/shm}
  {{- end }}
  {{- else if .data }}
  - {name: {{ .data }}, mountPath: /data}
  {{- end }}
  {{- with .pod.volumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* A component writes this file from its main loop, so no probe imports Airflow. */}}
{{- define "hybrid.probes" -}}
startupProbe:
  exec: &well
    command: [grep, --quiet, '"problem": ""', /run/airflow/status.json]
  periodSeconds: 3
  timeoutSeconds: 10
  # It waits here for the database and its migration.
  failureThreshold: 30000
readinessProbe:
  {{- if .generation }}
  # The pods before it stay until the roster has given it the work.
  exec:
    command: [grep, --quiet, '"problem": "".*"mode": "serving"', /run/airflow/status.json]
  {{- else }}
  exec: *well
  {{- end }}
  periodSeconds: 10
  timeoutSeconds: 10
{{- /* Of a scheduler that runs tasks itself, only the image knows when its end would end some. */}}
{{- if not (and (eq .name "scheduler") .keeper) }}
livenessProbe:
  exec:
    command: [find, /run/airflow/status.json, -mmin, "+5", -exec, "false", "{}", +]
  periodSeconds: 60
  timeoutSeconds: 10
{{- end }}
{{- end }}
