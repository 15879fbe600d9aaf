title: OpenShift pool with Hive
description: >-
  OpenShift clusters that Hive installs ahead of need, so that a claim gets one in minutes.
  Fill in the form, or paste a Validated Patterns values-hub.yaml.
driver: hive
settings:
  kind: ClusterPool
form:
  featured: [openshiftVersion, baseDomain, platform, clusters, size]
starter:
  openshiftVersion: 4.20.24
  baseDomain: clusters.example.com
  platform:
    aws:
      region: us-east-1
  size: 1
