//! What the specifications say of all that is declared, scanned or not, and where they cannot say.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::{Declaration, Problem, SpecSurvey, some_of};
use crate::spec::Catalog;

/// `warnings` are those of reading the specifications.
pub fn survey<'a>(
    catalog: &Catalog,
    declarations: impl Iterator<Item = &'a Arc<Declaration>>,
    warnings: &[Problem],
) -> SpecSurvey {
    let mut survey = SpecSurvey { caveats: warnings.iter().map(Problem::to_string).collect(), ..SpecSurvey::default() };
    if catalog.is_empty() {
        survey.caveats.push("No specification is watched. Give --spec a URL, or two versions of one.".into());
        return survey;
    }
    if catalog.has_unread {
        survey.caveats.push("A specification could not be read, so no declaration was held against any.".into());
        return survey;
    }
    survey.has_compared = catalog.has_later_version();
    if !survey.has_compared {
        survey.caveats.push("Only one version is known so far, so there is nothing to hold it against.".into());
    }
    let mut unknown: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for declaration in declarations.filter(|declaration| declaration.policy.owns_only.is_none()) {
        match catalog.impact(declaration) {
            Ok(differences) if differences.is_empty() => {}
            Ok(_) => survey.hit.push(declaration.subject()),
            Err(reason) => unknown.entry(reason.to_string()).or_default().push(&declaration.at.address),
        }
    }
    for (reason, addresses) in unknown {
        survey.caveats.push(format!("What changed for {} is not known: {reason}.", some_of(addresses, 3)));
    }
    survey
}
