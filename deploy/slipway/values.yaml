# Slipway's config file, as docs/configuration.md describes it. The chart sets listen, metrics and database.path,
# and works out the RBAC from hubs, targets and orgs. Name the drivers of each hub.
config: {}

# No image is published. Build one from the Dockerfile, and push it to your registry.
image:
  repository: ""
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# More than one needs PostgreSQL.
replicas: 1

# Secrets in the release's namespace. The config reads a key as {file: /secrets/NAME/KEY}.
secrets: []

# The volume for SQLite. It is kept when the release is removed, and unused with PostgreSQL.
persistence:
  size: 10Gi
  storageClass: ""
  existingClaim: ""

serviceAccount:
  create: true
  name: ""
  annotations: {}

rbac:
  create: true
  # Render nothing but the service account and its roles, for a hub that Slipway does not run in.
  only: false
  # Which of config.hubs this cluster is. The default is the one with no kubeconfig.
  hub: ""
  # With only: a config file to use in place of config, as in --set-file rbac.config=slipway.yaml.
  config: ""
  # The kinds of your templates' add-ons, as {kind: HelmChartProxy} or {group: example.com, resource: widgets}.
  # Each is granted in the orgs' namespaces, unless it has a namespace, where "*" means all.
  addOns: []

service:
  type: ClusterIP
  port: 80
  annotations: {}

# The host is that of config.url.
ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: ""

metrics:
  enabled: false
  serviceMonitor:
    enabled: false
    labels: {}
  # A PrometheusRule.
  alerts:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}

resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 1Gi}

env: []
# For templates and certificates, for example.
volumes: []
volumeMounts: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}

# On OpenShift, which picks these itself, set each to null.
podSecurityContext:
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
