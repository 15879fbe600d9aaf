# What every org's namespace holds, beside a ClusterTemplate for each template folder.
apiVersion: k0rdent.mirantis.com/v1beta1
kind: Credential
metadata:
  name: demo
spec:
  description: Reaches no cloud.
  identityRef: {apiVersion: v1, kind: Secret, name: demo-identity}
status:
  ready: true
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: schema-ct-lab-hosted-cp-1-2-0
data:
  schema: |
    {
      "type": "object",
      "properties": {
        "workersNumber": {"title": "Workers", "description": "How many machines run your workloads.", "type": "integer", "minimum": 1, "maximum": 5},
        "k0s": {"title": "Kubernetes", "type": "object", "properties": {"version": {"title": "k0s version", "type": "string"}}},
        "clusterLabels": {"type": "object"}
      }
    }
---
apiVersion: k0rdent.mirantis.com/v1beta1
kind: ClusterTemplate
metadata:
  name: lab-hosted-cp-1-2-0
  annotations: {demo/upgrade: lab-hosted-cp-1-3-0}
spec:
  helm:
    chartRef: {kind: HelmChart, name: lab-hosted-cp-1-2-0}
status:
  valid: true
  description: A small cluster for experiments. It has no template folder, and was found on the hub.
  providers: [infrastructure-docker]
  schemaConfigMapName: schema-ct-lab-hosted-cp-1-2-0
  config:
    workersNumber: 1
    k0s: {version: v1.36.3+k0s.2}
    clusterLabels: {}
---
apiVersion: k0rdent.mirantis.com/v1beta1
kind: ClusterTemplate
metadata:
  name: lab-hosted-cp-1-3-0
spec:
  helm:
    chartRef: {kind: HelmChart, name: lab-hosted-cp-1-3-0}
status:
  valid: true
  description: The next version of the cluster for experiments, which the one before can be upgraded to.
  providers: [infrastructure-docker]
  schemaConfigMapName: schema-ct-lab-hosted-cp-1-2-0
  config:
    workersNumber: 1
    k0s: {version: v1.37.0+k0s.0}
    clusterLabels: {}
---
apiVersion: k0rdent.mirantis.com/v1beta1
kind: ClusterTemplate
metadata:
  name: adopted-cluster-1-0-2
spec:
  helm:
    chartRef: {kind: HelmChart, name: adopted-cluster-1-0-2}
status:
  valid: true
  description: Takes in a cluster that already runs, by the kubeconfig in a credential. The demo only simulates it.
  providers: [infrastructure-internal]
  config:
    consecutiveFailureThreshold: 3
    clusterLabels: {}
