# promtool test rules deploy/prometheus/alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: noise and edits rise tenfold after two hours
    interval: 1m
    input_series:
      - series: 'lexmend_noise_score_count'
        values: 0+100x150
      - series: 'lexmend_noise_score_sum'
        values: 0+1x120 130+10x29
      - series: 'lexmend_prompts_total{mode="repair"}'
        values: 0+100x150
      - series: 'lexmend_edits_total'
        values: 0+20x120 2600+200x29
    alert_rule_test:
      - {eval_time: 120m, alertname: LexmendNoiseSurge, exp_alerts: []}
      - {eval_time: 120m, alertname: LexmendEditSurge, exp_alerts: []}
      - eval_time: 145m
        alertname: LexmendNoiseSurge
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Prompts are over twice as noisy as in the last day. Look for a new client or input method."
      - eval_time: 145m
        alertname: LexmendEditSurge
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Requests get over three times the last day's edits. A new term may be taken for a typo."

  - name: traffic that was always noisy is no surge
    interval: 1m
    input_series:
      - series: 'lexmend_noise_score_count'
        values: 0+100x150
      - series: 'lexmend_noise_score_sum'
        values: 0+10x150
      - series: 'lexmend_prompts_total{mode="repair"}'
        values: 0+100x150
      - series: 'lexmend_edits_total'
        values: 0+200x150
    alert_rule_test:
      - {eval_time: 145m, alertname: LexmendNoiseSurge, exp_alerts: []}
      - {eval_time: 145m, alertname: LexmendEditSurge, exp_alerts: []}

  - name: a few noisy requests are no surge
    interval: 1m
    input_series:
      - series: 'lexmend_noise_score_count'
        values: 0+1x150
      - series: 'lexmend_noise_score_sum'
        values: 0x120 0.2+0.2x29
      - series: 'lexmend_prompts_total{mode="repair"}'
        values: 0+1x150
      - series: 'lexmend_edits_total'
        values: 0x120 5+5x29
    alert_rule_test:
      - {eval_time: 145m, alertname: LexmendNoiseSurge, exp_alerts: []}
      - {eval_time: 145m, alertname: LexmendEditSurge, exp_alerts: []}

  - name: one reason for failing open passes 1%
    interval: 1m
    input_series:
      - series: 'lexmend_prompts_total{mode="repair"}'
        values: 0+1000x40
      - series: 'lexmend_fail_open_total{reason="unreadable"}'
        values: 0+5x40
      - series: 'lexmend_fail_open_total{reason="overloaded"}'
        values: 0x20 50+50x19
    alert_rule_test:
      - {eval_time: 20m, alertname: LexmendFailingOpen, exp_alerts: []}
      - eval_time: 35m
        alertname: LexmendFailingOpen
        exp_alerts:
          - exp_labels: {severity: warning, reason: overloaded}
            exp_annotations:
              summary: "Over 1% of requests go through unscored: overloaded."

  - name: a tenth of the requests become slow
    interval: 1m
    input_series:
      - series: 'lexmend_added_latency_seconds_bucket{le="0.25"}'
        values: 0+100x20 2090+90x19
      - series: 'lexmend_added_latency_seconds_bucket{le="0.5"}'
        values: 0+100x20 2090+90x19
      - series: 'lexmend_added_latency_seconds_bucket{le="1.0"}'
        values: 0+100x40
      - series: 'lexmend_added_latency_seconds_bucket{le="+Inf"}'
        values: 0+100x40
    alert_rule_test:
      - {eval_time: 20m, alertname: LexmendAddedLatency, exp_alerts: []}
      - eval_time: 38m
        alertname: LexmendAddedLatency
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The 99th percentile of added latency is over 500 ms. Add workers or replicas."

  - name: a tenth of the requests are turned away
    interval: 1m
    input_series:
      - series: 'lexmend_requests_total{outcome="ok"}'
        values: 0+90x40
      - series: 'lexmend_requests_total{outcome="unavailable"}'
        values: 0x20 10+10x19
    alert_rule_test:
      - {eval_time: 20m, alertname: LexmendTurningAway, exp_alerts: []}
      - eval_time: 35m
        alertname: LexmendTurningAway
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Over 1% of requests get a 500 or 503 from lexmend itself.

  - name: disguised requests rise from 1% to 20%
    interval: 1m
    input_series:
      - series: 'lexmend_obfuscation_score_count'
        values: 0+100x60
      - series: 'lexmend_obfuscation_score_bucket{le="0.1"}'
        values: 0+99x30 3050+80x29
    alert_rule_test:
      - {eval_time: 30m, alertname: LexmendObfuscation, exp_alerts: []}
      - eval_time: 50m
        alertname: LexmendObfuscation
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over 5% of requests have disguised words. Someone may be evading a filter.

  - name: a rollout never ends
    interval: 1m
    input_series:
      - series: 'lexmend_build_info{instance="a",fingerprint="old"}'
        values: 1x80
      - series: 'lexmend_build_info{instance="b",fingerprint="old"}'
        values: 1x39 stale
      - series: 'lexmend_build_info{instance="b",fingerprint="new"}'
        values: _x40 1x40
    alert_rule_test:
      - {eval_time: 39m, alertname: LexmendReplicasDiffer, exp_alerts: []}
      - {eval_time: 60m, alertname: LexmendReplicasDiffer, exp_alerts: []}
      - eval_time: 75m
        alertname: LexmendReplicasDiffer
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Replicas differ in code or settings, so one conversation may be repaired in two ways."
