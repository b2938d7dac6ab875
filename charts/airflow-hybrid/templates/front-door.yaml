{{- include "hybrid.defaults" . }}
{{- if not .Values.hosted }}
{{- $service := printf "%s-api-server" .Release.Name }}
{{- $host := include "hybrid.host" (list . "api-server") }}
{{- $url := urlParse .Values.url }}
{{- $path := trimSuffix "/" $url.path | default "/" }}
apiVersion: v1
kind: Service
{{ include "hybrid.metadata" (list . "api-server") }}
  {{- with .Values.apiServer.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.apiServer.service.type }}
  selector: {{- include "hybrid.selector" (list . "api-server") | nindent 4 }}
  ports:
    - {name: https, port: 8080, appProtocol: https}
{{- if .Values.ingress.enabled }}
{{- $verify := dict
  "nginx.ingress.kubernetes.io/backend-protocol" "HTTPS"
  "nginx.ingress.kubernetes.io/proxy-ssl-verify" "on"
  "nginx.ingress.kubernetes.io/proxy-ssl-name" $host
  "nginx.ingress.kubernetes.io/proxy-ssl-secret" (printf "%s/%s-keys" .Release.Namespace .Release.Name)
}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
{{ include "hybrid.metadata" (list . "api-server") }}
  annotations: {{- mergeOverwrite $verify .Values.ingress.annotations | toYaml | nindent 4 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $url.hostname }}]
      {{- with .Values.ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $url.hostname }}
      http:
        paths:
          - path: {{ quote $path }}
            pathType: Prefix
            backend:
              service: {name: {{ $service }}, port: {name: https}}
{{- end }}
{{- with .Values.route.parentRefs }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
{{ include "hybrid.metadata" (list $ "api-server") }}
spec:
  parentRefs: {{- toYaml . | nindent 4 }}
  hostnames: [{{ quote $url.hostname }}]
  rules:
    - matches:
        - path: {type: PathPrefix, value: {{ quote $path }}}
      backendRefs:
        - {name: {{ $service }}, port: 8080}
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
{{ include "hybrid.metadata" (list $ "api-server") }}
spec:
  targetRefs:
    - {group: "", kind: Service, name: {{ $service }}}
  validation:
    hostname: {{ $host }}
    caCertificateRefs:
      - {group: "", kind: ConfigMap, name: {{ $.Release.Name }}-ca}
{{- end }}
{{- end }}
