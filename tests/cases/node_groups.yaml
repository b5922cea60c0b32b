# EKS node groups, Karpenter's nodes, and members of groups on launch configurations.
- name: a-node-group-is-behind-the-default-version
  live: &behind
    groups: &groups
      - LaunchTemplate: {Version: "1"}
        Tags: [{Key: "eks:cluster-name", Value: shop}, {Key: "eks:nodegroup-name", Value: api}]
    templates:
      - &copy {versions: {1: {ImageId: ami-00000001}}}
      - {id: lt-source, name: source, default: 2, versions: {1: {KeyName: ops}, 2: {KeyName: oncall}, 3: {KeyName: next}}}
    node_groups: [&on-source {launchTemplate: {id: lt-source, name: source, version: "1"}}]
  expect: [&outdated {kind: outdated, id: shop/api, replacement: required, fields: {LaunchTemplate.Version: [replace]}}]
  says: ["id=lt-source,version=2", version 2 of template source changes KeyName]

- name: a-new-default-with-the-same-content-is-no-reason-to-roll
  live:
    <<: *behind
    templates: [*copy, {id: lt-source, name: source, default: 2, versions: {1: {KeyName: ops}, 2: {KeyName: ops}}}]
  expect: []
  status: {shop/api: in_sync}

- name: a-node-group-ahead-of-the-default-is-not-sent-back
  live: {<<: *behind, node_groups: [{launchTemplate: {id: lt-source, name: source, version: "3"}}]}
  expect: []

- name: a-custom-image-takes-no-release-in-the-command
  live: {<<: *behind, node_groups: [{<<: *on-source, amiType: CUSTOM, releaseVersion: ami-00000001}]}
  expect: [*outdated]
  never: [--release-version, --kubernetes-version]

- name: a-number-in-the-code-pins-the-version
  state: &state
    aws_eks_node_group.api: &in-state
      id: "shop:api"
      cluster_name: shop
      node_group_name: api
      launch_template: [{id: lt-source, name: source, version: "1"}]
      scaling_config: [{min_size: 1, max_size: 4, desired_size: 3}]
      disk_size: 0
      labels: null
      taint: []
      remote_access: []
      resources: [{autoscaling_groups: [{name: web}]}]
      status: ACTIVE
  files:
    main.tf: |
      resource "aws_eks_node_group" "api" {
        cluster_name = "shop"
        launch_template {
          id      = "lt-source"
          version = 1
        }
      }
  live: *behind
  expect: []
  says: [its declaration pins version 1]

- name: a-number-from-a-data-source-does-not
  state: *state
  files:
    main.tf: |
      data "aws_launch_template" "source" {
        name = "source"
      }
      resource "aws_eks_node_group" "api" {
        cluster_name = "shop"
        launch_template {
          id      = "lt-source"
          version = data.aws_launch_template.source.default_version
        }
      }
  live: *behind
  expect: [*outdated]

- name: latest-in-the-code-means-the-latest
  state: *state
  files:
    main.tf: |
      resource "aws_eks_node_group" "api" {
        cluster_name = "shop"
        launch_template {
          id      = "lt-source"
          version = "$Latest"
        }
      }
  live: *behind
  expect: [{kind: outdated, fields: {LaunchTemplate.Version: [replace, in_place]}}]
  says: ["id=lt-source,version=3", EKS replaces every node]

- name: labels-taints-and-sizes-edited-by-hand
  state: *state
  live:
    <<: *behind
    node_groups:
      - <<: *on-source
        labels: {debug: "true"}
        taints: [{key: debug, effect: NO_SCHEDULE}]
        scalingConfig: {minSize: 0, desiredSize: 2}
  expect:
    - kind: drift
      replacement: none
      fields: {"Labels[debug]": [in_place, in_place], Taints: [in_place, in_place], ScalingConfig.MinSize: [in_place, in_place]}

- name: nothing-is-raised-while-eks-updates-it
  state: *state
  live: {<<: *behind, node_groups: [{<<: *on-source, status: UPDATING, scalingConfig: {maxSize: 9}}]}
  expect: []

