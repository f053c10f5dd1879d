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
          summary: "{{ $labels.pod }} has less than 1 GiB free. Delete graphs or jobs, or raise storage.size in the chart."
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
      - alert: GroundswellBackupOld
        # The series begins with the first backup.
        expr: time() - groundswell_last_success_timestamp_seconds{job="groundswell-metrics", kind="backup"} > 2 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The last backup is over two days old.
      - alert: GroundswellBoardStale
        expr: groundswell_board_stale{job="groundswell-metrics"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The board {{ $labels.board }} gets no posts. Its page tells how its source is doing.
      - alert: GroundswellBoardBehind
        # A board that replays a backlog is behind too, but its lag shrinks.
        expr: >-
          groundswell_board_lag_seconds{job="groundswell-metrics"} > 900
          and delta(groundswell_board_lag_seconds{job="groundswell-metrics"}[15m]) > 0
          and groundswell_board_stale{job="groundswell-metrics"} == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The board {{ $labels.board }} is over 15 minutes behind the clock, and is not catching up.
      - alert: GroundswellBoardSkipsRecords
        expr: >-
          rate(groundswell_board_skipped_records_total{job="groundswell-metrics"}[15m])
          > 0.05 * rate(groundswell_board_posts_total{job="groundswell-metrics"}[15m])
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The board {{ $labels.board }} skips over one record in twenty. Its source's format may have changed.
      - alert: GroundswellBoardModelOld
        expr: groundswell_board_model_age_seconds{job="groundswell-metrics"} > 30 * 86400
        for: 1h
        labels: {severity: info}
        annotations:
          summary: The model of the board {{ $labels.board }} is over 30 days old. Its track record lists the retrainings.
      - alert: GroundswellWebhookBehind
        expr: groundswell_board_webhook_backlog{job="groundswell-metrics"} > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Alerts of the board {{ $labels.board }} have waited half an hour for a webhook.
