//! How Terraform spells fields.

use crate::model::spelling::{Habits, Syntax, pascal_words};
use crate::model::{Action, Field, Format};

pub const SYNTAX: Syntax = Syntax {
    regular_name: |name, _| snake_case(name),
    derived: None,
    habits: Habits {
        blocks_as_lists: true,
        tags_as_maps: true,
        zero_for_unset: true,
        machine_written: true,
        macro_prefix: None,
    },
};

impl Field {
    /// Terraform's spelling, from which upjet's follows, and what an apply does when the field changes.
    pub const fn tf(self, path: &'static str, on_apply: Action) -> Self {
        self.spelt(Format::Terraform, path, Some(on_apply))
    }
}

fn snake_case(name: &str) -> String {
    let name = name.replace("iB", "ib").replace("VCpu", "Vcpu").replace("ARNs", "Arns");
    pascal_words(&name).join("_").to_lowercase()
}
