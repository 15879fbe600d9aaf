cookies:
  admin: slipway-session=5BNJZWIJ4OFUTS5QNQGKRCLD2Z; slipway-browser=LIZZTBNTNOTN6EOC3BEMZZT5OG.be4a6c187b71dc755343517d1a0cdf109bb75bef16ae06a2ba275bdd587c69f8
  admin2: slipway-session=7O5MSLD77ZAPFMVNUTUYWWD5LK; slipway-browser=WAXCRDWLPLVJCGFYALV5QXC4K5.2fee5dd3f2b9ed83f4678a812ee4f5548f0a0dcba1621755a5e1c45306fc9600
  dev: slipway-session=NMF6XUHLC3BVWN2S6ZW6EQI65V; slipway-browser=UT2NI6XPO2ERMSQNJOWUPW6B6S.00a51a591a075ae1ec614e0cee46d6274540d5223ffc672a466e9fb794641ca6
deleting:
  cluster: halfway
  folder: clusters/acme/halfway
  heldBy:
    apiVersion: hive.openshift.io/v1
    kind: ClusterDeployment
    metadata:
      name: halfway-acme
      namespace: halfway-acme
  target: git
millisecondColumns:
- approvals.approved_at
- audit.happened_at
- clusters.changed_at
- clusters.created_at
- clusters.last_entry_at
- clusters.lifetime_end
- clusters.lifetime_start
- deliveries.due_at
- durations.began_at
- durations.ended_at
- grants.created_at
- grants.expires_at
- notices.happened_at
- recorders.lapses_at
- renewals.asked_at
- renewals.confirmed_at
- requests.changed_at
- requests.created_at
- timeline.happened_at
- users.seen_at
- watches.watched_until
pullRequest:
  branch: slipway/acme/create-proposed-072644afe9
  target: review
repositories:
  git: gitops
  pattern: pattern
  review: review
  tree: tree
takenAt: "2026-12-29T17:22:09Z"
textColumns:
- clusters.progress
- clusters.transit
- objects.conditions
tokens:
  admin: slipway_G36DWRMRAXGR3RXX65Y2TMJHB5
  admin2: slipway_QDS3UAJGVV7MICL4AX6UQSUH72
  dev: slipway_B77RCK2LCFQLJWJYZHOUAQHINN
  feed: slipway_OUDZIEHH2SGEAFU2BMJZ5VFFR6
  revoked: slipway_UX3OAPLMLD2JWBTXKKEHGAINA3
updates:
- cluster: capi-hub
  set: workers.machineDeployments[0].replicas=7
  shows: 'replicas: 7'
- cluster: adopted-hub
  set: workers.machineDeployments[0].replicas=7
  shows: 'replicas: 7'
- cluster: capi-git
  set: workers.machineDeployments[0].replicas=7
  shows: 'replicas: 7'
- cluster: adopted-git
  set: workers.machineDeployments[0].replicas=7
  shows: 'replicas: 7'
- cluster: edited
  set: workers.machineDeployments[0].replicas=7
  shows: 'replicas: 7'
- cluster: swarm-tree
  set: global.nodePools.general.maxSize=7
  shows: 'maxSize: 7'
- cluster: pool
  set: size=7
  shows: 'size: 7'
withdraw:
- clash
