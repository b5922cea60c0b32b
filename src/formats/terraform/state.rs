//! One state or plan into declarations, with its code where that is at hand.

use super::code::{self, Given};
use super::{contributions, declare, layout, plan, sighting};
use crate::document::Str;
use crate::files::File;
use crate::formats::{Context, Found};

const PARTIAL_PLAN: &str = "is a partial plan, as after -target, so changes that the code asks for may be absent; \
    to compare them all, give a whole plan";

/// `None` if the text is not Terraform's.
pub fn read(text: &str, file: &File, given: Option<&Given>, context: &Context) -> Option<Found> {
    let mut found = Found::default();
    let mut contents = match layout::contents(text).transpose()? {
        Ok(contents) => contents,
        Err(error) => {
            found.problems.errors.push(context.problem(error.line, error.message));
            return Some(found);
        }
    };
    if contents.is_partial {
        found.problems.warnings.push(context.problem(0, PARTIAL_PLAN));
    }
    if let Some(given) = given {
        code::pair(&mut contents, given, context, &mut found.problems);
    }
    // A plan that was made with no refresh is newer than what it saw.
    let written_at = if contents.is_plan { None } else { sighting::written_at(file) };
    found.declarations = declare::all(&contents.instances, written_at, context, &mut found.problems);
    found.has_ours = !found.declarations.is_empty();
    if context.options.previews && contents.is_plan {
        found.proposal = plan::proposal(text, &found.declarations, context, &mut found.problems);
        found.has_ours = true;
    }
    found.keep(Vec::from_iter(contents.instances.iter().flat_map(contributions::of)));
    Some(found)
}

/// Those of its resources. There are none if it cannot be read.
pub fn addresses(text: &str) -> Vec<Str> {
    let Ok(Some(contents)) = layout::contents(text) else { return Vec::new() };
    contents.instances.into_iter().map(|instance| instance.address).collect()
}
