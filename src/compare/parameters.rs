//! An image that a stack looked up in a parameter when it was deployed, and that the next deployment looks up again.

use super::difference::describe;
use super::{Mismatch, Target, VerdictBuilder};
use crate::model::{Declaration, FindingKind, Need, Value};

/// Raises each field that still has the value of the last deployment, where the parameter now has another.
pub(super) fn note_moved_parameters(target: &Target, declaration: &Declaration, verdict: &mut VerdictBuilder) {
    for parameter in &declaration.policy.looked_up {
        verdict.needs.push(Need::Parameter(parameter.name.clone()));
        let today = target.context.estate.resolved.get(&parameter.name);
        let entries = declaration.fields.entries().iter();
        for entry in entries.filter(|entry| entry.value.text() == Some(&parameter.deployed)) {
            let path = &entry.path;
            if verdict.differs_in(path) || verdict.is_unseen(&path.to_string()) {
                continue;
            }
            match today {
                Some(same) if *same == entry.value => {}
                Some(expected @ Value::Text(_)) => {
                    let kind = FindingKind::Outdated;
                    let live = &entry.value;
                    let mismatch = Mismatch { kind, path, expected, live, asked_by: Some(entry), inherited: false };
                    let mut difference = describe(target, &mismatch);
                    difference.basis.cloud = format!(
                        "{} has moved since the stack was deployed, and the next deployment looks it up again",
                        parameter.name
                    );
                    verdict.differs(kind, difference);
                }
                _ => {
                    verdict.keep_earlier_difference_in(path);
                    verdict.remark(format!("whether {} has moved since the deployment is not known", parameter.name));
                }
            }
        }
    }
}
