# Required. No image is published: build the Dockerfile, push it, and give its name with a tag or digest.
image: ""
imagePullSecrets: []

# Pods. Each scans its share of the scopes into a database of its own.
shards: 1

# The text of fleetdrift.toml, as in `--set-file config=fleetdrift.toml`. Each pod's copy has its index in place of
# {shard}. The chart sets `db` and `listen`.
config: ""

# An existing Secret that holds FLEETDRIFT_TOKEN. Without one, only the metrics and the probes answer.
token:
  secret: ""
  key: token

# More variables, as a container takes them.
env: []
envFrom: []

# Each shard's volume: block storage, not a network file system. Kubernetes refuses a change to these on upgrade.
# The database is pruned at half of its size; docs/database.md has the sizing.
storage:
  size: 5Gi
  className: ""

serviceAccount:
  # For IRSA: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/fleetdrift"}
  annotations: {}

rbac:
  # Lets the source k8s:// list Crossplane's objects. Without it, the pods get no token for the Kubernetes API.
  create: false

# These two need the Prometheus Operator. `labels` are those by which your Prometheus selects them.
serviceMonitor:
  create: false
  labels: {}
  interval: 1m
prometheusRule:
  # The rules cover every release that a Prometheus scrapes, so create them in one.
  # To route the alerts by team, set metrics.tag_labels in `config`.
  create: false
  labels: {}

resources:
  requests: {cpu: 100m, memory: 256Mi}

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
  # The group makes a new volume writable. The default policy, Always, would open the database to it at each mount.
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch

# Also that of each extra container that has none.
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

# git-sync.yaml, beside the chart, uses all four.
extraVolumes: []
extraVolumeMounts: []
extraInitContainers: []
extraContainers: []
