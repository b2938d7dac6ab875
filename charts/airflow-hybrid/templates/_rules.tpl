{{/*
What plan.yml refuses or adjusts. `make docs` writes the plan's own tables to rules.json and image.json, and
tests/unit/test_chart_rules.py holds the two against each other. A check prints a line for each problem, and never a secret.
*/}}

{{/* A quantity as a plain number, or nothing if it is none. Takes a list: the rules, the quantity. */}}
{{- define "hybrid.amount" -}}
{{- $text := toString (last .) }}
{{- $number := regexFind `^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?` $text }}
{{- $unit := get (first .).units (trimPrefix $number $text) }}
{{- if and $number $unit }}
{{- mulf $number $unit }}
{{- end }}
{{- end }}

{{/* Where a request is above its limit, the one that is still at its default gives way. Takes a list: the rules, the resources, their defaults. */}}
{{- define "hybrid.fit" -}}
{{- $rules := first . }}
{{- $requests := (index . 1).requests | default dict }}
{{- $limits := (index . 1).limits | default dict }}
{{- range $name, $limit := $limits }}
{{- $request := get $requests $name }}
{{- $most := include "hybrid.amount" (list $rules $limit) }}
{{- if and $most (gt (include "hybrid.amount" (list $rules $request) | float64) (float64 $most)) }}
{{- if eq (toString $limit) (dig "limits" $name "" (last $)) }}
{{- $_ := set $limits $name $request }}
{{- else if eq (toString $request) (dig "requests" $name "" (last $)) }}
{{- $_ := set $requests $name $limit }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes `rules`, `where`, `resources`, and whether tasks run in them. */}}
{{- define "hybrid.check.resources" -}}
{{- $amounts := dict }}
{{- range $side, $given := .resources }}
{{- range $name, $quantity := $given }}
{{- $amount := include "hybrid.amount" (list $.rules $quantity) }}
{{- if $amount }}
{{- $_ := set $amounts (print $side $name) (float64 $amount) }}
{{- if and $.tasks (eq $name "memory") (lt (float64 $amount) (mulf 16 $.rules.units.Mi)) }}
{{ $.where }}.resources.{{ $side }}.memory is under 16Mi. Give it a unit, as in 4Gi.
{{- end }}
{{- else if not (kindIs "invalid" $quantity) }}
{{ $.where }}.resources.{{ $side }}.{{ $name }} must be an amount such as 500m or 4Gi, and is "{{ $quantity }}".
{{- end }}
{{- end }}
{{- end }}
{{- range $name, $_ := .resources.limits }}
{{- if and (hasKey $amounts (print "limits" $name)) (gt (get $amounts (print "requests" $name) | float64) (get $amounts (print "limits" $name))) }}
{{ $.where }}.resources requests more {{ $name }} than its limit. Raise the limit, or lower the request.
{{- end }}
{{- end }}
{{- end }}

