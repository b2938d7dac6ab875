{{/*
Every template begins with this. A key whose last line is commented out is null, and Helm then drops its default too.
A template cannot read values.yaml, so `make docs` copies it to defaults.json.
*/}}
{{- define "hybrid.defaults" -}}
{{- $defaults := .Files.Get "defaults.json" | fromJson }}
{{- include "hybrid.fill" (list .Values $defaults) }}
{{- $rules := .Files.Get "rules.json" | fromJson }}
{{- range $name, $part := $defaults }}
{{- if and (kindIs "map" $part) (hasKey $part "resources") }}
{{- include "hybrid.fit" (list $rules (get $.Values $name).resources $part.resources) }}
{{- end }}
{{- end }}
{{- range $set := .Values.workers.sets }}
{{- range $part := append (values $set) $set }}
{{- if kindIs "map" $part }}
{{- include "hybrid.fill" (list $part dict) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes a list: a mapping, which loses its nulls, and its defaults. Null removes a set or a resource, and is a value to FAB. */}}
{{- define "hybrid.fill" -}}
{{- $given := first . }}
{{- range $key, $value := $given }}
{{- if kindIs "invalid" $value }}
{{- $_ := unset $given $key }}
{{- end }}
{{- end }}
{{- range $key, $default := last . }}
{{- if not (hasKey $given $key) }}
{{- $_ := set $given $key $default }}
{{- else if and (kindIs "map" $default) (ne $key "webserverConfig") }}
{{- include "hybrid.fill" (list (get $given $key) (has $key (list "sets" "resources") | ternary dict $default)) }}
{{- end }}
{{- end }}
{{- end }}

{{- define "hybrid.labels" -}}
app.kubernetes.io/name: airflow-hybrid
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes a list: the root, the component. */}}
{{- define "hybrid.selector" -}}
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* The metadata of an object. Takes a list: the root, the name's last part and, unless it is the release's, the namespace. */}}
{{- define "hybrid.metadata" -}}
{{- $root := first . -}}
metadata:
  name: {{ $root.Release.Name }}-{{ index . 1 }}
  namespace: {{ eq (len .) 3 | ternary (last .) $root.Release.Namespace | quote }}
  labels: {{- include "hybrid.labels" $root | nindent 4 }}
{{- end }}

{{/* A Secret's data, from file names and their text. */}}
{{- define "hybrid.files" -}}
data:
  {{- range $name, $text := . }}
  {{ $name | quote }}: {{ b64enc $text | quote }}
  {{- end }}
{{- end }}

{{/* The Secret and key that hold one of our keys, as JSON. Takes a list: the root, the key's name. */}}
{{- define "hybrid.key" -}}
{{ get (first .).Values.secrets (last .) | default (dict "name" (printf "%s-keys" (first .).Release.Name) "key" (last .)) | toJson }}
{{- end }}

{{- define "hybrid.image" -}}
{{ .Values.image.repository }}@{{ .Values.image.digest }}
{{- end }}

{{- define "hybrid.taskNamespace" -}}
{{ .Values.tasks.namespace | default (printf "%s-%s-tasks" .Release.Namespace .Release.Name) }}
{{- end }}

{{/* A Service's DNS name. Takes a list: the root, the component. */}}
{{- define "hybrid.host" -}}
{{ (first .).Release.Name }}-{{ last . }}.{{ (first .).Release.Namespace }}.svc
{{- end }}

{{/* The names on each server's certificate, as JSON. Other names make another key, so no pod starts with a stale one. */}}
{{- define "hybrid.certificates" -}}
{{- $servers := dict }}
{{- range $server := list "api-server" "database" "broker" "logs" }}
{{- $names := list (include "hybrid.host" (list $ $server)) }}
{{- if eq $server "api-server" }}
{{- $names = concat $names (list "localhost" "127.0.0.1" (urlParse $.Values.url).hostname) | compact | uniq }}
{{- end }}
{{- $_ := set $servers $server (dict "key" (printf "%s-%s.pem" $server (toJson $names | sha256sum | trunc 8)) "names" $names) }}
{{- end }}
{{- toJson $servers }}
{{- end }}

{{/* Each worker set with its defaults filled in, as JSON. */}}
{{- define "hybrid.sets" -}}
{{- $sets := dict }}
{{- if and .Values.workers.enabled (not .Values.hosted) }}
{{- $rules := .Files.Get "rules.json" | fromJson }}
{{- $usual := (.Files.Get "defaults.json" | fromJson).workers.defaults.resources }}
{{- range $name, $own := .Values.workers.sets }}
{{- if kindIs "map" $own }}
{{- $set := mergeOverwrite (dict "queues" (list $name)) (deepCopy $.Values.workers.defaults) (deepCopy $own) }}
{{- if not (or (dig "resources" "requests" "memory" "" $set) (dig "resources" "limits" "memory" "" $set)) }}
{{- $memory := dict "memory" (printf "%dMi" (add 768 (mul 256 $set.concurrency))) }}
{{- $set = mergeOverwrite $set (dict "resources" (dict "requests" $memory "limits" $memory)) }}
{{- end }}
{{- include "hybrid.fit" (list $rules $set.resources $usual) }}
{{- $_ := set $sets $name $set }}
{{- end }}
{{- end }}
{{- end }}
{{- toJson $sets }}
{{- end }}
