//! A version number that the code takes from its template, as in `aws_launch_template.web.latest_version`. The state
//! has the number that was last seen, which a plan would look up again.

use super::templates::has_content;
use crate::compare::{Mismatch, Target};
use crate::kinds::template::{DEFAULT, LATEST};
use crate::model::{ResourceKind, Value, version_id};

const HAS_FOLLOWED: &str = "the code follows the template, and the live version is one that is newer than the state";
const TEMPLATE_DIFFERS: &str = "the code follows the template, whose latest version differs from its declaration";

/// Why a version that differs from the state's may be the right one.
pub fn why_version_may_follow(target: &Target, mismatch: &Mismatch) -> Option<&'static str> {
    let origin = mismatch.asked_by?.origin.as_ref()?;
    if mismatch.inherited || !origin.argument()?.follows_a_resource {
        return None;
    }
    let block = origin.spelling.path.strip_suffix(".version")?;
    let context = target.context;
    let template = target.declaration?.fields.entries().iter().find_map(|entry| {
        let is_in_block = entry.origin.as_ref()?.spelling.path.starts_with(block);
        if is_in_block { context.template_id(entry.value.text()?) } else { None }
    })?;
    let live = context.estate.get(ResourceKind::Template, template)?;
    let latest = live.whole_number(LATEST)?;

    let number = |value: &Value| value.text()?.parse::<u64>().ok();
    let in_use = number(mismatch.live);
    if in_use > number(mismatch.expected) && [Some(latest), live.whole_number(DEFAULT)].contains(&in_use) {
        return Some(HAS_FOLLOWED);
    }
    let data = context.estate.get(ResourceKind::Version, &version_id(template, latest))?;
    let mut declarations = context.declarations_of(ResourceKind::Template, template).iter();
    declarations.any(|declaration| !has_content(declaration, data)).then_some(TEMPLATE_DIFFERS)
}
