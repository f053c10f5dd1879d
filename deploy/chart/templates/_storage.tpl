{{/* A StatefulSet's claim template. Takes (list $ NAME), where NAME is "coordinator" or "workers". */}}
{{- define "groundswell.claim" -}}
{{- $storage := (get (first .).Values (last .)).storage -}}
{{- include "groundswell.checkSize" (append . $storage.size) -}}
- metadata: {name: data}
  spec:
    accessModes: [ReadWriteOnce]
    resources: {requests: {storage: {{ quote $storage.size }}}}
    {{- with $storage.className }}
    storageClassName: {{ quote . }}
    {{- end }}
{{- end }}

{{/*
Kubernetes refuses any change to a claim template, but only when half of an upgrade has been applied. This stops the
upgrade before it starts, and gives the steps. Takes (list $ NAME SIZE).
*/}}
{{- define "groundswell.checkSize" -}}
{{- $root := first . -}}
{{- $part := index . 1 -}}
{{- $size := last . | toString -}}
{{- $name := printf "%s-%s" (include "groundswell.name" $root) $part -}}
{{- $installed := lookup "apps/v1" "StatefulSet" $root.Release.Namespace $name -}}
{{- range ($installed.spec).volumeClaimTemplates -}}
{{- $has := .spec.resources.requests.storage -}}
{{- $growth := sub (include "groundswell.bytes" $size) (include "groundswell.bytes" $has) -}}
{{- if lt $growth 0 -}}
{{- fail (printf "%s.storage.size is %s, and a volume cannot shrink to %s" $part $has $size) -}}
{{- else if gt $growth 0 -}}
{{- $kubectl := printf "kubectl --namespace %s" $root.Release.Namespace -}}
{{- $claims := printf "app.kubernetes.io/instance=%s,app.kubernetes.io/component=%s" $root.Release.Name (trimSuffix "s" $part) -}}
{{- $patch := dict "spec" (dict "resources" (dict "requests" (dict "storage" $size))) | toJson -}}
{{- fail (join "\n" (list
  (printf "to change %s.storage.size from %s to %s, run these, which stop no pod, and then this upgrade again:" $part $has $size)
  (printf "  %s patch $(%s get pvc --selector %s -o name) --patch '%s' &&" $kubectl $kubectl $claims $patch)
  (printf "  %s delete statefulset %s --cascade=orphan" $kubectl $name))) -}}
{{- end -}}
{{- end -}}
{{- end }}
