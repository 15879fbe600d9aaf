version: v1.34.1
controlPlane:
  replicas: 1
workers:
  machineDeployments:
    - name: workers
      class: general
      replicas: 2
