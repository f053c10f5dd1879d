{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $callers := dict "coordinator" "client" "worker" "coordinator" }}
{{- range $component, $caller := $callers }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "groundswell.name" $ }}-{{ $component }}
  labels: {{- include "groundswell.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "groundswell.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $component }}
  {{- /* A worker calls nobody. The coordinator calls DNS, S3, sources and webhooks, whose addresses the chart cannot know. */}}
  policyTypes: {{ eq $component "worker" | ternary "[Ingress, Egress]" "[Ingress]" }}
  ingress:
    - ports: [{port: grpc}{{ if eq $component "coordinator" }}, {port: http}{{ end }}]
      from:
        - podSelector:
            matchLabels:
              {{- include "groundswell.selector" $ | nindent 14 }}
              app.kubernetes.io/component: {{ $caller }}
        {{- if eq $component "coordinator" }}
        {{- range $policy.clientsFrom }}
        - {{ toJson . }}
        {{- end }}
        {{- end }}
    {{- /* An empty `from` would admit everyone. */}}
    {{- if and (eq $component "coordinator") ($.Values.ingress).enabled ($.Values.ingress).controllerFrom }}
    - ports: [{port: http}]
      from: {{ toJson $.Values.ingress.controllerFrom }}
    {{- end }}
    {{- with $policy.metricsFrom }}
    - ports: [{port: admin}]
      from: {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
