//! A security group's fields, and those of its rules.

use super::DESCRIBE_SECURITY_GROUPS;
use crate::model::Action::{self, Ignore, InPlace, Replace};
use crate::model::Kind::{Tag, Text};
use crate::model::Seen::{self, In};
use crate::model::{DERIVED, FREE_TEXT, Field, Rows, SAME, Table, fact, field, ids};

pub const TABLE: Table = Table::named("security_group");
pub const RULE_TABLE: Table = Table::named("security_group_rule");
pub(in crate::kinds) const ROWS: Rows = Rows::new("security_group", FIELDS);
pub(in crate::kinds) const RULE_ROWS: Rows = Rows::new("security_group_rule", RULE_FIELDS);

ids! { TABLE:
    NAME = "GroupName",
    TAGS = "Tags[Key].Value",
}

ids! { RULE_TABLE:
    INGRESS = "Ingress[Rule]",
    INGRESS_DESCRIPTION = "Ingress[Rule].Description",
    INGRESS_ADDED_BY = "Ingress[Rule].AddedBy",
    INGRESS_PEER_ACCOUNT = "Ingress[Rule].PeerAccount",
    EGRESS = "Egress[Rule]",
    EGRESS_DESCRIPTION = "Egress[Rule].Description",
    EGRESS_ADDED_BY = "Egress[Rule].AddedBy",
    EGRESS_PEER_ACCOUNT = "Egress[Rule].PeerAccount",
}

const LISTED: Seen = In(DESCRIBE_SECURITY_GROUPS, SAME);
const FIXED: (Action, &str) = (Replace, "EC2 cannot change it on an existing security group");

const FIELDS: &[Field] = &[
    field("GroupName", Text, LISTED, FIXED).names_resource().is(FREE_TEXT).xp(SAME, Ignore).tf("name", Replace),
    field("Description", Text, LISTED, FIXED).is(FREE_TEXT).xp(SAME, Ignore).cfn("GroupDescription").tf(SAME, Replace),
    field("VpcId", Text, LISTED, FIXED).xp(SAME, Ignore).tf(SAME, Replace),
    field("Tags[Key].Value", Tag, LISTED, (InPlace, "CreateTags and DeleteTags change it at any time"))
        .optional()
        .xp(SAME, InPlace)
        .tf(SAME, InPlace),
];

const OF_RULES: Seen = In(DESCRIBE_SECURITY_GROUPS, DERIVED);
const AUTHORIZE: (Action, &str) = (InPlace, "a rule can be authorized or revoked at any time");
const DESCRIBE: (Action, &str) = (InPlace, "ModifySecurityGroupRules changes it");

/// A row's spellings are the lists that hold a group's inline rules. `written.rs` reads what is in them.
const RULE_FIELDS: &[Field] = &[
    ingress(field("Ingress[Rule]", Text, OF_RULES, AUTHORIZE)),
    ingress(field("Ingress[Rule].Description", Text, OF_RULES, DESCRIBE)).is(FREE_TEXT),
    fact("Ingress[Rule].AddedBy", Text, OF_RULES),
    fact("Ingress[Rule].PeerAccount", Text, OF_RULES),
    egress(field("Egress[Rule]", Text, OF_RULES, AUTHORIZE)),
    egress(field("Egress[Rule].Description", Text, OF_RULES, DESCRIBE)).is(FREE_TEXT),
    fact("Egress[Rule].AddedBy", Text, OF_RULES),
    fact("Egress[Rule].PeerAccount", Text, OF_RULES),
];

const fn ingress(row: Field) -> Field {
    row.optional().xp("ingress", InPlace).cfn("SecurityGroupIngress").tf("ingress", InPlace)
}

const fn egress(row: Field) -> Field {
    row.optional().xp("egress", InPlace).cfn("SecurityGroupEgress").tf("egress", InPlace)
}
