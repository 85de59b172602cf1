# These watch the pipeline. Alerts about opinion come from Windvane's own rules and channels.
# Several processes may give the same figure of the store, so those are combined with max.
groups:
  - name: windvane
    rules:
      - alert: WindvaneProcessDown
        expr: up{job="windvane"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped; check the process and the token."

      # Service discovery forgets a process that has ended, which then has no `up` at all.
      - alert: WindvaneRoleMissing
        expr: |
          max by (role) (max_over_time(up{job="windvane"}[1d]))
          unless max by (role) (up{job="windvane"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No {{ $labels.role }} process answers."

      - alert: WindvaneStageStalled
        expr: |
          max by (stage) (
            windvane_stage_stall_seconds > ignoring (stage) group_left windvane_stall_limit_seconds
          )
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.stage }} stage has work and finishes none; read its log."

      - alert: WindvaneStoreDown
        expr: min(windvane_store_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The store does not answer, so tracking and alerts are paused.

      - alert: WindvaneStoreFiguresMissing
        expr: absent(time() - windvane_store_read_timestamp_seconds < 300) unless min(windvane_store_up) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No process gives the store's figures, so its queues go unwatched.

      - alert: WindvaneFallingBehind
        expr: |
          sum by (stage) (windvane_lag_messages) > 1000
          and sum by (stage) (windvane_lag_messages) >= sum by (stage) (windvane_lag_messages offset 10m)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.stage }} stage's backlog on Kafka is not shrinking."

      - alert: WindvaneManyRejects
        expr: |
          max(rate(windvane_store_inputs_total{outcome="rejected"}[10m]))
          / sum(max by (outcome) (rate(windvane_store_inputs_total[10m]))) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of the input is rejected; `windvane export rejects` says why.

      - alert: WindvaneJobsBehind
        expr: max by (watch) (windvane_jobs_waiting) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The job queue of {{ $labels.watch }} has not been empty for an hour."

      - alert: WindvaneOutboxStuck
        expr: max by (channel) (windvane_outbox_oldest_age_seconds) > 900
        labels: {severity: critical}
        annotations:
          summary: "A message has waited over 15 minutes for {{ $labels.channel }}."

      - alert: WindvaneChannelLosingMessages
        expr: |
          max by (channel) (increase(windvane_outbox_finished_total{state="given_up"}[1h])) > 0
          or max by (channel) (windvane_outbox_stopped) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.channel }} is gone or refuses messages; run `windvane check`."

      - alert: WindvaneResultsStuck
        expr: max(windvane_results_oldest_age_seconds) > 300
        labels: {severity: warning}
        annotations:
          summary: Results have waited over 5 minutes for Kafka.
