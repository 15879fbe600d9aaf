title: Slipway
uid: slipway
schemaVersion: 39
time: {from: now-24h, to: now}
panels:
  - title: Clusters
    type: timeseries
    gridPos: {x: 0, "y": 0, w: 12, h: 8}
    fieldConfig: {defaults: {unit: none}}
    targets:
      - refId: A
        expr: sum by (phase) (max by (hub, phase) (slipway_clusters))
        legendFormat: "{{phase}}"
  - title: Requests
    type: timeseries
    gridPos: {x: 12, "y": 0, w: 12, h: 8}
    fieldConfig: {defaults: {unit: none}}
    targets:
      - refId: A
        expr: max by (state) (slipway_requests)
        legendFormat: "{{state}}"
  - title: Time until Ready, median
    type: timeseries
    gridPos: {x: 0, "y": 8, w: 12, h: 8}
    fieldConfig: {defaults: {unit: s}}
    targets:
      - refId: A
        expr: histogram_quantile(0.5, sum by (le, driver) (rate(slipway_time_to_ready_seconds_bucket[6h])))
        legendFormat: "{{driver}}"
  - title: Wait of the oldest delivery
    type: timeseries
    gridPos: {x: 12, "y": 8, w: 12, h: 8}
    fieldConfig: {defaults: {unit: s}}
    targets:
      - refId: A
        expr: max by (target) (slipway_delivery_wait_seconds)
        legendFormat: "{{target}}"
  - title: Age of what is stored of each hub
    type: timeseries
    gridPos: {x: 0, "y": 16, w: 12, h: 8}
    fieldConfig: {defaults: {unit: s}}
    targets:
      - refId: A
        expr: max by (hub) (slipway_watch_age_seconds)
        legendFormat: "{{hub}}"
  - title: Response time, p95
    type: timeseries
    gridPos: {x: 12, "y": 16, w: 12, h: 8}
    fieldConfig: {defaults: {unit: s}}
    targets:
      - refId: A
        expr: histogram_quantile(0.95, sum by (le, route) (rate(slipway_http_request_duration_seconds_bucket[5m])))
        legendFormat: "{{route}}"
