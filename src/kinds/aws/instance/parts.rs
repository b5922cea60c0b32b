//! The trees that an instance's fields are read from.

use compact_str::format_compact;

use super::{NIC_ID, TABLE};
use crate::document::{Node, Str};
use crate::reader::{List, Part, Section};

/// No format takes all of an instance's fields. Terraform's `""` here is what it saw, and so means "none".
pub static INSTANCE: Part =
    Part::new(&[Section::own(TABLE)]).with_lists(&[INTERFACES]).needing_listed_spellings().keeping_empty_text();

/// For every part that has an instance's fields.
pub const INTERFACES: List = List::Keyed(NIC_ID, interface_key);

/// An interface's device index, after its network card's where that is not the first. EC2 counts from 0 where none
/// is given.
pub fn interface_key(interface: &Node, position: usize) -> Str {
    let holder = interface.get("Attachment").unwrap_or(interface);
    let number = |names: [&str; 3]| names.iter().find_map(|name| holder[name].text()?.parse::<f64>().ok());
    let index = number(["DeviceIndex", "deviceIndex", "device_index"]).unwrap_or(position as f64) as u32;
    match number(["NetworkCardIndex", "networkCardIndex", "network_card_index"]).map(|card| card as u32) {
        None | Some(0) => format_compact!("{index}"),
        Some(card) => format_compact!("{card}:{index}"),
    }
}
