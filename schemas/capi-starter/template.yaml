title: Cluster API starter
description: >-
  A small kubeadm cluster for trying Slipway, and an example to copy for your own ClusterClass.
  The demo only simulates it. To build a real one, a hub needs this class and Cluster API's Docker provider.
driver: capi
settings:
  versions: [v1.34.1, v1.33.5, v1.32.9]
form:
  featured:
    - version
    - variables.environment
    - controlPlane.replicas
    - workers.machineDeployments.*.name
    - workers.machineDeployments.*.class
    - workers.machineDeployments.*.replicas
