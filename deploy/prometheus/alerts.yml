groups:
  - name: snowlink
    rules:
      - alert: SnowlinkIdConflict
        expr: increase(snowlink_id_conflicts_total[1h]) > 0
        labels: {severity: critical}
        annotations:
          summary: An ID was issued twice. Check whether the database has lost commits.

      - alert: SnowlinkClockBehind
        expr: snowlink_clock_behind == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The node's clock is behind its IDs, so it creates no links.

      - alert: SnowlinkClockStepped
        expr: increase(snowlink_clock_step_seconds_sum[15m]) > 1
        labels: {severity: warning}
        annotations:
          summary: The node's clock stepped back by more than a second.

      - alert: SnowlinkNoWorkerId
        expr: snowlink_worker_id < 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Every worker id is taken, so the node makes no Snowflake IDs.

      - alert: SnowlinkLeaseNotHeld
        expr: snowlink_worker_leased == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The node cannot get or renew a lease on its worker id.

      - alert: SnowlinkCoordinatorDown
        expr: snowlink_worker_lease_fallback == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Redis, etcd or ZooKeeper cannot be used; the database stands in.

      - alert: SnowlinkLeasesLost
        expr: increase(snowlink_worker_lease_losses_total[30m]) > 2
        labels: {severity: warning}
        annotations:
          summary: The node keeps losing its lease. Look for pauses, evictions or failovers.

      - alert: SnowlinkSecondHolder
        expr: increase(snowlink_worker_second_holders_total[30m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Another node used this worker id. Look for a copied configuration.

      - alert: SnowlinkRestartLoop
        expr: delta(max by (job) (snowlink_worker_allocations)[10m:1m]) > 64
        labels: {severity: warning}
        annotations:
          summary: Worker ids are being asked for far more often than nodes should start.

      - alert: SnowlinkDatabaseDown
        expr: snowlink_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The node cannot reach the database, and redirects only from its cache.

      - alert: SnowlinkClicksNotStored
        expr: increase(snowlink_click_write_failures_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Clicks are piling up in memory.

      - alert: SnowlinkClickDetailDropped
        expr: increase(snowlink_clicks_undetailed_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The click buffer was full, so some clicks were counted without detail.

      - alert: SnowlinkClickDayStuck
        expr: snowlink_click_days_stuck > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A day's clicks cannot be merged or sealed. The log names the day and the cause.

      - alert: SnowlinkErrors
        expr: |
          sum without (handler, status) (rate(snowlink_http_requests_total{status="5xx"}[5m]))
            / sum without (handler, status) (rate(snowlink_http_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: More than 1% of requests fail.

      - alert: SnowlinkSlowRedirects
        expr: |
          histogram_quantile(0.99, sum by (job, instance, le) (
            rate(snowlink_http_request_duration_seconds_bucket{handler="redirect"}[5m]))) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The slowest 1% of redirects take over 100 ms.

      - alert: SnowlinkCacheMissing
        expr: |
          rate(snowlink_cache_misses_total[5m]) > 1000
            and rate(snowlink_cache_misses_total[5m]) > rate(snowlink_cache_hits_total[5m])
        for: 5m
        labels: {severity: info}
        annotations:
          summary: Most redirects read the database. The cache is too small, or codes are being guessed.
