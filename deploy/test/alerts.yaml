# For `promtool test rules`.
rule_files: [../chart/monitoring/alerts.yaml]
tests:
  - name: a healthy cluster raises nothing, and its first failed job is noticed for a while
    interval: 1m
    input_series:
      - {series: 'groundswell_graphs_unusable{job="groundswell-metrics"}', values: 0+0x60}
      - {series: 'groundswell_disk_free_bytes{job="groundswell-metrics"}', values: 5e9+0x60}
      - {series: 'up{job="groundswell-metrics", pod="groundswell-workers-0"}', values: 1+0x60}
      - {series: 'groundswell_jobs_ended_total{job="groundswell-metrics", state="failed"}', values: _x20 1+0x40}
    promql_expr_test:
      - {eval_time: 19m, expr: ALERTS, exp_samples: []}
      - eval_time: 25m
        expr: count by (alertname) (ALERTS)
        exp_samples: [{labels: '{alertname="GroundswellJobFailed"}', value: 1}]
      - {eval_time: 50m, expr: ALERTS, exp_samples: []}
  - name: lasting trouble raises every other alert
    interval: 1m
    input_series:
      - {series: 'groundswell_graphs_unusable{job="groundswell-metrics"}', values: 1+0x130}
      - {series: 'groundswell_disk_free_bytes{job="groundswell-metrics"}', values: 1e9+0x130}
      - {series: 'groundswell_jobs{job="groundswell-metrics", state="queued"}', values: 3+0x130}
      - {series: 'up{job="groundswell-metrics", pod="groundswell-workers-0"}', values: 0+0x130}
    promql_expr_test:
      - eval_time: 125m
        expr: count(ALERTS{alertstate="firing"})
        exp_samples: [{value: 4}]
      - eval_time: 150m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: [{labels: '{alertname="GroundswellCoordinatorDown"}', value: 1}]
  - name: a board that is catching up raises nothing
    interval: 1m
    input_series:
      - {series: 'groundswell_graphs_unusable{job="groundswell-metrics"}', values: 0+0x70}
      - {series: 'groundswell_board_stale{job="groundswell-metrics", board="main"}', values: 0+0x70}
      - {series: 'groundswell_board_lag_seconds{job="groundswell-metrics", board="main"}', values: 90000-600x70}
      - {series: 'groundswell_board_posts_total{job="groundswell-metrics", board="main"}', values: 0+6000x70}
      - {series: 'groundswell_board_skipped_records_total{job="groundswell-metrics", board="main"}', values: 0+3x70}
      - {series: 'groundswell_board_model_age_seconds{job="groundswell-metrics", board="main"}', values: 0+60x70}
      - {series: 'groundswell_board_webhook_backlog{job="groundswell-metrics", board="main"}', values: 0+0x70}
    promql_expr_test:
      - {eval_time: 65m, expr: ALERTS, exp_samples: []}
  - name: boards in trouble raise each of their alerts once
    interval: 1m
    input_series:
      - {series: 'groundswell_graphs_unusable{job="groundswell-metrics"}', values: 0+0x70}
      - {series: 'groundswell_board_stale{job="groundswell-metrics", board="silent"}', values: 1+0x70}
      - {series: 'groundswell_board_lag_seconds{job="groundswell-metrics", board="silent"}', values: 1000+60x70}
      - {series: 'groundswell_board_stale{job="groundswell-metrics", board="main"}', values: 0+0x70}
      - {series: 'groundswell_board_lag_seconds{job="groundswell-metrics", board="main"}', values: 1000+20x70}
      - {series: 'groundswell_board_posts_total{job="groundswell-metrics", board="main"}', values: 0+6000x70}
      - {series: 'groundswell_board_skipped_records_total{job="groundswell-metrics", board="main"}', values: 0+900x70}
      - {series: 'groundswell_board_model_age_seconds{job="groundswell-metrics", board="main"}', values: 3000000+60x70}
      - {series: 'groundswell_board_webhook_backlog{job="groundswell-metrics", board="main"}', values: 2+0x70}
    promql_expr_test:
      - eval_time: 65m
        expr: count by (board) (ALERTS{alertstate="firing"})
        exp_samples: [{labels: '{board="silent"}', value: 1}, {labels: '{board="main"}', value: 4}]
  - name: only a backup that is two days old raises an alert, and the next one ends it
    interval: 1h
    input_series:
      - {series: 'groundswell_last_success_timestamp_seconds{job="groundswell-metrics", kind="backup"}', values: 0+0x50 183600}
      - {series: 'groundswell_last_success_timestamp_seconds{job="groundswell-metrics", kind="extract"}', values: 0+0x51}
    promql_expr_test:
      - {eval_time: 47h, expr: 'ALERTS{alertname="GroundswellBackupOld"}', exp_samples: []}
      - {eval_time: 50h, expr: 'count(ALERTS{alertname="GroundswellBackupOld"})', exp_samples: [{value: 1}]}
      - {eval_time: 51h, expr: 'ALERTS{alertname="GroundswellBackupOld"}', exp_samples: []}
