//! Resources, fields, values and findings. No I/O and no SDK types.

mod body;
mod call;
mod code;
mod concern;
mod declaration;
mod diagnosis;
mod difference;
mod estate;
mod event;
mod field;
mod fields;
mod finding;
mod image;
mod known;
mod location;
mod node_claim;
mod owner;
mod patterns;
mod pool;
mod preview;
mod proposal;
mod redact;
mod report;
mod rollout;
mod roster;
mod scope;
mod secret;
mod size;
pub mod spelling;
mod stack;
mod stored_fields;
mod stored_resource;
mod table;
mod tags;
mod time;
mod typo;
mod value;
mod versions;
mod words;
mod written;

pub use body::*;
pub use call::*;
pub use code::*;
pub use concern::*;
pub use declaration::*;
pub use diagnosis::*;
pub use difference::*;
pub use estate::*;
pub use event::*;
pub use field::*;
pub use fields::*;
pub use finding::*;
pub use image::*;
pub use known::*;
pub use location::*;
pub use node_claim::*;
pub use owner::{GROUP_TAG, STACK_TAG};
pub use pool::*;
pub use preview::*;
pub use proposal::*;
pub use redact::*;
pub use report::*;
pub use rollout::*;
pub use roster::*;
pub use scope::*;
pub use secret::*;
pub use size::*;
pub use stack::*;
pub use stored_fields::*;
pub use stored_resource::*;
pub use table::*;
pub use tags::*;
pub use time::*;
pub use typo::*;
pub use value::*;
pub use versions::*;
pub use words::*;
pub use written::*;

pub use crate::clouds::Provider;
pub use crate::document::{Str, Unknown};
pub use crate::formats::Format;
pub use crate::kinds::ResourceKind;

/// `1 instance`, `2 instances`.
pub fn count(number: usize, noun: &str) -> String {
    if number == 1 { format!("1 {noun}") } else { format!("{number} {noun}s") }
}

/// `a, b, c and 7 more`.
pub fn some_of<T: std::fmt::Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The version of the JSON that is printed and served.
pub const SCHEMA: u32 = 1;

/// A pattern in which `*` stands for any text, and everything else for itself.
pub type Glob = wildmatch::WildMatchPattern<'*', '\0'>;
