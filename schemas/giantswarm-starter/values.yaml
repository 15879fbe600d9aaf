# Slipway never writes these, so each must be the chart's own default.
global:
  metadata:
    servicePriority: highest
    preventDeletion: false
  providerSpecific:
    awsClusterRoleIdentityName: default
  controlPlane:
    instanceType: r6i.xlarge
    apiMode: public
  connectivity:
    availabilityZoneUsageLimit: 3
