{{- /* Each Secret is made once: an upgrade finds it in the cluster and writes it back unchanged. */}}
{{- if not (or .Values.insecure .Values.tokens.existingSecret) }}
{{- $name := include "groundswell.tokenSecret" . }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "groundswell.labels" . | nindent 4 }}
data:
  {{- range list "token" "admin-token" "worker-token" "viewer-token" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 40 | b64enc) }}
  {{- end }}
{{- end }}

{{- if not (or .Values.insecure .Values.tls.existingSecret) }}
{{- $name := include "groundswell.tlsSecret" . }}
{{- $data := (lookup "v1" "Secret" .Release.Namespace $name).data }}
{{- if not $data }}
{{- $coordinator := include "groundswell.coordinatorHost" . }}
{{- /* localhost is for a port-forward. */}}
{{- $hosts := list (include "groundswell.name" .) $coordinator (include "groundswell.workersHost" .) "localhost" }}
{{- /* OpenSSL takes a certificate for self-signed if its name is its authority's, in any letter case. */}}
{{- $authority := genCA "Groundswell authority" 3650 }}
{{- $server := genSignedCert (include "groundswell.name" .) (list "127.0.0.1") (concat $hosts .Values.tls.extraNames) 3650 $authority }}
{{- $data = dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $server.Cert) "tls.key" (b64enc $server.Key) }}
{{- end }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ $name }}
  labels: {{- include "groundswell.labels" . | nindent 4 }}
data: {{- toYaml $data | nindent 2 }}
{{- end }}
