//! Binds declarations to live resources, compares them, and keeps track of findings from scan to scan.
//!
//! It does no I/O and reads no clock. What it lacks, it returns as [`Need`](crate::model::Need)s, and the caller
//! fetches those and asks again. What is particular to a kind is behind [`Compared`], and what is particular to a
//! format behind [`Applies`].

mod apply;
mod bind;
mod context;
pub mod declared;
mod declarers;
mod difference;
mod engine;
#[cfg(test)]
mod examples;
mod expected;
mod ignore;
mod images;
mod inspection;
mod judge;
mod kind;
mod lifecycle;
mod likeness;
pub mod lineage;
mod parameters;
pub mod preview;
mod records;
mod rollouts;
mod roster;
mod secrets;
mod sides;
mod triggers;
mod twins;
mod verdict;

pub use apply::{Applies, BY_UPDATE_POLICY, NameTagBinding, OnApply, usual_spelling, written_as};
pub use context::{Circumstances, Context, Target};
pub use difference::{Mismatch, Remedy};
pub use engine::{Comparison, Observed};
pub use expected::{Excuse, Expected, Layer, Matching, Want};
pub use ignore::{Pattern, Rule, Rules, odd_values, silence};
pub use images::{IMAGE_AGE, Machine, images_in_use, main_subjects};
pub use inspection::{Blocked, Inspection, inspection_needs};
pub use judge::{Claim, Judgement, judge};
pub use kind::{Compared, UNREPORTED, is_gone, listed_value};
pub use lifecycle::{Outcome, Past, settle, vanished};
pub use likeness::{Likeness, likeness};
pub use lineage::{VersionChange, find_template, find_version, template_histories, version_changes};
pub use records::IDENTIFIES_RECORD;
pub use roster::{RosterBuilder, roster};
pub use secrets::{SecretTags, withhold_secrets};
pub use sides::Sides;
pub use verdict::{Verdict, VerdictBuilder};
