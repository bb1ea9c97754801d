# Each alert is quiet for the first twenty minutes of its series, and has fired ten minutes later.
rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - series: snowlink_id_conflicts_total
        values: 0x19 1x20
    alert_rule_test:
      - {alertname: SnowlinkIdConflict, eval_time: 19m}
      - alertname: SnowlinkIdConflict
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: An ID was issued twice. Check whether the database has lost commits.

  - interval: 1m
    input_series:
      - series: snowlink_clock_behind
        values: 0x19 1x20
    alert_rule_test:
      - {alertname: SnowlinkClockBehind, eval_time: 19m}
      - alertname: SnowlinkClockBehind
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The node's clock is behind its IDs, so it creates no links.

  - interval: 1m
    input_series:
      - series: snowlink_clock_step_seconds_sum
        values: 0+0.002x19 10x20
    alert_rule_test:
      - {alertname: SnowlinkClockStepped, eval_time: 19m}
      - alertname: SnowlinkClockStepped
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The node's clock stepped back by more than a second.

  - interval: 1m
    input_series:
      - series: snowlink_worker_id
        values: 0x19 -1x20
    alert_rule_test:
      - {alertname: SnowlinkNoWorkerId, eval_time: 19m}
      - alertname: SnowlinkNoWorkerId
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Every worker id is taken, so the node makes no Snowflake IDs.

  - interval: 1m
    input_series:
      - series: snowlink_worker_leased
        values: 1 0 0 1x16 0x20
    alert_rule_test:
      - {alertname: SnowlinkLeaseNotHeld, eval_time: 19m}
      - alertname: SnowlinkLeaseNotHeld
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The node cannot get or renew a lease on its worker id.

  - interval: 1m
    input_series:
      - series: snowlink_worker_lease_fallback
        values: 0 1 1 0x16 1x20
    alert_rule_test:
      - {alertname: SnowlinkCoordinatorDown, eval_time: 19m}
      - alertname: SnowlinkCoordinatorDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Redis, etcd or ZooKeeper cannot be used; the database stands in.

  - interval: 1m
    input_series:
      - series: snowlink_worker_lease_losses_total
        values: 0x9 1x9 2+1x20
    alert_rule_test:
      - {alertname: SnowlinkLeasesLost, eval_time: 19m}
      - alertname: SnowlinkLeasesLost
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The node keeps losing its lease. Look for pauses, evictions or failovers.

  - interval: 1m
    input_series:
      - series: snowlink_worker_second_holders_total
        values: 0x19 1x20
    alert_rule_test:
      - {alertname: SnowlinkSecondHolder, eval_time: 19m}
      - alertname: SnowlinkSecondHolder
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Another node used this worker id. Look for a copied configuration.

  - interval: 1m
    input_series:
      - series: snowlink_worker_allocations
        values: 0+1x19 40+20x20
    alert_rule_test:
      - {alertname: SnowlinkRestartLoop, eval_time: 19m}
      - alertname: SnowlinkRestartLoop
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Worker ids are being asked for far more often than nodes should start.

  - interval: 1m
    input_series:
      - series: snowlink_database_up
        values: 1x19 0x20
    alert_rule_test:
      - {alertname: SnowlinkDatabaseDown, eval_time: 19m}
      - alertname: SnowlinkDatabaseDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The node cannot reach the database, and redirects only from its cache.

  - interval: 1m
    input_series:
      - series: snowlink_click_write_failures_total
        values: 0 1x18 10+10x20
    alert_rule_test:
      - {alertname: SnowlinkClicksNotStored, eval_time: 19m}
      - alertname: SnowlinkClicksNotStored
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Clicks are piling up in memory.

  - interval: 1m
    input_series:
      - series: snowlink_clicks_undetailed_total
        values: 0x19 50x20
    alert_rule_test:
      - {alertname: SnowlinkClickDetailDropped, eval_time: 19m}
      - alertname: SnowlinkClickDetailDropped
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The click buffer was full, so some clicks were counted without detail.

  - interval: 1m
    input_series:
      - series: snowlink_click_days_stuck
        values: 0x9 1x30
    alert_rule_test:
      - {alertname: SnowlinkClickDayStuck, eval_time: 15m}
      - alertname: SnowlinkClickDayStuck
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A day's clicks cannot be merged or sealed. The log names the day and the cause.

  - interval: 1m
    input_series:
      - series: snowlink_http_requests_total{handler="redirect", status="3xx"}
        values: 0+1000x40
      - series: snowlink_http_requests_total{handler="app", status="5xx"}
        values: 0+1x19 200+200x20
    alert_rule_test:
      - {alertname: SnowlinkErrors, eval_time: 19m}
      - alertname: SnowlinkErrors
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: More than 1% of requests fail.

  - interval: 1m
    input_series:
      - series: snowlink_http_request_duration_seconds_bucket{handler="redirect", le="0.0256"}
        values: 0+1000x19 19500+500x20
      - series: snowlink_http_request_duration_seconds_bucket{handler="redirect", le="0.4096"}
        values: 0+1000x40
      - series: snowlink_http_request_duration_seconds_bucket{handler="redirect", le="+Inf"}
        values: 0+1000x40
    alert_rule_test:
      - {alertname: SnowlinkSlowRedirects, eval_time: 19m}
      - alertname: SnowlinkSlowRedirects
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The slowest 1% of redirects take over 100 ms.

  - interval: 1m
    input_series:
      - series: snowlink_cache_hits_total
        values: 0+90000x40
      - series: snowlink_cache_misses_total
        values: 0+70000x19 1600000+300000x20
    alert_rule_test:
      - {alertname: SnowlinkCacheMissing, eval_time: 19m}
      - alertname: SnowlinkCacheMissing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: Most redirects read the database. The cache is too small, or codes are being guessed.
