# promtool test rules deploy/prometheus/rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a healthy deployment raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="windvane", role="track", instance="a"}', values: 1x90}
      - {series: 'windvane_store_up{instance="a"}', values: 1x40 0 1x48}
      - {series: 'windvane_store_read_timestamp_seconds{instance="a"}', values: 0+60x90}
      - {series: 'windvane_stage_stall_seconds{instance="a", stage="track"}', values: 2x90}
      - {series: 'windvane_stall_limit_seconds{instance="a"}', values: 300x90}
      - {series: 'windvane_lag_messages{instance="a", stage="enrich"}', values: 100000-1000x90}
      - {series: 'windvane_store_inputs_total{instance="a", outcome="stored"}', values: 0+990x90}
      - {series: 'windvane_store_inputs_total{instance="a", outcome="rejected"}', values: 0+10x90}
      - {series: 'windvane_jobs_waiting{instance="a", watch="all"}', values: 3x40 0 3x48}
      - {series: 'windvane_outbox_oldest_age_seconds{instance="a", channel="desk"}', values: 60x90}
      - {series: 'windvane_outbox_finished_total{instance="a", channel="desk", state="given_up"}', values: 4x90}
      - {series: 'windvane_outbox_stopped{instance="a", channel="desk"}', values: 0x90}
      - {series: 'windvane_results_oldest_age_seconds{instance="a"}', values: 1x90}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[90m])', eval_time: 90m, exp_samples: []}

  - name: one enrich worker fails, and the only tracker leaves service discovery
    interval: 1m
    input_series:
      - {series: 'up{job="windvane", role="enrich", instance="a"}', values: 1x20}
      - {series: 'up{job="windvane", role="enrich", instance="b"}', values: 1x4 0x15}
      - {series: 'up{job="windvane", role="track", instance="c"}', values: 1x4 stale}
    alert_rule_test:
      - {alertname: WindvaneProcessDown, eval_time: 9m}
      - alertname: WindvaneProcessDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: windvane, role: enrich, instance: b}
            exp_annotations: {summary: b cannot be scraped; check the process and the token.}
      - alertname: WindvaneRoleMissing
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, role: track}
            exp_annotations: {summary: No track process answers.}
      - alertname: WindvaneStoreFiguresMissing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "No process gives the store's figures, so its queues go unwatched."}

  - name: a database outage is one alert, and stalls each process by its own limit
    interval: 1m
    input_series:
      - {series: 'windvane_store_up{instance="a"}', values: 0x20}
      - {series: 'windvane_store_up{instance="b"}', values: 0x20}
      - {series: 'windvane_stage_stall_seconds{instance="a", stage="track"}', values: 0+60x20}
      - {series: 'windvane_stage_stall_seconds{instance="b", stage="jobs"}', values: 0+60x20}
      - {series: 'windvane_stall_limit_seconds{instance="a"}', values: 300x20}
      - {series: 'windvane_stall_limit_seconds{instance="b"}', values: 3600x20}
    alert_rule_test:
      - alertname: WindvaneStoreDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "The store does not answer, so tracking and alerts are paused."}
      - {alertname: WindvaneStoreFiguresMissing, eval_time: 20m}
      - {alertname: WindvaneStageStalled, eval_time: 5m}
      - alertname: WindvaneStageStalled
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, stage: track}
            exp_annotations: {summary: The track stage has work and finishes none; read its log.}

  - name: the workers' lags add up
    interval: 1m
    input_series:
      - {series: 'windvane_lag_messages{instance="a", stage="enrich"}', values: 600+1x30}
      - {series: 'windvane_lag_messages{instance="b", stage="enrich"}', values: 600+1x30}
    alert_rule_test:
      - alertname: WindvaneFallingBehind
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, stage: enrich}
            exp_annotations: {summary: The enrich stage's backlog on Kafka is not shrinking.}

  - name: figures that two processes give raise one alert each
    interval: 1m
    input_series:
      - {series: 'windvane_store_inputs_total{instance="a", outcome="stored"}', values: 0+92x70}
      - {series: 'windvane_store_inputs_total{instance="b", outcome="stored"}', values: 0+92x70}
      - {series: 'windvane_store_inputs_total{instance="a", outcome="rejected"}', values: 0+8x70}
      - {series: 'windvane_store_inputs_total{instance="b", outcome="rejected"}', values: 0+8x70}
      - {series: 'windvane_jobs_waiting{instance="a", watch="all"}', values: 2x70}
      - {series: 'windvane_jobs_waiting{instance="b", watch="all"}', values: 2x70}
      - {series: 'windvane_outbox_oldest_age_seconds{instance="a", channel="desk"}', values: 0+60x70}
      - {series: 'windvane_outbox_oldest_age_seconds{instance="b", channel="desk"}', values: 0+60x70}
      - {series: 'windvane_outbox_finished_total{instance="a", channel="desk", state="given_up"}', values: 0x4 1x65}
      - {series: 'windvane_outbox_finished_total{instance="b", channel="desk", state="given_up"}', values: 0x4 1x65}
      - {series: 'windvane_outbox_stopped{instance="a", channel="hook"}', values: 1x70}
      - {series: 'windvane_outbox_stopped{instance="b", channel="hook"}', values: 1x70}
      - {series: 'windvane_results_oldest_age_seconds{instance="a"}', values: 0+60x70}
      - {series: 'windvane_results_oldest_age_seconds{instance="b"}', values: 0+60x70}
    alert_rule_test:
      - alertname: WindvaneManyRejects
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Over 5% of the input is rejected; `windvane export rejects` says why.}
      - alertname: WindvaneJobsBehind
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, watch: all}
            exp_annotations: {summary: The job queue of all has not been empty for an hour.}
      - alertname: WindvaneOutboxStuck
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, channel: desk}
            exp_annotations: {summary: A message has waited over 15 minutes for desk.}
      - alertname: WindvaneChannelLosingMessages
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, channel: desk}
            exp_annotations: {summary: desk is gone or refuses messages; run `windvane check`.}
          - exp_labels: {severity: critical, channel: hook}
            exp_annotations: {summary: hook is gone or refuses messages; run `windvane check`.}
      - alertname: WindvaneResultsStuck
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Results have waited over 5 minutes for Kafka.}