{{/* Takes `rules`, `image`, `where` and `config`. Misspelt names are left to the setup Job, which can ask Airflow. */}}
{{- define "hybrid.check.options" -}}
{{- range $section, $options := .config }}
{{- range $option, $value := $options }}
{{- $name := printf "%s.%s" $section $option }}
{{- $plain := regexReplaceAll "_(cmd|secret)$" $name "" }}
{{- $instead := get $.image.retired $name | default (get $.image.retired $plain) }}
{{- $kind := get $.rules.kinds (printf "%s.%s" (replace "." "_" $section) $option) }}
{{- if or (eq $section "hybrid") (has $name $.image.managed) (has $plain $.image.managed) }}
{{ $.where }}.{{ $name }} follows from the chart's other values. Remove it.
{{- else if $instead }}
{{ $.where }}.{{ $name }} is an option of Airflow 2. {{ $instead }}.
{{- else if and $kind (not (hasPrefix `{"fromSecret":` (toJson $value))) }}
{{- $text := kindIs "invalid" $value | ternary "" (toString $value) | trim | lower }}
{{- $number := regexMatch `^[-+]?(inf|(\d[\d_]*\.?\d*|\.\d+)(e[-+]?\d+)?)$` $text }}
{{- $fits := dict
  "boolean" (or (has (splitList "#" $text | first | trim) $.rules.booleans) (deepEqual (list $option $text) $.rules.thirdState))
  "integer" (and $number (ne $text "inf") (eq (floor $text) (float64 $text)))
  "number" $number
}}
{{- if not (or (get $fits (trimSuffix "?" $kind)) (and (hasSuffix "?" $kind) (not $text))) }}
{{ $.where }}.{{ $name }} must be {{ get $.rules.wanted (trimSuffix "?" $kind) }}.
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* The options that would end a task sooner than `timeouts` promises. No container starts with one. Takes `rules` and `values`. */}}
{{- define "hybrid.check.timeouts" -}}
{{- $rules := .rules }}
{{- $t := .values.timeouts }}
{{- /* Only the scheduler is told podPending. The other containers assume its default. */}}
{{- $pending := max $rules.patience.pod_pending_timeout (ternary $t.podPending 0 .values.tasks.enabled) }}
{{- $patience := dict "longest_task" $t.longestTask "longest_outage" $t.longestOutage "pod_pending_timeout" $pending }}
{{- $advice := printf "to survive a task of %d s and an outage of %d s. Change it, or lower timeouts.longestTask or timeouts.longestOutage." (int $t.longestTask) (int $t.longestOutage) }}
{{- $numbers := dict
  "workers.execution_api_retries" (divf $t.longestOutage $rules.wait | ceil | addf 1)
  "workers.execution_api_retry_wait_min" $rules.wait
  "workers.execution_api_retry_wait_max" (mulf 2 $rules.wait)
}}
{{- $places := dict }}
{{- /* First as tasks see them, and then as the control components do. */}}
{{- range $where := list "config" "controlConfig" }}
{{- range $section, $options := get $.values $where }}
{{- range $option, $value := $options }}
{{- $name := printf "%s.%s" $section $option }}
{{- /* A Secret cannot be read from here, so it counts as enough. */}}
{{- $_ := set $numbers $name (kindIs "map" $value | ternary 1e9 (toString $value | trim | replace "_" "" | float64)) }}
{{- $_ := set $places $name $where }}
{{- end }}
{{- end }}
{{- range $rules.floors }}
{{- $name := join "." .option }}
{{- $least := .seconds }}
{{- range $promise, $times := .times }}
{{- $least = add $least (mul $times (get $patience $promise)) }}
{{- end }}
{{- if and (hasKey $places $name) (lt (get $numbers $name) (float64 $least)) }}
{{ get $places $name }}.{{ $name }} must be at least {{ $least }} {{ $advice }}
{{- end }}
{{- end }}
{{- $wait := minf (get $numbers "workers.execution_api_retry_wait_min") (get $numbers "workers.execution_api_retry_wait_max") }}
{{- if and (get (get $.values $where) "workers") (lt (get $numbers "workers.execution_api_retries" | mulf $wait) (float64 $t.longestOutage)) }}
{{ $where }}.workers.execution_api_retries times execution_api_retry_wait_min must be at least {{ int $t.longestOutage }} {{ $advice }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes `rules` and `values`. */}}
{{- define "hybrid.check.connections" -}}
{{- $uri := .rules.uri }}
{{- range $id, $given := .values.connections }}
{{- if kindIs "string" $given }}
{{- if not (regexMatch $uri.shape (trim $given)) }}
connections.{{ $id }} must be a URI such as postgres://USER:PASSWORD@HOST/DATABASE, or a mapping of fields.
{{- else if or (contains "#" $given) (and (regexMatch $uri.cut $given) (not (regexMatch $uri.port $given))) }}
connections.{{ $id }} has a #, / or ? that a URI must percent-encode. Write it as a mapping of fields.
{{- end }}
{{- end }}
{{- end }}
{{- end }}
