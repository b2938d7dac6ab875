{{/*
What an Airflow container reads, as JSON: its `files`, and the `keys` to mount beside them.
Takes `root`, the `parts` that it needs, and its `own` settings. docs/architecture.md describes settings.json.
*/}}
{{- define "hybrid.settings" -}}
{{- $root := .root }}
{{- $v := $root.Values }}
{{- $sets := include "hybrid.sets" $root | fromJson }}
{{- $files := dict }}
{{- $keys := list "ca.crt" }}

{{- with $v.taskCa }}
{{- $_ := set $files "task-ca.crt" . }}
{{- end }}
{{- $trust := dict }}
{{- range $service := list "database" "broker" "logs" }}
{{- $given := get $v $service }}
{{- $_ := set $trust $service (dict "tls" $given.tls "ca" "/etc/ssl/certs/ca-certificates.crt") }}
{{- with $given.ca }}
{{- $_ := set $files (printf "%s-ca.crt" $service) . }}
{{- $_ := set (get $trust $service) "ca" (printf "/etc/airflow-hybrid/%s-ca.crt" $service) }}
{{- end }}
{{- end }}
{{- $database := dict "host" (include "hybrid.host" (list $root "database")) "port" 6432 }}
{{- if $v.database.host }}
{{- $database = merge (pick $v.database "host" "port") $trust.database }}
{{- end }}

{{- $hybrid := dict "longest_task" $v.timeouts.longestTask "longest_outage" $v.timeouts.longestOutage }}
{{- $folders := list }}
{{- range $v.triggerer.pod.volumeMounts | default $v.pod.volumeMounts }}
{{- $folders = append $folders .mountPath }}
{{- end }}
{{- range $option, $names := dict "triggerer_folders" $folders "preload" $v.preload "speed_hooks_off" $v.speedHooksOff "git_dags" $v.gitDags "metrics" $v.metrics.enabled }}
{{- if $names }}
{{- $_ := set $hybrid $option $names }}
{{- end }}
{{- end }}
{{- $settings := dict
  "format" 1
  "url" (trimSuffix "/" $v.url)
  "control" (printf "https://%s:8080" (include "hybrid.host" (list $root "api-server")))
  "executors" (list (empty $sets | ternary "LocalExecutor" "CeleryExecutor") (ternary "KubernetesExecutor" "" $v.tasks.enabled) | compact)
  "config" (set (deepCopy $v.config) "hybrid" $hybrid)
  "env" (deepCopy $v.env)
  "logs" (dict "url" (printf "https://%s:8443" (include "hybrid.host" (list $root "logs"))))
}}

{{- $keyIds := dict "log-writer" $v.logs.writerKeyId "log-reader" $v.logs.readerKeyId }}
{{- with $v.logs.bucket }}
{{- $bucket := merge (dict "name" . "key_ids" $keyIds) (pick $v.logs "prefix" "endpoint" "region") $trust.logs }}
{{- $_ := set $settings "logs" (dict "bucket" $bucket) }}
{{- end }}
{{- range $login, $_ := $keyIds }}
{{- if has $login $.parts }}
{{- $keys = append $keys $login }}
{{- end }}
{{- end }}

{{- if and (has "reporter" .parts) $v.metrics.enabled }}
{{- $keys = append $keys "reporter" }}
{{- end }}

{{- if has "people" .parts }}
{{- with $v.webserverConfig }}
{{- $_ := set $hybrid "webserver_config" . }}
{{- end }}
{{- if $v.metrics.enabled }}
{{- $_ := set $hybrid "metrics_token" (dict "fromSecret" (include "hybrid.key" (list $root "metrics") | fromJson)) }}
{{- $standing := list }}
{{- range $name, $set := $sets }}
{{- if ternary .autoscaling.min .replicas .autoscaling.enabled }}
{{- $standing = append $standing $name }}
{{- end }}
{{- end }}
{{- $_ := set (set $settings "workers" $standing) "dumps" (empty $v.database.host) }}
{{- end }}
{{- end }}

{{- if has "database" .parts }}
{{- $keys = concat $keys (list "database" "fernet" "jwt" "session") }}
{{- $settings = mergeOverwrite $settings (deepCopy (dict "config" $v.controlConfig "env" $v.controlEnv "awaits_setup" true)) }}
{{- if and $v.image.extras (not (has "another-image" .parts)) }}
{{- $_ := set $settings "extra_images" $v.image.extras }}
{{- end }}
{{- $_ := set $settings "database" (merge (pick $v.database "name" "user") $database) }}
{{- if not $v.database.host }}
{{- $_ := set $settings.database "session_name" "airflow_session" }}
{{- end }}
{{- end }}

{{- if and (has "celery" .parts) $sets }}
{{- $keys = append $keys "broker" }}
{{- $broker := dict "host" (include "hybrid.host" (list $root "broker")) "port" 6379 }}
{{- if $v.broker.host }}
{{- $usual := eq $v.broker.engine "redis" | ternary 6379 (ternary 5671 5672 $v.broker.tls) }}
{{- $broker = merge (dict "port" ($v.broker.port | default $usual)) (pick $v.broker "host" "engine" "user" "database") $trust.broker }}
{{- end }}
{{- $_ := set (set $settings "format" 2) "celery" (dict "broker" $broker) }}
{{- end }}

{{- if and (has "kubernetes" .parts) $v.tasks.enabled }}
{{- $_ := set $hybrid "pod_pending_timeout" $v.timeouts.podPending }}
{{- $_ := set $settings "warm_pods" $v.tasks.warmPods }}
{{- $_ := set $settings "most_pods" $v.tasks.maxPods }}
{{- $_ := set $settings "image" (include "hybrid.image" $root) }}
{{- $_ := set $settings "kubernetes" (dict
  "namespace" (include "hybrid.taskNamespace" $root)
  "in_cluster" true
  "service_account" (printf "%s-task" $root.Release.Name)
  "pull_secrets" (prepend $v.pullSecrets (printf "%s-pull" $root.Release.Name))
  "secret" (printf "%s-settings" $root.Release.Name)
  "keys_secret" (printf "%s-keys" $root.Release.Name)
  "memory_limit" (dig "limits" "memory" "0" $v.tasks.resources | toString)
  "pod" $v.tasks.pod
) }}
{{- end }}

{{- if has "capacity" .parts }}
{{- $slots := 0 }}
{{- range $sets }}
{{- $slots = add $slots (mul .concurrency (ternary .autoscaling.max .replicas .autoscaling.enabled)) }}
{{- end }}
{{- /* Rounded up, so that most changes to a worker set restart nothing else. */}}
{{- $slots = empty $sets | ternary $v.scheduler.localSlots (mul 64 (max 1 (div (add $slots 63) 64))) }}
{{- $_ := set $settings "capacity" (dict "slots" $slots "pods" (ternary $v.tasks.maxPods 0 $v.tasks.enabled) "local" (empty $sets)) }}
{{- end }}

{{- $_ := set $files "settings.json" (mergeOverwrite $settings (.own | default dict) | toJson) }}
{{- dict "files" $files "keys" $keys | toJson }}
{{- end }}
