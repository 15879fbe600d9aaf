# The test fills in the words in capitals.
url: http://ADDRESS
listen: ADDRESS
database: DATABASE
oidc:
  issuer: http://ADDRESS/no-issuer
  realm: released
  clientID: slipway
  clientSecret: {file: client-secret}
  refreshEvery: 1h
templates: [templates]
platformAdmins: [platform]
addressPools:
  - {name: pods, range: 10.208.0.0/12, prefixLength: 18}
hubs:
  - name: hub
    kubeconfig: KUBECONFIG
    values:
      - templates: [giantswarm-starter]
        values: {global: {managementCluster: golem, connectivity: {baseDomain: example.com}}}
targets:
  - {name: hub, hub: hub}
  - {name: git, hub: hub, git: {url: gitops.git}}
  - name: tree
    hub: hub
    git:
      url: tree.git
      layout: giantswarm
      path: management-clusters/golem/organizations/{org}/workload-clusters
      fluxSource: gitops
  - {name: pattern, hub: hub, git: {url: pattern.git, layout: patterns}}
  - name: review
    hub: hub
    git:
      url: HOST_URL
      caFile: HOST_CA
      pullRequests: {host: gitlab, apiURL: HOST_API, token: HOST_TOKEN, pollEvery: 1s}
orgs:
  - name: acme
    groups: {member: [acme-devs], admin: [acme-admins]}
    targets: [hub, git, tree, pattern, review]
    templates: ["*"]
    quota: {clusters: 50, nodes: 500}
    rules:
      - name: production
        when: labels.?env.orValue("") == "prod"
        approvals: 2
    networks:
      - {name: pods, templates: [capi-starter], pools: [pods]}
    credentials:
      - {name: demo, driver: k0rdent}
      - {name: demo, driver: rosa, settings: {identityName: rosa-demo}}
      - {name: demo, driver: giantswarm, allows: [default]}
      - {name: demo, driver: hive, allows: [secret/data/hub/aws, secret/data/hub/openshiftPullSecret, secret/data/hub/privatekey]}
