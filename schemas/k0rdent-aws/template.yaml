title: k0s on AWS
description: >-
  A k0s cluster on EC2 machines, with its own control plane.
  It offers the everyday settings of k0rdent's aws-standalone-cp 1.0.43, which the hub must have.
driver: k0rdent
settings:
  template: aws-standalone-cp-1-0-43
form:
  featured:
    - region
    - k0s.version
    - controlPlaneNumber
    - controlPlane.instanceType
    - workersNumber
    - worker.instanceType
starter: |
  region: us-east-2
  controlPlane:
    instanceType: t3.medium
  worker:
    instanceType: t3.medium
networks:
  pods: clusterNetwork.pods.cidrBlocks
  services: clusterNetwork.services.cidrBlocks
