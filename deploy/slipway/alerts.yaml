groups:
  - name: slipway
    rules:
      - alert: SlipwayHubDown
        expr: max by (hub) (slipway_hub_up) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Slipway cannot watch hub {{ $labels.hub }}."
      - alert: SlipwayHubNotRecorded
        expr: max by (hub) (slipway_watch_age_seconds) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The changes on hub {{ $labels.hub }} are not being stored. Check the database."
      - alert: SlipwayConfigNotInForce
        expr: min(slipway_config_in_force) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The config file was refused, or needs a restart."
      - alert: SlipwayDeliveriesWait
        expr: max by (target) (slipway_delivery_wait_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A delivery to {{ $labels.target }} has waited for over 15 minutes."
      - alert: SlipwayNotificationsWait
        expr: max by (receiver) (slipway_notifications_queued) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Notifications to {{ $labels.receiver }} are not getting through."
      - alert: SlipwayServerErrors
        expr: sum(rate(slipway_http_requests_total{code=~"5.."}[5m])) > 0.05 * sum(rate(slipway_http_requests_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of calls end in a server error."
