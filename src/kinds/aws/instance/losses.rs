//! What goes with an instance when it is terminated, or stopped.

use super::observe::has_instance_store_root;
use super::*;
use crate::model::{Declaration, Effect, Fields, Path, Str, Value, some_of};

/// `successor` declares the instance that takes its place, which may ask for the same address.
pub fn losses(live: &Fields, effect: Effect, successor: Option<&Declaration>) -> Vec<Str> {
    let mut lost = Vec::new();
    if !effect.removes() && effect != Effect::Restart {
        return lost;
    }
    if effect.removes() {
        lost.extend(deleted_volumes(live).into_iter().map(Str::from));
    }
    if has_instance_store_root(live) || live.text(TYPE).is_some_and(has_instance_store) {
        lost.push("instance store".into());
    }
    if effect.removes() {
        lost.extend(private_addresses(live, successor));
    }
    if live.each(NIC_PUBLIC_IP).iter().any(|interface| interface.value == Value::Flag(true)) {
        lost.push("public address".into());
    }
    lost
}

/// The data volumes that are deleted with it, in words. That its root is goes without saying.
pub fn lost_data(live: &Fields) -> Option<String> {
    let root = live.keyed_text(VOLUME_ID, live.text(ROOT_DEVICE)?);
    let mut volumes = deleted_volumes(live);
    volumes.retain(|volume| Some(*volume) != root);
    if volumes.is_empty() { None } else { Some(format!("the data on {}", some_of(volumes, 3))) }
}

fn deleted_volumes(live: &Fields) -> Vec<&str> {
    let is_deleted = |device: &str| live.at(&Path::new(VOLUME_DELETED_WITH, device)) == Some(&Value::Flag(true));
    let volumes = live.each(VOLUME_ID).iter().filter(|volume| is_deleted(&volume.path.key));
    volumes.filter_map(|volume| volume.value.text()).collect()
}

/// The primary address of each interface that is deleted with it.
fn private_addresses(live: &Fields, successor: Option<&Declaration>) -> Vec<Str> {
    let wanted = successor.map_or(Fields::EMPTY, |successor| &successor.fields);
    let mut addresses = Vec::new();
    for interface in live.each(NIC_PRIVATE_IP) {
        let key = &interface.path.key;
        let is_kept = live.at(&Path::new(NIC_DELETED_WITH, key)) == Some(&Value::Flag(false));
        let is_asked_for =
            wanted.at(&interface.path) == Some(&interface.value) || *wanted.value(PRIVATE_IP) == interface.value;
        if !is_kept && !is_asked_for {
            addresses.extend(interface.value.text().map(Str::from));
        }
    }
    addresses
}

/// From a type's name: a `d` after the generation, or a family that always has disks of its own.
fn has_instance_store(instance_type: &str) -> bool {
    const SERIES: [&str; 8] = ["d", "dl", "f", "h", "i", "im", "is", "trn"];
    const FAMILIES: [&str; 19] = [
        "c1", "c3", "g5", "g6", "g6e", "g6f", "gr6", "gr6f", "m1", "m2", "m3", "p5", "p5e", "p5en", "p6-b200",
        "p6-b300", "r3", "x1", "x1e",
    ];
    let family = instance_type.split('.').next().unwrap_or_default();
    let Some(digit) = family.find(|character: char| character.is_ascii_digit()) else { return false };
    let (series, rest) = family.split_at(digit);
    let options = rest.split('-').next().unwrap_or_default();
    (SERIES.contains(&series) && family != "dl2q") || FAMILIES.contains(&family) || options.contains('d')
}

#[cfg(test)]
mod tests {
    use super::has_instance_store;

    #[test]
    fn a_types_name_tells_whether_it_has_disks_of_its_own() {
        for name in ["m5d.large", "c6gd.xlarge", "r5dn.large", "i4i.large", "im4gn.large", "d3.xlarge", "g5.xlarge"] {
            assert!(has_instance_store(name), "{name}");
        }
        for name in ["t3.small", "m7i-flex.large", "inf2.xlarge", "hpc7g.4xlarge", "g5g.xlarge", "u-6tb1.metal", "x"] {
            assert!(!has_instance_store(name), "{name}");
        }
    }
}
