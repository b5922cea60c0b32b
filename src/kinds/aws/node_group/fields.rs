//! A node group's fields, and those of its taints.

use super::DESCRIBE_NODE_GROUP;
use crate::compare::lineage::ReferenceFields;
use crate::model::Action::{self, Ignore, InPlace, Replace};
use crate::model::Kind::{self, *};
use crate::model::Seen::{self, In, Never};
use crate::model::{Field, LABELS, ROLLS_MEMBERS, Rows, SAME, Table, WRITTEN_AS_MAP, fact, field, ids};

pub const TABLE: Table = Table::named("node_group");
pub const TAINT_TABLE: Table = Table::named("node_group_taint");
pub(in crate::kinds) const ROWS: Rows = Rows::new("node_group", FIELDS);
pub(in crate::kinds) const TAINT_ROWS: Rows = Rows::new("node_group_taint", TAINT_FIELDS);

ids! { TABLE:
    VERSION = "Version",
    RELEASE = "ReleaseVersion",
    AMI_TYPE = "AmiType",
    INSTANCE_TYPES = "InstanceTypes",
    NODE_ROLE = "NodeRole",
    SUBNETS = "Subnets",
    TEMPLATE_ID = "LaunchTemplate.Id",
    TEMPLATE_NAME = "LaunchTemplate.Name",
    TEMPLATE_VERSION = "LaunchTemplate.Version",
    NODE_LABELS = "Labels[Key].Value",
    TAINTS = "Taints",
    STATUS = "Status",
    MODIFIED_AT = "ModifiedAt",
    GROUPS = "Resources.AutoScalingGroups[].Name",
    ISSUES = "Health.Issues[Code].Message",
    ISSUE_RESOURCES = "Health.Issues[Code].ResourceIds",
}

/// The user's template, of which EKS launches a copy.
pub const SOURCE: ReferenceFields = ReferenceFields { id: TEMPLATE_ID, name: TEMPLATE_NAME, version: TEMPLATE_VERSION };

const DESCRIBED: Seen = In(DESCRIBE_NODE_GROUP, SAME);
const FIXED: (Action, &str) = (Replace, "EKS cannot change it, so it takes a new node group");
const ROLLED: (Action, &str) = (Replace, "UpdateNodegroupVersion changes it, and replaces every node");
const CONFIG: (Action, &str) = (InPlace, "UpdateNodegroupConfig changes it");

const fn fixed(name: &'static str, kind: Kind, in_terraform: &'static str) -> Field {
    field(name, kind, DESCRIBED, FIXED).tf(in_terraform, Replace)
}

const fn rolled(name: &'static str) -> Field {
    field(name, Text, DESCRIBED, ROLLED)
        .is(ROLLS_MEMBERS)
        .tf(SAME, InPlace)
        .xp(SAME, InPlace)
        .cfn_applies(SAME, InPlace)
}

/// CloudFormation takes another template for an update, where the other tools do not.
const fn names_template(name: &'static str) -> Field {
    fixed(name, Text, SAME).optional().is(ROLLS_MEMBERS).xp(SAME, Ignore).cfn_applies(SAME, InPlace)
}

const fn setting(name: &'static str, kind: Kind) -> Field {
    field(name, kind, DESCRIBED, CONFIG).tf(SAME, InPlace)
}

const FIELDS: &[Field] = &[
    fixed("ClusterName", Text, SAME).xp(SAME, Ignore),
    fixed("NodegroupName", Text, "node_group_name"),
    rolled("Version"),
    rolled("ReleaseVersion"),
    names_template("LaunchTemplate.Id"),
    names_template("LaunchTemplate.Name"),
    rolled("LaunchTemplate.Version").optional(),
    fixed("AmiType", Word, SAME).xp(SAME, Ignore),
    fixed("CapacityType", Word, SAME).xp(SAME, Ignore),
    fixed("InstanceTypes", Set, SAME).xp(SAME, Ignore),
    fixed("DiskSize", Number, SAME).xp(SAME, Ignore),
    fixed("NodeRole", Text, "node_role_arn").xp(SAME, Ignore),
    fixed("Subnets", Set, "subnet_ids").xp(SAME, Ignore),
    fixed("RemoteAccess.Ec2SshKey", Text, "remote_access.ec2_ssh_key").optional().xp("remoteAccess.ec2SSHKey", Ignore),
    fixed("RemoteAccess.SourceSecurityGroups", Set, "remote_access.source_security_group_ids")
        .optional()
        .xp(SAME, Ignore),
    setting("ScalingConfig.MinSize", Number).literal().xp(SAME, InPlace),
    setting("ScalingConfig.MaxSize", Number).xp(SAME, InPlace),
    setting("UpdateConfig.MaxUnavailable", Number).optional().xp(SAME, InPlace),
    setting("UpdateConfig.MaxUnavailablePercentage", Number).optional().xp(SAME, InPlace),
    setting("UpdateConfig.UpdateStrategy", Word),
    setting("NodeRepairConfig.Enabled", Flag).optional(),
    setting("NodeRepairConfig.MaxUnhealthyNodeThresholdCount", Number).optional(),
    setting("NodeRepairConfig.MaxUnhealthyNodeThresholdPercentage", Number).optional(),
    setting("NodeRepairConfig.MaxParallelNodesRepairedCount", Number).optional(),
    setting("NodeRepairConfig.MaxParallelNodesRepairedPercentage", Number).optional(),
    field("NodeRepairConfig.NodeRepairConfigOverrides", Marker, Never("fleetdrift does not read them"), CONFIG),
    field("WarmPoolConfig.Enabled", Flag, DESCRIBED, CONFIG).optional(),
    field("WarmPoolConfig.MinSize", Number, DESCRIBED, CONFIG).optional(),
    field("WarmPoolConfig.MaxGroupPreparedCapacity", Number, DESCRIBED, CONFIG).optional(),
    field("WarmPoolConfig.PoolState", Word, DESCRIBED, CONFIG),
    field("WarmPoolConfig.ReuseOnScaleIn", Flag, DESCRIBED, CONFIG).optional(),
    setting("Labels[Key].Value", Tag).optional().is(WRITTEN_AS_MAP).is(LABELS).xp(SAME, InPlace),
    field("Taints", Records, DESCRIBED, CONFIG).enforced().tf("taint", InPlace).xp(SAME, InPlace),
    field("Tags[Key].Value", Tag, DESCRIBED, (InPlace, "TagResource and UntagResource change it at any time"))
        .optional()
        .is(WRITTEN_AS_MAP)
        .tf(SAME, InPlace)
        .xp(SAME, InPlace),
    fact("Status", Text, DESCRIBED),
    fact("ModifiedAt", Time, DESCRIBED),
    fact("Resources.AutoScalingGroups[].Name", Set, DESCRIBED),
    fact("Health.Issues[Code].Message", Text, DESCRIBED),
    fact("Health.Issues[Code].ResourceIds", Set, DESCRIBED),
];

const TAINT_FIELDS: &[Field] = &[
    field("Key", Text, DESCRIBED, CONFIG).optional(),
    field("Value", Text, DESCRIBED, CONFIG).optional(),
    field("Effect", Word, DESCRIBED, CONFIG).optional(),
];
