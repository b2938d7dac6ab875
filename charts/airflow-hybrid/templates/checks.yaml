{{- include "hybrid.defaults" . }}
{{- /* What values.schema.json could refuse only in words that help nobody. This file makes no object. */}}
{{- $v := .Values }}
{{- $problems := list }}
{{- $taskNamespace := include "hybrid.taskNamespace" . }}
{{- if and $v.tasks.enabled (eq $taskNamespace .Release.Namespace) }}
{{- $problems = append $problems "tasks.namespace must not be the release's namespace: a task could mount the scheduler's token there." }}
{{- end }}
{{- if and $v.tasks.enabled (gt (len $taskNamespace) 63) }}
{{- $problems = append $problems (printf "The name %s is too long for a namespace. Set tasks.namespace." $taskNamespace) }}
{{- end }}

{{- if has $v.podOperator.namespace (list $taskNamespace .Release.Namespace) }}
{{- $problems = append $problems "Any task can make pods in podOperator.namespace, so it must be a namespace of its own." }}
{{- end }}

{{- if not $v.hosted }}
{{- $sets := include "hybrid.sets" . | fromJson }}
{{- $taskContainers := list }}
{{- range concat ($v.tasks.pod.containers | default list) ($v.tasks.pod.initContainers | default list) }}
{{- $taskContainers = append $taskContainers .name }}
{{- end }}
{{- $rules := list
  (list (regexMatch "^[a-z][a-z0-9-]{0,29}$" .Release.Name)
    "The release's name must be up to 30 lower-case letters, digits and hyphens, with a letter first.")
  (list (regexMatch "^[a-z0-9][a-z0-9.-]*(:[0-9]+)?(/[a-z0-9][a-z0-9._-]*)+$" $v.image.repository)
    "image.repository must be like registry.example.com/team/airflow, with no tag. `make image` pushes there.")
  (list (and (regexMatch "^sha256:[0-9a-f]{64}$" $v.image.digest) (not $v.image.tag))
    "image.digest must be the sha256:... that `make image` printed. A tag such as latest is refused, because it can move.")
  (list (regexMatch "^(sha256:[0-9a-f]{64})?$" $v.image.dags)
    "image.dags must be a sha256:... that `make image` printed.")
  (list (regexMatch "^(https://[a-z0-9.-]+(:[0-9]+)?(/[\\w~-][\\w.~-]*)*/?)?$" $v.url)
    "url must be like https://airflow.example.com/optional/path.")
  (list (or $v.url (not (or $v.ingress.enabled $v.route.parentRefs)))
    "An Ingress or a route needs url.")
  (list (or $v.broker.host (eq $v.broker.engine "redis"))
    "The bundled broker is Redis. For RabbitMQ, set broker.host.")
  (list (or $v.broker.user (eq $v.broker.engine "redis"))
    "RabbitMQ needs broker.user.")
  (list (or $sets (not $v.workers.enabled))
    "workers.sets has no set. A name with nothing under it removes that set, so write `NAME: {}` to keep it. To run tasks in the scheduler, turn workers.enabled off.")
  (list (or $sets (not $v.broker.host))
    "broker.host is set, and there are no workers to use it.")
  (list (or $v.database.host (eq (pick $v.database "name" "user" | toJson) `{"name":"airflow","user":"airflow"}`))
    "The names of databases and roles are for an external PostgreSQL. Set database.host.")
  (list (or $v.logs.bucket (not (or $v.logs.endpoint $v.logs.writerKeyId $v.logs.readerKeyId)))
    "logs.endpoint and the key ids need logs.bucket.")
  (list (not (has "base" $taskContainers))
    "tasks.pod has a container named base, which is the task's own. Give it another name.")
  (list (not (contains "PRIVATE KEY" $v.taskCa))
    "taskCa holds a private key, which every task could read. Keep only the certificates.")
  (list (or $v.metrics.enabled (not $v.metrics.serviceMonitor))
    "metrics.serviceMonitor needs metrics.enabled.")
  (list (not (contains `{"fromSecret":` (toJson $v.config)))
    "Task pods cannot mount a Secret that config names. Put that option in controlConfig.")
  (list (not (and $v.podOperator.namespace (hasKey $v.connections "kubernetes_default")))
    "podOperator.namespace makes the Connection kubernetes_default. Give yours another id.")
  (list (eq (eq (get $v.webserverConfig "AUTH_TYPE") "ldap") (hasKey $v.webserverConfig "AUTH_LDAP_SERVER"))
    "webserverConfig must have both AUTH_TYPE: ldap and AUTH_LDAP_SERVER, or neither.")
  (list (eq (eq (get $v.webserverConfig "AUTH_TYPE") "oauth") (hasKey $v.webserverConfig "OAUTH_PROVIDERS"))
    "webserverConfig must have both AUTH_TYPE: oauth and OAUTH_PROVIDERS, or neither.")
}}
{{- range $rules }}
{{- if not (first .) }}
{{- $problems = append $problems (last .) }}
{{- end }}
{{- end }}

