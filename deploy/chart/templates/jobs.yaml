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
    # Status 2 is a wrong call or bad input, which no retry mends.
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

{{- range $key, $entry := .Values.jobs }}
{{- if $entry }}
{{- $name := printf "%s-%s" (include "groundswell.name" $) $key }}
{{- if gt (len $name) 52 }}
{{- fail (printf "the name %s is longer than the 52 characters that Kubernetes allows; shorten jobs.%s" $name $key) }}
{{- end }}
{{- $spec := include "groundswell.jobSpec" (list $ $entry) }}
---
apiVersion: batch/v1
kind: {{ empty $entry.schedule | ternary "Job" "CronJob" }}
metadata:
  labels:
    {{- include "groundswell.labels" $ | nindent 4 }}
    groundswell/job: {{ quote $key }}
{{- if $entry.schedule }}
  name: {{ $name }}
spec:
  schedule: {{ quote $entry.schedule }}
  timeZone: {{ $entry.timeZone | default "Etc/UTC" | quote }}
  suspend: {{ $entry.suspend | default false }}
  concurrencyPolicy: Forbid
  jobTemplate:
    metadata:
      labels: {groundswell/job: {{ quote $key }}}
    spec: {{- $spec | nindent 6 }}
{{- else }}
  {{- /* A Job cannot be edited, so a changed one gets a new name. */}}
  name: {{ $name }}-{{ sha256sum $spec | trunc 6 }}
spec: {{- $spec | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
