//! Whether a node group is behind the launch template that it was given.
//!
//! EKS resolves a version once, to a number, so nothing live says whether the node group was meant to follow the
//! template. It is taken to follow the default version unless a declaration says otherwise.

use std::borrow::Cow;
use std::sync::Arc;

use compact_str::ToCompactString;

use super::{SOURCE, TEMPLATE_ID, TEMPLATE_NAME, TEMPLATE_VERSION};
use crate::compare::declared::is_in_a_gap;
use crate::compare::lineage::TemplateRef;
use crate::compare::{Expected, Layer, Target, VerdictBuilder, Want, version_changes};
use crate::kinds::aws::{image, instance};
use crate::kinds::template;
use crate::model::{
    Action, Basis, DEFAULT_ALIAS, Difference, Entry, Estate, Fields, FindingKind, LATEST_ALIAS, Need, Path,
    ResourceKind, Value, some_of,
};

/// A version of the node group's template whose content is not that of the version that it has.
struct Other {
    number: u64,
    is_newer: bool,
    /// As in `version 2 of template nodes changes KeyName`.
    changes: String,
}

/// Works out what the declared version asks for, and leaves in `expected` what remains to be compared.
pub fn compare<'a>(target: &Target<'a>, expected: &mut Expected<'a>, verdict: &mut VerdictBuilder) {
    let Some(declaration) = target.declaration else { return };
    let path = Path::from(TEMPLATE_VERSION);
    let Some(live) = SOURCE.known(target.live) else { return };
    let names_another = [TEMPLATE_ID, TEMPLATE_NAME].into_iter().any(|field| {
        declaration.fields.text(field).zip(target.live.text(field)).is_some_and(|(declared, live)| declared != live)
    });
    if names_another {
        // The numbers of two templates have nothing to do with each other.
        expected.remove(&path);
        return;
    }
    let Some(entry) = declaration.fields.entry(TEMPLATE_VERSION, "").filter(|entry| entry.value != Value::None) else {
        expected.remove(&path);
        if !is_in_a_gap(declaration, &path) {
            compare_with_default(target, verdict);
        }
        return;
    };
    let Some(declared) = entry.value.text() else { return };
    if declared.starts_with('$') {
        expected.remove(&path);
        match other_version(target, declared, &mut verdict.needs) {
            Err(reason) => verdict.unverified(&path, reason),
            Ok(None) => verdict.equal(&path, target.live.value(TEMPLATE_VERSION)),
            Ok(Some(other)) => {
                let mut want = Want::new(Cow::Owned(as_value(other.number)), Layer::Template);
                want.asked_by = Some(entry);
                want.differs_as = Some(FindingKind::Outdated);
                expected.insert(path, want);
            }
        }
    } else if declared != live.version {
        if is_ahead_with_template(target, declared, live)
            && let Some(want) = expected.get_mut(&path)
        {
            want.differs_as = Some(FindingKind::Outdated);
        }
    } else if is_looked_up(entry) {
        expected.remove(&path);
        compare_with_default(target, verdict);
    } else if let Ok(Some(other)) = other_version(target, DEFAULT_ALIAS, &mut verdict.needs)
        && other.is_newer
    {
        verdict.remark(format!("its declaration pins version {declared}; the default {}", other.changes));
    }
}

pub fn compare_with_default(target: &Target, verdict: &mut VerdictBuilder) {
    if SOURCE.known(target.live).is_none() {
        return;
    }
    let path = Path::from(TEMPLATE_VERSION);
    let live = target.live.value(TEMPLATE_VERSION);
    match other_version(target, DEFAULT_ALIAS, &mut verdict.needs) {
        Err(reason) => verdict.unverified(&path, reason),
        Ok(Some(other)) if other.is_newer => {
            let difference = Difference {
                field: (&path).into(),
                expected: as_value(other.number).into(),
                live: live.clone().into(),
                remedy: Some(Action::Replace),
                basis: Basis { cloud: other.changes, tool: None },
                ..Difference::default()
            };
            verdict.differs(FindingKind::Outdated, difference);
        }
        Ok(_) => verdict.equal(&path, live),
    }
}

/// What moving to this version would change, if both versions were read.
pub fn why_behind(target: &Target, version: &Value) -> Option<String> {
    let other = other_version(target, version.text()?, &mut Vec::new()).ok()??;
    Some(other.changes)
}

fn as_value(number: u64) -> Value {
    Value::Text(number.to_compact_string())
}

/// Whether the code takes the number from another resource, such as the template, instead of choosing it.
fn is_looked_up(entry: &Entry) -> bool {
    let argument = entry.origin.as_ref().and_then(|origin| origin.argument());
    argument.is_some_and(|argument| !argument.is_constant)
}

/// Whether the declared number is one that the template has moved on to, and the node group has not.
fn is_ahead_with_template(target: &Target, declared: &str, live: TemplateRef) -> bool {
    let context = target.context;
    let fields = context.template_id(live.id_or_name).and_then(|id| context.estate.get(ResourceKind::Template, id));
    let number = |version| TemplateRef { version, ..live }.number(fields);
    number(declared) > live.number(fields) && [DEFAULT_ALIAS, LATEST_ALIAS].map(number).contains(&number(declared))
}

/// `None` if that version has the content of the node group's own. The error is why one of them is not known.
fn other_version(target: &Target, version: &str, needs: &mut Vec<Need>) -> Result<Option<Other>, Arc<str>> {
    let context = target.context;
    let Some(live) = SOURCE.known(target.live) else { return Ok(None) };
    let other = TemplateRef { version, ..live }.resolve(context, needs)?;
    let own = live.resolve(context, needs)?;
    let changes = version_changes(own.data, other.data);
    if changes.is_empty() {
        return Ok(None);
    }
    // The advice needs to know.
    lacks_its_image(context.estate, other.data, needs);
    let fields = context.estate.get(ResourceKind::Template, &other.template);
    let name = fields.and_then(|fields| fields.text(template::NAME)).unwrap_or(&other.template);
    let changed = some_of(changes.iter().map(|change| &change.field), 4);
    Ok(Some(Other {
        number: other.number,
        is_newer: other.number > own.number,
        changes: format!("version {} of template {name} changes {changed}", other.number),
    }))
}

/// Whether a version's image is known to be gone or disabled.
pub fn lacks_its_image(estate: &Estate, data: &Fields, needs: &mut Vec<Need>) -> bool {
    let Some(named) = data.text(instance::IMAGE) else { return false };
    let id = instance::image_id(estate, named, needs);
    match id.text().map(|id| image::look_up(estate, id, needs)) {
        Some(Ok(Some(image))) => image.state.as_deref().is_some_and(|state| state != image::AVAILABLE),
        Some(Ok(None)) => true,
        Some(Err(_)) | None => instance::absent_parameter(estate, named).is_some(),
    }
}
