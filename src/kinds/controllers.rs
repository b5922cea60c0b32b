//! The services and controllers that launch instances, run groups and add tags and rules, and how each is recognised.

use crate::model::Fields;

/// A tag that a controller leaves.
pub struct Mark {
    pub tag: &'static str,
    pub controller: &'static str,
}

const fn mark(tag: &'static str, controller: &'static str) -> Mark {
    Mark { tag, controller }
}

/// On an instance that the controller launched and will replace. The first that an instance has decides.
///
/// EKS's `aws:eks:cluster-name` is not one: it is put on nodes that were launched by hand too.
pub const LAUNCHED_BY: &[Mark] = &[
    mark("karpenter.sh/nodepool", "karpenter"),
    mark("karpenter.sh/provisioner-name", "karpenter"),
    mark("eks:kubernetes-node-pool-name", "eks"),
    mark("eks:nodegroup-name", "eks"),
    mark("aws:elasticmapreduce:job-flow-id", "emr"),
    mark("aws:batch:compute-environment", "batch"),
    mark("AWSBatchServiceTag", "batch"),
    mark("aws:ec2spot:fleet-request-id", "spot-fleet"),
    mark("aws:ec2:managed-launch", "aws"),
    mark("acs:autoscaling:scalingGroupId", "ess"),
    mark("ack.aliyun.com", "ack"),
    mark("acs:ecs:autoProvisioningGroupId", "auto-provisioning"),
];

/// A service that runs groups or fleets of its own, which nobody else should roll.
pub struct Manager {
    /// On the group or fleet, or on its members. A key that ends in `/` stands for all that start with it.
    pub tag: &'static str,
    pub service: &'static str,
    /// How to have it replace them.
    pub instead: &'static str,
}

impl Manager {
    pub fn is_marked_by(&self, key: &str) -> bool {
        if self.tag.ends_with('/') { key.starts_with(self.tag) } else { key == self.tag }
    }
}

pub const MANAGERS: &[Manager] = &[
    Manager { tag: "eks:nodegroup-name", service: "EKS", instead: "update the node group, which drains each node" },
    Manager { tag: "AWSBatchServiceTag", service: "Batch", instead: "update the compute environment" },
    Manager { tag: "aws:batch:compute-environment", service: "Batch", instead: "update the compute environment" },
    Manager { tag: "elasticbeanstalk:environment-id", service: "Elastic Beanstalk", instead: "update the environment" },
    Manager { tag: "kops.k8s.io/instancegroup", service: "kOps", instead: "run its rolling update" },
    Manager {
        tag: "sigs.k8s.io/cluster-api-provider-aws/cluster/",
        service: "Cluster API",
        instead: "change its machine pool, and see that each node is drained",
    },
];

/// Put on resources that others declare, and needed there. A key that ends in `:` stands for all that start with it.
const ADDED_TAGS: &[Mark] = &[
    mark("aws:", "AWS"),
    mark("acs:", "Alibaba Cloud"),
    mark("AmazonECSManaged", "ECS"),
    mark("crossplane-kind", "Crossplane"),
    mark("crossplane-name", "Crossplane"),
    mark("crossplane-providerconfig", "Crossplane"),
];

/// The controller that adds the tag with this key.
pub fn adder_of_tag(key: &str) -> Option<&'static str> {
    let fits = |mark: &&Mark| if mark.tag.ends_with(':') { key.starts_with(mark.tag) } else { key == mark.tag };
    ADDED_TAGS.iter().find(fits).map(|mark| mark.controller)
}

/// How a rule is known that a controller adds to a security group that others declare.
enum RuleMark {
    /// Its description starts so.
    Described(&'static str),
    /// It lets in all traffic from a group whose name starts so.
    From(&'static str),
}

const ADDED_RULES: &[(RuleMark, &str)] = &[
    (RuleMark::Described("elbv2.k8s.aws/targetGroupBinding="), "the AWS Load Balancer Controller"),
    (RuleMark::Described("kubernetes.io/rule/nlb/"), "the Kubernetes service controller"),
    (RuleMark::From("k8s-elb-"), "the Kubernetes service controller"),
];

/// The controller that adds rules with this description.
pub fn adder_of_described_rule(description: &str) -> Option<&'static str> {
    let fits = |mark: &RuleMark| matches!(mark, RuleMark::Described(start) if description.starts_with(start));
    ADDED_RULES.iter().find(|(mark, _)| fits(mark)).map(|(_, controller)| *controller)
}

/// The controller that lets in all traffic from the group with this name.
pub fn adder_of_rule_from(group_name: &str) -> Option<&'static str> {
    let fits = |mark: &RuleMark| matches!(mark, RuleMark::From(start) if group_name.starts_with(start));
    ADDED_RULES.iter().find(|(mark, _)| fits(mark)).map(|(_, controller)| *controller)
}

/// Whether an instance with this tag is a Kubernetes node, whose CNI assigns and releases addresses.
pub fn marks_kubernetes_node(key: &str) -> bool {
    ["kubernetes.io/cluster/", "k8s.io/", "eks:", "aws:eks:"].iter().any(|start| key.starts_with(start))
}

pub fn is_kubernetes_node(instance: &Fields) -> bool {
    instance.tags().iter().any(|tag| marks_kubernetes_node(&tag.path.key))
}

/// Whether a volume with this tag holds a pod's data, so that Kubernetes attaches, grows and detaches it.
pub fn marks_csi_volume(key: &str) -> bool {
    ["ebs.csi.aws.com/", "CSIVolumeName", "kubernetes.io/created-for/"].iter().any(|start| key.starts_with(start))
}
