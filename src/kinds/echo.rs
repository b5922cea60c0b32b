//! Tells what someone declared from what Terraform only saw, and wrote into its state beside that.

use super::controllers;
use crate::compare::{Excuse, Expected, Want};
use crate::model::{Declaration, Entry, Fields, Format, Value};

/// Whether Terraform's code is at hand, and has an argument for the value.
pub fn is_in_code(want: &Want) -> bool {
    want.asked_by.is_some_and(Entry::is_in_code)
}

/// Whether the value may only repeat what another resource, or nobody, asks for. An attachment asks for all it has.
pub fn is_echo(declaration: &Declaration, want: &Want) -> bool {
    let can_echo = declaration.at.format == Format::Terraform && !declaration.policy.contributes;
    can_echo && !want.is_inherited() && !is_in_code(want)
}

/// State holds the addresses that a CNI had assigned just as it holds declared ones. Where a CNI is at work, one that
/// is gone proves nothing. `live` has the addresses, and `instance` the tags that tell a Kubernetes node.
pub fn excuse_rotated_addresses(expected: &mut Expected, live: &Fields, instance: &Fields) {
    for (path, want) in expected {
        if !path.field.rotates || want.is_inherited() || is_in_code(want) {
            continue;
        }
        let addresses = live.at(path).map_or(&[][..], Value::members);
        let has_new_address = addresses.iter().any(|address| !want.value().members().contains(address));
        if has_new_address || controllers::is_kubernetes_node(instance) {
            let reason = "Terraform saw other addresses, which a CNI may have assigned and released since";
            want.excuse = Some(Excuse::Any(reason));
        }
    }
}
