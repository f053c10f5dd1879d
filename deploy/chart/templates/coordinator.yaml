{{- $name := include "groundswell.name" . }}
{{- $coordinator := .Values.coordinator }}
{{- $restore := .Values.restore | default dict }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "groundswell.labels" . | nindent 4 }}
  annotations: {{ toJson $coordinator.serviceAccountAnnotations }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "groundswell.labels" . | nindent 4 }}
  annotations: {{ toJson $coordinator.service.annotations }}
spec:
  type: {{ $coordinator.service.type }}
  selector:
    {{- include "groundswell.selector" . | nindent 4 }}
    app.kubernetes.io/component: coordinator
  ports:
    - {name: grpc, port: 7400, targetPort: grpc}
    {{- $scheme := ternary "http" "https" .Values.insecure }}
    - {name: {{ $scheme }}, appProtocol: {{ $scheme }}, port: 7480, targetPort: http}
---
# A StatefulSet, because it never runs two coordinators on one journal, not even during an upgrade.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}-coordinator
  labels: {{- include "groundswell.labels" . | nindent 4 }}
spec:
  replicas: 1
  serviceName: {{ $name }}
  selector:
    matchLabels:
      {{- include "groundswell.selector" . | nindent 6 }}
      app.kubernetes.io/component: coordinator
  template:
    metadata:
      labels:
        {{- include "groundswell.labels" . | nindent 8 }}
        app.kubernetes.io/component: coordinator
      annotations: {{ toJson $coordinator.podAnnotations }}
    spec:
      {{- include "groundswell.pod" (list . $coordinator) | nindent 6 }}
      serviceAccountName: {{ $name }}
      terminationGracePeriodSeconds: {{ add .Values.drainSeconds 10 }}
      {{- if $restore.from }}
      initContainers:
        - name: restore
          {{- include "groundswell.container" . | nindent 10 }}
          args: [restore, {{ quote $restore.from }}, --data=/data/groundswell, --if-empty]
          resources: {{ toJson $coordinator.resources }}
          {{- with $restore.existingSecret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          volumeMounts:
            - {name: data, mountPath: /data}
            {{- if $restore.volume }}
            - {name: backup, mountPath: /backup, readOnly: true}
            {{- end }}
      {{- end }}
      containers:
        - name: coordinator
          args:
            - coordinator
            - --workers={{ include "groundswell.workersHost" . }}:7401
            - --replicas={{ .Values.workers.copies }}
            {{- $limit := include "groundswell.bytes" $coordinator.resources.limits.memory }}
            - --memory={{ div (mul $limit $coordinator.memoryBudgetPercent) 100 }}
            {{- range $root, $_ := $coordinator.dataRoots }}
            - --data-root=/inputs/{{ $root }}
            {{- end }}
            {{- range .Values.s3.allowedBuckets }}
            - {{ printf "--allow-bucket=%s" . | quote }}
            {{- end }}
          {{- include "groundswell.server" (list . $coordinator 7400 (dict "name" "http" "containerPort" 7480)) | nindent 10 }}
            - {name: GROUNDSWELL_HTTP, value: "0.0.0.0:7480"}
            {{- if not .Values.insecure }}
            - {name: GROUNDSWELL_TLS_CA, value: /secrets/ca.crt}
            - {name: GROUNDSWELL_TOKEN_FILE, value: /secrets/token}
            - {name: GROUNDSWELL_ADMIN_TOKEN_FILE, value: /secrets/admin-token}
            - name: GROUNDSWELL_VIEWER_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ include "groundswell.tokenSecret" . }}, key: viewer-token, optional: true}
            {{- end }}
            {{- with .Values.s3.endpoint }}
            - {name: AWS_ENDPOINT_URL, value: {{ quote . }}}
            {{- end }}
            {{- with .Values.s3.region }}
            - {name: AWS_REGION, value: {{ quote . }}}
            {{- end }}
            {{- if .Values.s3.instanceCredentials }}
            - {name: GROUNDSWELL_INSTANCE_CREDENTIALS, value: "true"}
            {{- end }}
          {{- with .Values.s3.existingSecret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          volumeMounts:
            - {name: data, mountPath: /data}
            {{- include "groundswell.mounts" . | nindent 12 }}
            {{- include "groundswell.inputMounts" $coordinator.dataRoots | indent 12 }}
      volumes:
        {{- $tokens := list "token" "admin-token" "worker-token" }}
        {{- include "groundswell.volumes" (list . $tokens (list "tls.crt" "tls.key" "ca.crt")) | nindent 8 }}
        {{- include "groundswell.inputVolumes" $coordinator.dataRoots | indent 8 }}
        {{- if and $restore.from $restore.volume }}
        - {{ merge (dict "name" "backup") $restore.volume | toJson }}
        {{- end }}
  volumeClaimTemplates: {{- include "groundswell.claim" (list . "coordinator") | nindent 4 }}
