apiVersion: v1
kind: ServiceAccount
{{ include "metadata" (list . "scheduler" .Release.Namespace) }}
automountServiceAccountToken: false
---
# A token in a Secret lasts until the Secret is deleted. Many clusters end a requested one after a day.
apiVersion: v1
kind: Secret
{{ include "metadata" (list . "scheduler" .Release.Namespace) }}
  annotations:
    kubernetes.io/service-account.name: {{ .Release.Name }}-scheduler
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "metadata" (list . "scheduler" .Values.tasks.namespace) }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, patch, delete]
  # To say why a proof pod failed.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "metadata" (list . "scheduler" .Values.tasks.namespace) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ .Release.Name }}-scheduler
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name }}-scheduler
    namespace: {{ .Release.Namespace | quote }}
