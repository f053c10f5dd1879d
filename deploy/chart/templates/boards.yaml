{{- range $key, $board := .Values.boards }}
{{- if $board }}
{{- $args := concat (list "serve" (printf "--name=%s" $key) (printf "--source=%s" $board.source)) ($board.args | default list) }}
{{- $spec := include "groundswell.jobSpec" (list $ (dict "admin" true "args" $args "existingSecret" $board.existingSecret)) }}
{{- $name := printf "%s-board-%s" (include "groundswell.name" $) $key | trunc 56 | trimSuffix "-" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- /* Each revision gets a new Job, so that an upgrade picks up a changed Secret and restarts a cancelled board. */}}
  name: {{ $name }}-{{ print $spec $.Release.Revision | sha256sum | trunc 6 }}
  labels:
    {{- include "groundswell.labels" $ | nindent 4 }}
    groundswell/board: {{ quote $key }}
spec: {{- $spec | nindent 2 }}
{{- end }}
{{- end }}
