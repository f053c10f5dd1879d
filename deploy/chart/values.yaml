image:
  # Build it from deploy/Dockerfile, and push it where your nodes can pull.
  repository: groundswell
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

coordinator:
  # The CPU limit sets the number of threads.
  resources:
    requests: {cpu: "1", memory: 4Gi}
    limits: {cpu: "4", memory: 4Gi}
  # The percentage of the memory limit that jobs, watches and boards share as --memory.
  memoryBudgetPercent: 50
  # The volume holds every graph, the uploads, the spill and the results. To change a size, see docs/kubernetes.md.
  storage: {size: 50Gi, className: ""}
  # Volumes that clients may read as server:/inputs/NAME/…, for example
  #   archive: {persistentVolumeClaim: {claimName: post-archive}}
  dataRoots: {}
  service: {type: ClusterIP, annotations: {}}
  # For a cloud role, for example eks.amazonaws.com/role-arn.
  serviceAccountAnnotations: {}
  # Any other flag, as its GROUNDSWELL_* variable.
  env: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

workers:
  count: 3
  # How many workers hold each shard.
  copies: 2
  resources:
    requests: {cpu: 250m, memory: 1Gi}
    limits: {cpu: "2", memory: 1Gi}
  storage: {size: 10Gi, className: ""}
  # Workers are spread over each of these node labels, as far as the nodes allow.
  spreadOver: [kubernetes.io/hostname, topology.kubernetes.io/zone]
  # How many a node drain may take down at once.
  maxUnavailable: 1
  env: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# How long a server that is told to stop may finish its calls.
drainSeconds: 20

tokens:
  # Your own Secret, with the keys token, admin-token and worker-token, and viewer-token if you want one.
  # If empty, one is made at install.
  existingSecret: ""

tls:
  # Your own Secret, with the keys tls.crt, tls.key and ca.crt. If empty, one is made at install.
  # Its certificate must name the Services: NAME.NAMESPACE.svc and NAME-workers.NAMESPACE.svc.
  existingSecret: ""
  # More names for the certificate that is made at install, such as a load balancer's.
  extraNames: []

# Turns off both TLS and tokens, for a service mesh that provides them.
insecure: false

s3:
  # The buckets, or folders in them, that clients may name: [posts, lake/groundswell].
  allowedBuckets: []
  # Empty for Amazon S3.
  endpoint: ""
  region: ""
  # A Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
  existingSecret: ""
  # Use the node's role, or EKS Pod Identity, instead of keys.
  instanceCredentials: false

# Work to launch. An entry with a `schedule` is a CronJob, and one without is a Job.
#   nightly:
#     schedule: "30 2 * * *"
#     args: [extract, --graph, main, --posts, "s3://posts/{yesterday}/", --out, "s3://results/{yesterday}/"]
# An entry may also have: admin (true for the admin token), timeZone, suspend, retries, deadlineSeconds,
# resources, existingSecret (variables for its pod), and volumes, which are mounted at /inputs/NAME.
#   backup:
#     schedule: "0 3 * * *"
#     admin: true
#     args: [backup, --out, "s3://backups/groundswell/"]
#     existingSecret: backup-keys
jobs: {}

# Fills the coordinator's volume from a backup, if the volume is empty.
restore:
  # A backup, or a folder whose newest backup is used: s3://BUCKET/KEY, or a path under /backup.
  from: ""
  # A Secret with the AWS_* variables for that bucket.
  existingSecret: ""
  # A volume to mount at /backup, for example {persistentVolumeClaim: {claimName: backups}}.
  volume: {}

# Live boards, by name. Each install or upgrade runs `groundswell serve` once for each of them.
#   main:
#     source: bluesky
#     args: [--horizon, 6h]
# An entry may also have existingSecret: a Secret with any of the keys GROUNDSWELL_SOURCE_TOKEN,
# GROUNDSWELL_WEBHOOK and GROUNDSWELL_WEBHOOK_SECRET.
boards: {}

# Publishes the boards' page and their HTTP API. Readers sign in with a token.
ingress:
  enabled: false
  host: ""
  className: ""
  # A Secret with a certificate for the host. If empty, the controller uses its default one.
  tlsSecret: ""
  annotations: {}
  # The controller's pods, which the NetworkPolicy admits to the HTTP port.
  controllerFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: ingress-nginx}

# The pods of Jobs and of `helm test`, which only submit and wait.
clients:
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 256Mi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

networkPolicy:
  enabled: true
  # Who may call the coordinator, besides this release's Jobs. By default, the pods of this namespace.
  clientsFrom:
    - podSelector: {}
  # Who may read the metrics.
  metricsFrom:
    - podSelector: {}
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor: false
  alerts: false
  # A ConfigMap that Grafana's sidecar picks up.
  dashboard: false
  # Labels by which your Prometheus selects monitors and rules.
  labels: {}
