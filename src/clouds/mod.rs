//! Live state, from a cloud's API or from recorded answers, into the model. It knows nothing of declared formats.
//!
//! A cloud implements [`Cloud`], and each of its kinds [`Listed`]. Both describe their calls as [`Operation`]s, which
//! is all that a [`Session`], the [`recorded`] answers and [`probe`] go by.

pub mod alibaba;
mod api;
mod assembly;
pub mod audit;
pub mod aws;
mod caller;
mod failure;
mod item;
mod kind;
mod list;
mod memory;
mod meter;
mod operation;
mod probe;
mod reach;
pub mod recorded;
mod session;
mod stacks;
mod trail;
pub mod versions;

pub use alibaba::AlibabaSettings;
pub use api::{Account, Answer, Api, Question};
pub use failure::Failure;
pub use item::Item;
pub use kind::{FoundThrough, Listed, Recall, SecondLook};
pub use list::{Cloud, CloudSettings, Provider};
pub use memory::{KnownStacks, Memory, Reading, Readings, Remembered};
pub use meter::{Meter, Outcome};
pub use operation::{Operation, Trial, as_list, as_list_with, as_single, unplaced};
pub use probe::{Tried, probe};
pub use reach::{Access, Accounts, Reached, Role, WantedRegions};
pub use recorded::Page;
pub use session::{Limits, Session};

/// Goes up whenever the same answer would give other fields, so that an upgrade is not taken for a change.
pub const NORMALISER: i64 = 4;