{{- $needs := dict
  "database" $v.database.host "broker" $v.broker.host
  "log-writer" $v.logs.writerKeyId "log-reader" $v.logs.readerKeyId
}}
{{- range $name, $needed := $needs }}
{{- if and $needed (not (get $v.secrets $name)) }}
{{- $problems = append $problems (printf "An external service needs its password. Set secrets.%s to {name: SECRET, key: KEY}." $name) }}
{{- end }}
{{- end }}

{{- range $name, $set := $sets }}
{{- if has "kubernetes" $set.queues }}
{{- $problems = append $problems (printf "workers.sets.%s must not serve the queue kubernetes: its tasks run in pods." $name) }}
{{- end }}
{{- if and $set.extraImage (not (hasKey $v.image.extras $set.extraImage)) }}
{{- $problems = append $problems (printf "workers.sets.%s runs the extra image %s. Put the digest that `make image` printed in image.extras." $name $set.extraImage) }}
{{- end }}
{{- if gt (int $set.autoscaling.min) (int $set.autoscaling.max) }}
{{- $problems = append $problems (printf "workers.sets.%s has autoscaling.min above autoscaling.max." $name) }}
{{- end }}
{{- end }}

{{- range $name, $_ := $v.gitDags }}
{{- if not (regexMatch `^(https://[^/@\s]+/|ssh://[^/:\s]+(:\d+)?/|\w[\w.-]*@[\w.-]+:)\S+$` .url) }}
{{- $problems = append $problems (printf "gitDags.%s.url must be HTTPS or SSH, with no password. Put that in a Connection." $name) }}
{{- else if not (or (hasPrefix "https:" .url) (and .connection .known_hosts)) }}
{{- $problems = append $problems (printf "gitDags.%s uses SSH, and so needs connection and known_hosts." $name) }}
{{- end }}
{{- end }}

{{- $image := .Files.Get "image.json" | fromJson }}
{{- range $v.speedHooksOff }}
{{- if not (has . $image.hooks) }}
{{- $problems = append $problems (printf "speedHooksOff has %s, and takes only %s." . (join ", " $image.hooks)) }}
{{- end }}
{{- end }}
{{- $given := dict "rules" (.Files.Get "rules.json" | fromJson) "image" $image "values" $v }}
{{- $found := list (include "hybrid.check.timeouts" $given) (include "hybrid.check.connections" $given) }}
{{- range list "config" "controlConfig" }}
{{- $found = append $found (include "hybrid.check.options" (set (set $given "where" .) "config" (get $v .))) }}
{{- end }}
{{- $sized := pick $v "apiServer" "scheduler" "dagProcessor" "triggerer" "tasks" "database" "broker" "logs" }}
{{- range $name, $set := $sets }}
{{- $_ := set $sized (print "workers.sets." $name) $set }}
{{- end }}
{{- range $where, $_ := $sized }}
{{- $it := dict "rules" $given.rules "where" $where "resources" .resources "tasks" (regexMatch "^(tasks|workers)" $where) }}
{{- $found = append $found (include "hybrid.check.resources" $it) }}
{{- end }}
{{- $problems = concat $problems (join "" $found | splitList "\n" | compact | uniq) }}
{{- range $name, $_ := merge dict $v.env $v.controlEnv }}
{{- if regexMatch "^AIRFLOW__\\w+__\\w+$" $name }}
{{- $problems = append $problems (printf "%s is an Airflow option. Put it in config or controlConfig." $name) }}
{{- end }}
{{- end }}
{{- end }}

{{- if $problems }}
{{- fail (printf "\n%s" (join "\n" $problems)) }}
{{- end }}
