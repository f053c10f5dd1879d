{{- if (.Values.ingress).enabled }}
{{- $ingress := .Values.ingress }}
{{- $name := include "groundswell.name" . }}
{{- /* The coordinator speaks TLS, streams alerts, and takes pushed files of up to 64 MiB. */}}
{{- $nginx := dict "backend-protocol" (ternary "HTTP" "HTTPS" .Values.insecure) "proxy-buffering" "off" "proxy-body-size" "64m" }}
{{- $annotations := deepCopy ($ingress.annotations | default dict) }}
{{- range $key, $value := $nginx }}
{{- $annotations = merge $annotations (dict (printf "nginx.ingress.kubernetes.io/%s" $key) $value) }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  labels: {{- include "groundswell.labels" . | nindent 4 }}
  annotations: {{ toJson $annotations }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $ingress.host }}]
      {{- with $ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $ingress.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ $name }}
                port: {number: 7480}
{{- end }}
