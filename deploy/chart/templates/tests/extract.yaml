# `helm test`: makes a tiny world and has the cluster extract its features, through TLS, the token and the workers.
{{- $extract := list "extract" "--follows=follows.csv" "--users=users.csv" "--posts=posts.csv" "--predict-at=20" "--viral-at=80" "--out=results" }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "groundswell.name" . }}-test
  labels: {{- include "groundswell.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        {{- include "groundswell.selector" . | nindent 8 }}
        app.kubernetes.io/component: client
      annotations: {{ toJson .Values.clients.podAnnotations }}
    spec:
      {{- include "groundswell.clientPod" (list . (dict "args" $extract)) | nindent 6 }}
      initContainers:
        - name: synth
          {{- include "groundswell.container" . | nindent 10 }}
          args: [synth, --size=tiny, --out=/tmp]
          resources: {{ toJson .Values.clients.resources }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
