title: OpenShift with Hive
description: >-
  One OpenShift cluster on AWS, Azure or Google Cloud, installed by Hive and managed by the hub.
  Fill in the form, or paste a Validated Patterns values-hub.yaml.
driver: hive
settings:
  kind: ClusterDeployment
form:
  featured: [openshiftVersion, baseDomain, platform, workers.count]
starter:
  openshiftVersion: 4.20.24
  baseDomain: clusters.example.com
  platform:
    aws:
      region: us-east-1
