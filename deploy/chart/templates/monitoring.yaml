{{- $name := printf "%s-metrics" (include "groundswell.name" .) }}
{{- $labels := merge (include "groundswell.labels" . | fromYaml) .Values.monitoring.labels }}
# The admin port has a Service of its own, so that exposing the coordinator never exposes it.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels:
    {{- include "groundswell.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  # Client pods match too, but have no port of this name.
  selector: {{- include "groundswell.selector" . | nindent 4 }}
  ports:
    - {name: admin, port: 7402, targetPort: admin}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels:
      {{- include "groundswell.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - {port: admin, path: /metrics}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{ toJson $labels }}
spec:
  {{- $release := printf "namespace=%q, job=%q" .Release.Namespace $name }}
  {{- .Files.Get "monitoring/alerts.yaml" | replace `job="groundswell-metrics"` $release | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels:
    {{- include "groundswell.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  groundswell.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
