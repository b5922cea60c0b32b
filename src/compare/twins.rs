//! Gives each verdict a key of its own, where declarations of one source share an address and a resource.

use std::collections::HashMap;

use super::Verdict;
use crate::model::Declared;

/// A verdict that has the key of an earlier one.
struct Repeat {
    position: usize,
    first_position: usize,
    /// 2 for the first repeat of its key.
    number: usize,
}

/// Those of two workspaces or stacks go by their owners. The rest, as overlays are, get a number.
pub fn tell_apart(verdicts: &mut [Verdict]) {
    let all = repeats(verdicts);
    if all.is_empty() {
        return;
    }
    for Repeat { position, first_position, .. } in all {
        if verdicts[position].checked.subject.owner != verdicts[first_position].checked.subject.owner {
            rename(&mut verdicts[position], |declared| declared.twin = true);
        }
    }
    for Repeat { position, number, .. } in repeats(verdicts) {
        rename(&mut verdicts[position], |declared| declared.address += &format!(" ({number})"));
    }
}

fn repeats(verdicts: &[Verdict]) -> Vec<Repeat> {
    let mut seen = HashMap::with_capacity(verdicts.len());
    let mut repeats = Vec::new();
    for (position, verdict) in verdicts.iter().enumerate() {
        let (first_position, count) = seen.entry(verdict.checked.subject.key()).or_insert((position, 0));
        *count += 1;
        if *count > 1 {
            repeats.push(Repeat { position, first_position: *first_position, number: *count });
        }
    }
    repeats
}

fn rename(Verdict { checked, findings, .. }: &mut Verdict, change: impl FnOnce(&mut Declared)) {
    if let Some(declared) = &mut checked.subject.declared {
        change(declared);
    }
    for finding in findings {
        finding.id = checked.subject.digest(finding.kind.as_str());
        finding.subject = checked.subject.clone();
    }
}
