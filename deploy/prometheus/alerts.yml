groups:
  - name: lexmend
    rules:
      - record: lexmend:noise_score:mean10m
        expr: sum(rate(lexmend_noise_score_sum[10m])) / sum(rate(lexmend_noise_score_count[10m]))

      - record: lexmend:edits_per_request:mean10m
        expr: sum(rate(lexmend_edits_total[10m])) / sum(rate(lexmend_prompts_total{mode="repair"}[10m]))

      - alert: LexmendNoiseSurge
        expr: |
          lexmend:noise_score:mean10m > 0.05
          and lexmend:noise_score:mean10m > 2 * (
            sum(rate(lexmend_noise_score_sum[1d] offset 30m)) / sum(rate(lexmend_noise_score_count[1d] offset 30m))
          )
          and sum(increase(lexmend_noise_score_count[10m])) > 50
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Prompts are over twice as noisy as in the last day. Look for a new client or input method.

      - alert: LexmendEditSurge
        expr: |
          lexmend:edits_per_request:mean10m > 0.5
          and lexmend:edits_per_request:mean10m > 3 * (
            sum(rate(lexmend_edits_total[1d] offset 30m))
            / sum(rate(lexmend_prompts_total{mode="repair"}[1d] offset 30m))
          )
          and sum(increase(lexmend_prompts_total{mode="repair"}[10m])) > 50
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Requests get over three times the last day's edits. A new term may be taken for a typo.

      - alert: LexmendObfuscation
        expr: |
          1 - sum(rate(lexmend_obfuscation_score_bucket{le="0.1"}[10m]))
            / sum(rate(lexmend_obfuscation_score_count[10m])) > 0.05
          and sum(increase(lexmend_obfuscation_score_count[10m])) > 50
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of requests have disguised words. Someone may be evading a filter.

      - alert: LexmendFailingOpen
        expr: |
          sum by (reason) (rate(lexmend_fail_open_total[5m]))
          / scalar(sum(rate(lexmend_prompts_total[5m]))) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of requests go through unscored: {{ $labels.reason }}."

      - alert: LexmendTurningAway
        expr: |
          sum(rate(lexmend_requests_total{outcome=~"unavailable|error"}[5m]))
          / sum(rate(lexmend_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of requests get a 500 or 503 from lexmend itself.

      - alert: LexmendAddedLatency
        # Score mode may hold a response's headers for 250 ms by design.
        expr: histogram_quantile(0.99, sum by (le) (rate(lexmend_added_latency_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The 99th percentile of added latency is over 500 ms. Add workers or replicas.

      - alert: LexmendReplicasDiffer
        expr: count(count by (fingerprint) (lexmend_build_info)) > 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Replicas differ in code or settings, so one conversation may be repaired in two ways.
