{{- range $set, $worker := .Values.hosted.workers }}
{{- $name := printf "worker-%s" $set }}
---
apiVersion: v1
kind: Secret
{{ include "metadata" (list $ (printf "%s-%s" $name $worker.generation) $.Release.Namespace) }}
{{ include "files" $worker.files }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "metadata" (list $ $name $.Release.Namespace) }}
spec:
  replicas: {{ $worker.replicas | int }}
  selector:
    matchLabels:
      app.kubernetes.io/instance: {{ $.Release.Name }}
      app.kubernetes.io/component: {{ $name }}
  template:
    metadata:
      labels:
        {{- include "labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $name }}
    spec:
      serviceAccountName: {{ $.Release.Name }}-worker
      enableServiceLinks: false
      # A replaced worker takes nothing new, and has a week to finish its tasks.
      terminationGracePeriodSeconds: 604800
      securityContext:
        runAsNonRoot: true
        runAsUser: 50000
        runAsGroup: 50000
        fsGroup: 50000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: {{ $worker.image | quote }}
          args: [worker]
          resources:
            requests: {cpu: 100m, memory: {{ $worker.memory }}}
            limits: {memory: {{ $worker.memory }}}
          readinessProbe:
            exec:
              command: [grep, --quiet, '"problem": ""', /run/airflow/status.json]
            periodSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/airflow-hybrid, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: home, mountPath: /home/airflow}
            - {name: spool, mountPath: /var/spool/airflow}
            - {name: status, mountPath: /run/airflow}
      volumes:
        - name: settings
          secret: {secretName: {{ $.Release.Name }}-{{ $name }}-{{ $worker.generation }}, defaultMode: 0440}
        - {name: tmp, emptyDir: {}}
        - {name: home, emptyDir: {}}
        - {name: spool, emptyDir: {}}
        - {name: status, emptyDir: {}}
{{- end }}
