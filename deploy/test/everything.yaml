# Values that turn on every optional part of the chart.
image: {pullSecrets: [registry]}
coordinator:
  resources: {limits: {memory: 1.5Gi}, requests: {memory: 1Gi}}
  storage: {className: fast}
  dataRoots:
    archive: {persistentVolumeClaim: {claimName: archive}}
  serviceAccountAnnotations: {example.com/role: reader}
  env: {RUST_LOG: debug}
workers:
  nodeSelector: {pool: memory}
  tolerations: [{key: dedicated, operator: Exists}]
tokens: {existingSecret: own-tokens}
tls: {existingSecret: own-tls}
s3:
  allowedBuckets: [posts, results/groundswell]
  endpoint: https://s3.example.com
  region: eu-west-1
  existingSecret: own-keys
jobs:
  load:
    admin: true
    args: [graph, load, main, --follows, "server:/inputs/archive/follows"]
    retries: 0
    deadlineSeconds: 3600000
  nightly:
    schedule: "30 2 * * *"
    args: [extract, --graph, main, --posts, "s3://posts/{yesterday}/", --viral-at, 1000000,
           --out, "s3://results/groundswell/{yesterday}/"]
  backup:
    schedule: "0 3 * * *"
    admin: true
    args: [backup, --out, "s3://backups/groundswell/"]
    existingSecret: backup-keys
restore:
  from: /backup/groundswell
  volume: {persistentVolumeClaim: {claimName: backups}}
boards:
  sky: {source: bluesky, args: [--viral-at, 2000000]}
  home: {source: "https://social.example.com", existingSecret: home-board}
ingress:
  enabled: true
  host: trends.example.com
  className: nginx
  tlsSecret: trends-tls
  annotations: {nginx.ingress.kubernetes.io/proxy-body-size: 1m}
monitoring:
  serviceMonitor: true
  alerts: true
  dashboard: true
  labels: {release: prometheus}
