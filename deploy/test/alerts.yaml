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
