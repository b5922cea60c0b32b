//! The calls that change an EC2 Fleet.

use super::Fleet;
use crate::clouds::audit::Evidence::{GivesFieldAfter, Holds};
use crate::clouds::audit::{Audited, Writer, removes, sets};
use crate::kinds::aws::tagging::{CREATE_TAGS, DELETE_TAGS};

const CONFIGS: &str = "LaunchTemplateConfigs";
const MODIFIED: &[&str] = &["TargetCapacitySpecification", "ExcessCapacityTerminationPolicy", "Context"];

const WRITERS: &[Writer] = &[
    removes("DeleteFleets").also_by_name(),
    CREATE_TAGS,
    DELETE_TAGS,
    sets("ModifyFleet", MODIFIED, GivesFieldAfter("")).also_by_name(),
    sets("ModifyFleet", &[CONFIGS], Holds { parameter: "LaunchTemplateConfig", block: CONFIGS }).also_by_name(),
    sets("ModifyFleet", &[CONFIGS], Holds { parameter: CONFIGS, block: CONFIGS }).also_by_name(),
];

impl Audited for Fleet {
    fn writers(&self) -> &'static [Writer] {
        WRITERS
    }
}
