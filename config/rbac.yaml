# What `fleetdrift serve k8s://` needs in a cluster: to list Crossplane's EC2 objects, groups, node groups and provider
# configs, and Karpenter's NodeClaims. Change the namespace to the one that fleetdrift runs in.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fleetdrift
  namespace: default
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetdrift
rules:
  - apiGroups: [ec2.aws.crossplane.io]
    resources: [instances, launchtemplates, launchtemplateversions, volumes, addresses]
    verbs: [list]
  - apiGroups: [ec2.aws.upbound.io, ec2.aws.m.upbound.io]
    resources: [instances, launchtemplates, fleets]
    verbs: [list]
  - apiGroups: [ec2.aws.crossplane.io]
    resources: [securitygroups, securitygrouprules]
    verbs: [list]
  - apiGroups: [ec2.aws.upbound.io, ec2.aws.m.upbound.io]
    resources: [securitygroups, securitygrouprules, securitygroupingressrules, securitygroupegressrules]
    verbs: [list]
  - apiGroups: [ec2.aws.upbound.io, ec2.aws.m.upbound.io]
    resources: [instancestates, ebsvolumes, volumeattachments, eips, eipassociations]
    verbs: [list]
  - apiGroups: [ec2.aws.upbound.io, ec2.aws.m.upbound.io]
    resources: [networkinterfaces, networkinterfaceattachments, networkinterfacesgattachments]
    verbs: [list]
  - apiGroups: [autoscaling.aws.crossplane.io, autoscaling.aws.upbound.io, autoscaling.aws.m.upbound.io]
    resources: [autoscalinggroups]
    verbs: [list]
  - apiGroups: [eks.aws.crossplane.io, eks.aws.upbound.io, eks.aws.m.upbound.io]
    resources: [nodegroups]
    verbs: [list]
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims]
    verbs: [list]
  - apiGroups: [aws.crossplane.io, aws.upbound.io, aws.m.upbound.io]
    resources: [providerconfigs, clusterproviderconfigs]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fleetdrift
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: fleetdrift
subjects:
  - kind: ServiceAccount
    name: fleetdrift
    namespace: default
