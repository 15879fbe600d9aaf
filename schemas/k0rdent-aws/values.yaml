# k0rdent applies the chart's own defaults. These must agree with them, as they are only shown.
region: ""
controlPlaneNumber: 3
workersNumber: 2
controlPlane:
  instanceType: ""
  rootVolumeSize: 8
worker:
  instanceType: ""
  rootVolumeSize: 8
publicIP: false
bastion:
  enabled: false
  instanceType: t2.micro
k0s:
  version: v1.36.3+k0s.2
  arch: amd64
clusterNetwork:
  pods:
    cidrBlocks: [10.244.0.0/16]
  services:
    cidrBlocks: [10.96.0.0/12]
