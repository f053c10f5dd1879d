{{/* What every pod has. Takes (list $ PART), where PART is the values of coordinator, workers or clients. */}}
{{- define "groundswell.pod" -}}
{{- $root := first . -}}
automountServiceAccountToken: false
{{- /* A Service named groundswell would otherwise set GROUNDSWELL_* variables. */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with $root.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $key, $value := pick (last .) "nodeSelector" "tolerations" "affinity" }}
{{- if $value }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{- define "groundswell.container" -}}
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* A pod gets only the keys that it needs. Takes (list $ TOKEN_KEYS TLS_KEYS). */}}
{{- define "groundswell.volumes" -}}
{{- $root := first . -}}
- {name: tmp, emptyDir: {}}
{{- if not $root.Values.insecure }}
- name: secrets
  projected:
    defaultMode: 0440
    sources:
      {{- range $position, $secret := list "groundswell.tokenSecret" "groundswell.tlsSecret" }}
      - secret:
          name: {{ include $secret $root }}
          items:
            {{- range index $ (add1 $position) }}
            - {key: {{ . }}, path: {{ . }}}
            {{- end }}
      {{- end }}
{{- end }}
{{- end }}

{{- define "groundswell.mounts" -}}
- {name: tmp, mountPath: /tmp}
{{- if not .Values.insecure }}
- {name: secrets, mountPath: /secrets, readOnly: true}
{{- end }}
{{- end }}

{{/* Both take a map from names to volume sources. */}}
{{- define "groundswell.inputVolumes" -}}
{{- range $name, $source := . }}
- {{ merge (dict "name" (printf "input-%s" $name)) $source | toJson }}
{{- end }}
{{- end }}

{{- define "groundswell.inputMounts" -}}
{{- range $name, $_ := . }}
- {name: input-{{ $name }}, mountPath: /inputs/{{ $name }}, readOnly: true}
{{- end }}
{{- end }}

{{/* A server's container, up to the start of its env. Takes (list $ PART GRPC_PORT OTHER_PORTS...). */}}
{{- define "groundswell.server" -}}
{{- $root := first . -}}
{{- $part := index . 1 -}}
{{ include "groundswell.container" $root }}
resources: {{ toJson $part.resources }}
ports:
  - {name: grpc, containerPort: {{ index . 2 }}}
  - {name: admin, containerPort: 7402}
  {{- range slice . 3 }}
  - {{ toJson . }}
  {{- end }}
startupProbe:
  httpGet: {path: /livez, port: admin}
  periodSeconds: 2
  failureThreshold: 300
livenessProbe:
  httpGet: {path: /livez, port: admin}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: admin}
  periodSeconds: 3
  timeoutSeconds: 3
env:
  - {name: GROUNDSWELL_LISTEN, value: "0.0.0.0:{{ index . 2 }}"}
  - {name: GROUNDSWELL_ADMIN_LISTEN, value: "0.0.0.0:7402"}
  - {name: GROUNDSWELL_DATA, value: /data/groundswell}
  - {name: GROUNDSWELL_LOG_FORMAT, value: json}
  - {name: GROUNDSWELL_DRAIN_TIMEOUT, value: "{{ $root.Values.drainSeconds }}s"}
  - name: GROUNDSWELL_THREADS
    valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: "1"}}
  {{- if $root.Values.insecure }}
  - {name: GROUNDSWELL_INSECURE, value: "true"}
  {{- else }}
  - {name: GROUNDSWELL_TLS_CERT, value: /secrets/tls.crt}
  - {name: GROUNDSWELL_TLS_KEY, value: /secrets/tls.key}
  - {name: GROUNDSWELL_WORKER_TOKEN_FILE, value: /secrets/worker-token}
  {{- end }}
  {{- range $name, $value := $part.env }}
  - {name: {{ quote $name }}, value: {{ quote $value }}}
  {{- end }}
{{- end }}

{{/* The spec of a pod that runs one client command. Takes (list $ ENTRY), with ENTRY as under `jobs`. */}}
{{- define "groundswell.clientPod" -}}
{{- $root := first . -}}
{{- $entry := last . -}}
{{- $token := $entry.admin | default false | ternary "admin-token" "token" -}}
{{ include "groundswell.pod" (list $root $root.Values.clients) }}
restartPolicy: Never
containers:
  - name: client
    {{- include "groundswell.container" $root | nindent 4 }}
    args:
      {{- range $entry.args }}
      {{- /* Helm reads numbers as floats, and would write a million as 1e+06. */}}
      - {{ kindIs "float64" . | ternary (int64 .) . | quote }}
      {{- end }}
    workingDir: /tmp
    resources: {{ $entry.resources | default $root.Values.clients.resources | toJson }}
    env:
      - name: GROUNDSWELL_COORDINATOR
        value: {{ ternary "http" "https" $root.Values.insecure }}://{{ include "groundswell.coordinatorHost" $root }}:7400
      {{- if not $root.Values.insecure }}
      - {name: GROUNDSWELL_TLS_CA, value: /secrets/ca.crt}
      - {name: GROUNDSWELL_TOKEN_FILE, value: /secrets/{{ $token }}}
      {{- end }}
      {{- /* All pods of a Job share its uid, so a retried pod finds the job that the first one submitted. */}}
      - name: GROUNDSWELL_REQUEST_ID
        valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}}
      {{- if $entry.schedule }}
      - name: GROUNDSWELL_SCHEDULED_JOB
        valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-name']"}}
      {{- end }}
    {{- with $entry.existingSecret }}
    envFrom:
      - secretRef: {name: {{ quote . }}}
    {{- end }}
    volumeMounts:
      {{- include "groundswell.mounts" $root | nindent 6 }}
      {{- include "groundswell.inputMounts" $entry.volumes | indent 6 }}
volumes:
  {{- include "groundswell.volumes" (list $root (list $token) (list "ca.crt")) | nindent 2 }}
  {{- include "groundswell.inputVolumes" $entry.volumes | indent 2 }}
{{- end }}

{{/* The spec of a Job that runs one client command. Takes (list $ ENTRY). */}}
{{- define "groundswell.jobSpec" -}}
{{- $root := first . -}}
{{- $entry := last . -}}
backoffLimit: {{ dig "retries" 6 $entry }}
{{- with $entry.deadlineSeconds }}
activeDeadlineSeconds: {{ int64 . }}
{{- end }}
podFailurePolicy:
  rules:
    # Losing the pod to a drain is no failure of the job, which goes on running on the coordinator.
    - action: Ignore
      onPodConditions: [{type: DisruptionTarget, status: "True"}]
    # Status 2 is a wrong call or bad input, so a retry would fail too.
    - action: FailJob
      onExitCodes: {containerName: client, operator: In, values: [2]}
template:
  metadata:
    labels:
      {{- include "groundswell.selector" $root | nindent 6 }}
      app.kubernetes.io/component: client
    annotations: {{ toJson $root.Values.clients.podAnnotations }}
  spec: {{- include "groundswell.clientPod" . | nindent 4 }}
{{- end }}
