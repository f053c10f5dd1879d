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