- name: kubernetes-cannot-go-back
  state: {aws_eks_node_group.api: {<<: *in-state, version: "1.33"}}
  live: *behind
  expect: [{kind: drift, fields: {Version: [replace, refuse]}}]

- name: one-that-was-not-recorded-is-not-missing
  state: *state
  live: {<<: *behind, node_groups: [{}, {nodegroupName: other}], omit: [node-group-0]}
  expect: []
  status: {shop/api: unknown}

- name: in-cloudformation
  files:
    web.yaml: |
      Resources:
        Nodes:
          Type: AWS::EKS::Nodegroup
          Properties:
            ClusterName: shop
            Subnets: [subnet-0000000a]
            InstanceTypes: [m6i.large]
            Labels: {role: api}
            Tags: {team: shop}
            Taints: [{Key: gpu, Value: "true", Effect: NO_SCHEDULE}]
            ScalingConfig: {MinSize: 1, MaxSize: 4, DesiredSize: 4}
            LaunchTemplate: {Id: lt-source}
  live:
    <<: *behind
    node_groups: &labelled
      - {<<: *on-source, labels: {role: db}, tags: {team: shop}, taints: [{key: gpu, value: "true", effect: NO_SCHEDULE}]}
    stack: {resources: {Nodes: ["AWS::EKS::Nodegroup", shop/api]}}
  expect: [*outdated, {kind: drift, fields: {InstanceTypes: [replace, replace], "Labels[role]": [in_place, in_place]}}]

- name: in-provider-aws
  files:
    nodes.yaml: |
      apiVersion: eks.aws.crossplane.io/v1beta1
      kind: Cluster
      metadata: {name: shop}
      spec: {forProvider: {region: us-east-1}}
      ---
      apiVersion: eks.aws.crossplane.io/v1alpha1
      kind: NodeGroup
      metadata: {name: api}
      spec:
        forProvider:
          region: us-east-1
          clusterNameRef: {name: shop}
          instanceTypes: [m6i.large]
          labels: {role: api}
          tags: {team: shop}
          launchTemplate: {name: source, version: "1"}
  live: {<<: *behind, node_groups: *labelled}
  expect: [{kind: drift, id: shop/api, fields: {InstanceTypes: [replace, ignore], "Labels[role]": [in_place, in_place]}}]

- name: in-upjet
  files:
    nodes.yaml: |
      apiVersion: eks.aws.upbound.io/v1beta1
      kind: NodeGroup
      metadata: {name: nodes, annotations: {crossplane.io/external-name: api}}
      spec:
        forProvider:
          region: us-east-1
          clusterName: shop
          instanceTypes: [m6i.large]
          tags: {team: shop}
          taint: [{key: gpu, value: "true", effect: NO_SCHEDULE}]
          scalingConfig: [{minSize: 1, maxSize: 4, desiredSize: 2}]
          launchTemplate: [{id: lt-source, version: "2"}]
  live: {<<: *behind, node_groups: *labelled}
  expect:
    - {kind: drift, id: shop/api, fields: {InstanceTypes: [replace, refuse]}}
    - {kind: outdated, id: shop/api, fields: {LaunchTemplate.Version: [replace, in_place]}}

- name: a-pinned-old-release-is-moved-in-its-declaration
  args: [--max-image-age, 90d]
  files:
    nodes.yaml: |
      apiVersion: eks.aws.crossplane.io/v1alpha1
      kind: NodeGroup
      metadata: {name: api}
      spec: {forProvider: {region: us-east-1, clusterName: shop, releaseVersion: 1.34.0-20251002}}
  live:
    node_groups: [{}]
    raw:
      release:
        Parameters:
          - Name: /aws/service/eks/optimized-ami/1.34/amazon-linux-2023/x86_64/standard/recommended/release_version
            Value: 1.34.2-20261201
  expect: [{kind: outdated, id: shop/api, fields: {ReleaseVersion: [replace]}}]
  says: [set releaseVersion to 1.34.2-20261201]
  never: [update-nodegroup-version]

