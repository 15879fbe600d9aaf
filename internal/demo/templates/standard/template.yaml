title: Standard cluster
description: The platform team's golden path, with monitoring built in. Pick a size, and go.
driver: capi
settings:
  versions: [v1.34.1, v1.33.5]
  machineTypes: {controlPlane: controlPlaneMachine, workers: workerMachine}
labels: {monitoring: standard}
objects: [monitoring.yaml]
values: {version: v1.34.1}
expose:
  - {path: version, title: Kubernetes, help: The newest is the safest., enum: [v1.34.1, v1.33.5]}
  - {path: variables.region, title: Region, help: It cannot change later.}
  - {path: workers.machineDeployments.*.replicas, title: Workers, help: The size sets this., minimum: 1, maximum: 12}
choices:
  - name: size
    title: Size
    default: small
    options:
      - name: small
        title: Small
        description: For trying things out
        values:
          workers: {machineDeployments: [{name: workers, class: general, replicas: 2}]}
      - name: medium
        title: Medium
        description: For a team's services
        values:
          variables: {workerMachine: example.large}
          workers: {machineDeployments: [{name: workers, class: general, replicas: 3}]}
      - name: large
        title: Large
        description: For heavy traffic
        values:
          variables: {workerMachine: example.xlarge}
          workers: {machineDeployments: [{name: workers, class: general, replicas: 6}]}
  - name: environment
    title: Environment
    default: dev
    options:
      - {name: dev, title: Development, description: One control plane machine, labels: {env: dev}, values: {controlPlane: {replicas: 1}}}
      - {name: prod, title: Production, description: Survives the loss of a machine, labels: {env: prod}, values: {controlPlane: {replicas: 3}}}
