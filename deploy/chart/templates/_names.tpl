{{/* Short enough that a suffix and a StatefulSet's revision hash still fit a label. */}}
{{- define "groundswell.name" -}}
{{- $name := contains "groundswell" .Release.Name | ternary .Release.Name (printf "%s-groundswell" .Release.Name) -}}
{{- if gt (len $name) 40 -}}
{{- $name = printf "%s-%s" ($name | trunc 33 | trimSuffix "-") ($name | sha256sum | trunc 6) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{- define "groundswell.coordinatorHost" -}}
{{ include "groundswell.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "groundswell.workersHost" -}}
{{ include "groundswell.name" . }}-workers.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "groundswell.tokenSecret" -}}
{{ .Values.tokens.existingSecret | default (printf "%s-tokens" (include "groundswell.name" .)) }}
{{- end }}

{{- define "groundswell.tlsSecret" -}}
{{ .Values.tls.existingSecret | default (printf "%s-tls" (include "groundswell.name" .)) }}
{{- end }}

{{- define "groundswell.selector" -}}
app.kubernetes.io/name: groundswell
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "groundswell.labels" -}}
{{ include "groundswell.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{/* A Kubernetes quantity, such as 1.5Gi, in bytes. */}}
{{- define "groundswell.bytes" -}}
{{- $units := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
{{- $unit := regexFind "[kKMGT]i?$" (toString .) -}}
{{- mulf (toString . | trimSuffix $unit) (get $units $unit) | int64 -}}
{{- end }}
