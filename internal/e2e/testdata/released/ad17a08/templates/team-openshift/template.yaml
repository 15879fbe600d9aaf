title: The team's OpenShift
description: An operator's own template, with the team's domain.
driver: hive
settings:
  kind: ClusterDeployment
form:
  featured: [platform, workers.count]
