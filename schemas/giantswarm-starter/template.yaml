title: Giant Swarm on AWS
description: >-
  A workload cluster from the cluster-aws chart, with a short form for the settings that most teams change.
  The demo only simulates it.
driver: giantswarm
settings:
  chart: cluster-aws
  version: 7.7.3
  releases: [34.5.0]
form:
  featured:
    - global.release.version
    - global.metadata.description
    - global.providerSpecific.region
    - global.nodePools.*.instanceType
    - global.nodePools.*.minSize
    - global.nodePools.*.maxSize
  hidden: [internal]
starter:
  global:
    providerSpecific:
      region: eu-west-1
    nodePools:
      general:
        instanceType: m6i.xlarge
        minSize: 2
        maxSize: 5
