title: Red Hat OpenShift on AWS
description: >-
  An OpenShift cluster in your AWS account, with a control plane that Red Hat hosts (ROSA).
  It gets a VPC and IAM roles of its own, unless you name existing ones. A real one takes about 40 minutes.
driver: rosa
settings:
  versions: [4.20.0, 4.19.0, 4.18.1]
  regions: [us-east-1, us-east-2, us-west-2, ca-central-1, sa-east-1, eu-west-1, eu-west-2, eu-central-1, eu-north-1, ap-south-1, ap-southeast-1, ap-southeast-2, ap-northeast-1]
  instanceTypes: [m5.xlarge, m5.2xlarge, m6i.xlarge, m6i.2xlarge, c5.2xlarge, r5.xlarge, g4dn.xlarge]
form:
  featured:
    - version
    - region
    - endpointAccess
    - defaultMachinePoolSpec.instanceType
    - machinePools.*.instanceType
    - machinePools.*.replicas
# These are not defaults: a default that changed would upgrade or move a cluster at its next edit.
starter: |
  version: 4.20.0
  region: us-east-1
  defaultMachinePoolSpec:
    instanceType: m5.xlarge
  # Remove to use existing subnets.
  rosaNetworkRef:
    name: network
  # Remove to use existing IAM roles.
  rosaRoleConfigRef:
    name: roles
networks:
  machines: network.machineCIDR
  pods: network.podCIDR
  services: network.serviceCIDR
