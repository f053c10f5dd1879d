# The limits that cluster.sh holds the servers to. The requests let five workers share a node of two cores.
coordinator:
  resources:
    requests: {cpu: 100m, memory: 1Gi}
    limits: {cpu: "2", memory: 1Gi}
  storage: {size: 10Gi}
workers:
  resources:
    requests: {cpu: 50m, memory: 512Mi}
    limits: {cpu: "1", memory: 512Mi}
  storage: {size: 2Gi}
