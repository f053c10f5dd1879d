{{- $name := printf "%s-workers" (include "groundswell.name" .) }}
{{- $workers := .Values.workers }}
{{- $selector := set (include "groundswell.selector" . | fromYaml) "app.kubernetes.io/component" "worker" | toJson }}
# The coordinator finds the workers by resolving this name every few seconds, so scaling never restarts it.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "groundswell.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{ $selector }}
  ports:
    - {name: grpc, port: 7401, targetPort: grpc}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "groundswell.labels" . | nindent 4 }}
spec:
  replicas: {{ $workers.count }}
  serviceName: {{ $name }}
  podManagementPolicy: Parallel
  # A worker's volume holds only copies of the coordinator's shards.
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}
  selector:
    matchLabels: {{ $selector }}
  template:
    metadata:
      labels:
        {{- include "groundswell.labels" . | nindent 8 }}
        app.kubernetes.io/component: worker
      annotations: {{ toJson $workers.podAnnotations }}
    spec:
      {{- include "groundswell.pod" (list . $workers) | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .Values.drainSeconds 10 }}
      topologySpreadConstraints:
        {{- range $workers.spreadOver }}
        - topologyKey: {{ quote . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ $selector }}
        {{- end }}
      containers:
        - name: worker
          args: [worker]
          {{- include "groundswell.server" (list . $workers 7401) | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /data}
            {{- include "groundswell.mounts" . | nindent 12 }}
      volumes:
        {{- include "groundswell.volumes" (list . (list "worker-token") (list "tls.crt" "tls.key")) | nindent 8 }}
  volumeClaimTemplates: {{- include "groundswell.claim" (list . "workers") | nindent 4 }}
---
# The coordinator has no disruption budget: with its one pod, a budget would block every drain.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- include "groundswell.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ $workers.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ $selector }}