- name: the-node-group-answers-for-the-image-of-eks-copy
  live: {<<: *behind, images: [{ImageId: ami-00000007}]}
  expect: [{kind: cannot_launch, id: shop/api, fields: {ImageId: [any]}}, *outdated]
  never: [update-nodegroup-version]

- name: eks-says-that-the-node-role-is-gone
  live:
    node_groups: [{status: DEGRADED, health: {issues: [{code: IamNodeRoleNotFound, message: No such role, resourceIds: [nodes]}]}}]
  expect: [{kind: cannot_launch, id: shop/api, fields: {NodeRole: [any]}}]
  says: [No such role]

- name: karpenter-says-that-a-node-has-drifted
  live:
    instances: &of-karpenter [{Tags: {karpenter.sh/nodepool: default}}]
    raw:
      claims:
        kind: List
        items:
          - {apiVersion: karpenter.sh/v1, kind: NodeClaim, status: {}}
          - apiVersion: karpenter.sh/v1
            kind: NodeClaim
            status:
              providerID: aws:///us-east-1a/i-0000000000000000a
              conditions: [{type: Drifted, status: "True", reason: AMIDrift, lastTransitionTime: "2026-01-05T08:00:00Z"}]
  expect: [{kind: outdated, id: i-0000000000000000a, replacement: required, fields: {NodeClaim.Drifted: [replace]}}]
  says: [AMIDrift, "2026-01-05T08:00:00Z"]
  never: [terminate-instance]

- name: a-claim-with-no-such-condition-is-in-sync
  live:
    instances: *of-karpenter
    raw:
      claims:
        kind: NodeClaimList
        items:
          - apiVersion: karpenter.sh/v1
            kind: NodeClaim
            status: {providerID: "aws:///us-east-1a/i-0000000000000000a", conditions: [{type: Ready, status: "True"}]}
  expect: []
  status: {i-0000000000000000a: in_sync}

- name: a-member-of-a-launch-configuration-was-edited
  live: &configured
    instances: [{KeyName: ops, MetadataOptions: {HttpTokens: optional}, Tags: {"aws:autoscaling:groupName": web}}]
    omit: [groups]
    raw:
      group: &on-configuration
        AutoScalingGroups:
          - AutoScalingGroupName: web
            LaunchConfigurationName: web-1
            Instances: [{InstanceId: i-0000000000000000a, LifecycleState: InService, LaunchConfigurationName: web-1}]
      configurations: &configurations
        LaunchConfigurations:
          - {LaunchConfigurationName: web-1, ImageId: ami-00000001, KeyName: ops, UserData: "", KernelId: "", MetadataOptions: {HttpTokens: required}}
  expect: [{kind: drift, fields: {MetadataOptions.HttpTokens: [in_place]}}]
  says: [modify-instance-metadata-options]

- name: a-launch-configuration-names-an-image-that-is-gone
  live: {<<: *configured, instances: [], images: [{ImageId: ami-00000007}]}
  expect: [{kind: cannot_launch, id: web, fields: {ImageId: [in_place]}}]

- name: a-launch-configuration-that-was-not-recorded-is-no-all-clear
  live: {<<: *configured, raw: {group: *on-configuration}}
  expect: []
  status: {i-0000000000000000a: not_compared}

- name: no-update-is-advised-to-a-version-whose-image-is-disabled
  live:
    <<: *behind
    templates: [*copy, {id: lt-source, name: source, default: 2, versions: {1: {KeyName: ops}, 2: {ImageId: ami-00000002}}}]
    images: [{}, {ImageId: ami-00000002, State: disabled}]
  expect: [*outdated]
  says: [do not roll out version 2]
  never: [update-nodegroup-version]

- name: a-pruned-version-of-the-source-template-stops-no-launch
  live: {<<: *behind, templates: [*copy, {id: lt-source, name: source, default: 2, versions: {2: {KeyName: ops}}}]}
  expect: []
