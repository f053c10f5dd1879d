# Plain Prometheus rules. The chart narrows each `job` matcher to its own release.
groups:
  - name: groundswell
    rules:
      - alert: GroundswellCoordinatorDown
        expr: absent(groundswell_graphs_unusable{job="groundswell-metrics"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The coordinator does not answer. Its jobs resume when it is back.
      - alert: GroundswellGraphUnusable
        expr: groundswell_graphs_unusable{job="groundswell-metrics"} > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: A graph has shards that no worker holds. `groundswell status` tells why.
      - alert: GroundswellWorkerDown
        expr: up{job="groundswell-metrics", pod=~".*-workers-[0-9]+"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pod }} does not answer."
      - alert: GroundswellDiskLow
        expr: groundswell_disk_free_bytes{job="groundswell-metrics"} < 2 ^ 30
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pod }} has less than 1 GiB free. Delete graphs or jobs, or grow its volume."
      - alert: GroundswellQueueStuck
        expr: groundswell_jobs{job="groundswell-metrics", state="queued"} > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: The queue has not been empty for two hours.
      - alert: GroundswellJobFailed
        # A series begins at its first failure, which increase() alone would miss.
        expr: >-
          increase(groundswell_jobs_ended_total{job="groundswell-metrics", state="failed"}[15m]) > 0
          or (groundswell_jobs_ended_total{job="groundswell-metrics", state="failed"}
          unless groundswell_jobs_ended_total{job="groundswell-metrics", state="failed"} offset 15m)
        labels: {severity: info}
        annotations:
          summary: A job of kind {{ $labels.kind }} has failed. `groundswell status` gives the cause.
