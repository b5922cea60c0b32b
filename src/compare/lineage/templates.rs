//! Compares a declared launch template, or one of its versions, with the live one. Every cloud's are compared so.

use std::borrow::Cow;

use super::version_data;
use crate::compare::declared::{forbid_other_tags, is_in_a_gap, is_seeded, list_gaps};
use crate::compare::{
    Compared, Comparison, Expected, Layer, Matching, Mismatch, Observed, Remedy, Target, VerdictBuilder, Want,
};
use crate::kinds::template;
use crate::model::{
    Action, Declaration, Entry, Fields, Need, Note, Path, ResourceKind, Value, split_version_id, version_id,
};

/// How much of a version's data is compared.
#[derive(Clone, Copy, PartialEq)]
pub enum DataCompared {
    /// A live field that is not declared is a difference too.
    BothWays,
    /// For a cloud that fills in defaults.
    DeclaredOnly,
}

/// A kind that is a launch template, or a version of one, says only this.
pub trait ComparedAsTemplate {
    const DATA: DataCompared;
}

impl<Template: ComparedAsTemplate> Compared for Template {
    fn compare_declared<'a>(&self, target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
        compare_template(target, declaration, Self::DATA, verdict);
    }

    fn observe<'a>(&self, target: &Target<'a>, path: &Path, _needs: &mut Vec<Need>) -> Cow<'a, Value> {
        observe_template(target, path)
    }

    fn remedy(&self, target: &Target, mismatch: &Mismatch) -> Remedy {
        template_remedy(target, mismatch)
    }
}

pub(super) fn is_data(entry: &Entry) -> bool {
    entry.path.field.table() != template::TABLE
}

fn compare_template<'a>(
    target: &Target<'a>,
    declaration: &'a Declaration,
    compared: DataCompared,
    verdict: &mut VerdictBuilder,
) {
    let is_older_default = target.kind != declaration.kind;
    if is_older_default {
        verdict.note = Some(Note::Plain("a group or fleet launches from this version, as it is the default".into()));
        for gap in &declaration.gaps {
            verdict.may_expect_more_in(gap.extent());
        }
    } else {
        list_gaps(declaration, verdict);
        compare_own_fields(target, declaration, verdict);
    }
    let Some(number) = target.version else {
        return verdict.postpone("each of its versions is declared by a LaunchTemplateVersion");
    };
    let template = template_id(target);
    let data = match version_data(target.context, template, number, &mut verdict.needs) {
        Ok(Some(data)) => data,
        Ok(None) => return verdict.postpone(format!("version {number} of {template} is not among the answers")),
        Err(reason) => return verdict.postpone(reason),
    };
    let mut expected = match compared {
        DataCompared::BothWays => expected_both_ways(declaration, data),
        DataCompared::DeclaredOnly => expected_if_declared(declaration),
    };
    if !is_older_default && let Some(description) = declaration.fields.entry(template::DESCRIPTION, "") {
        expected.insert(description.path.clone(), Want::of(description, Layer::Declaration));
    }
    Comparison { observed: Observed::Data(data), ..Comparison::of(target) }.run(&expected, verdict);
}

fn template_id<'t>(target: &'t Target) -> &'t str {
    split_version_id(&target.id).map_or(&target.id, |(template, _)| template)
}

/// Its name, tags and default version, which belong to no one version.
fn compare_own_fields<'a>(target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
    let mut expected = Expected::new();
    for entry in declaration.fields.entries() {
        if !is_data(entry) && entry.path.field != template::DESCRIPTION {
            expected.insert(entry.path.clone(), Want::of(entry, Layer::Declaration));
        }
    }
    forbid_other_tags(&mut expected, target, declaration, verdict);
    Comparison::of(target).run(&expected, verdict);
}

/// One of a template's own fields.
fn observe_template<'a>(target: &Target<'a>, path: &Path) -> Cow<'a, Value> {
    // Recorded versions give a template's name and numbers, but not its tags.
    if path.field == template::TAGS
        && let Some(reason) = target.context.estate.unlisted(ResourceKind::Template)
    {
        return Cow::Owned(Value::unknown(reason.clone()));
    }
    Cow::Borrowed(target.live.at(path).unwrap_or(&Value::None))
}

fn expected_if_declared(declaration: &Declaration) -> Expected<'_> {
    let given = declaration.fields.entries().iter().filter(|entry| is_data(entry) && entry.value != Value::None);
    given.map(|entry| (entry.path.clone(), Want::of(entry, Layer::Declaration))).collect()
}

/// The declared data, and "unset" for each further field of `data` that the declaration would not have given it.
fn expected_both_ways<'a>(declaration: &'a Declaration, data: &Fields) -> Expected<'a> {
    let exact = |mut want: Want<'a>| {
        want.matching = Matching::Exact;
        want
    };
    let mut expected = Expected::new();
    for entry in declaration.fields.entries().iter().filter(|entry| is_data(entry)) {
        expected.insert(entry.path.clone(), exact(Want::of(entry, Layer::Declaration)));
    }
    if declaration.policy.inherits {
        return expected;
    }
    let format = declaration.at.format.definition();
    for live in data.entries().iter().filter(|entry| is_data(entry)) {
        let is_explained = expected.contains_key(&live.path)
            || format.sends_for_unset(live.path.field, &live.value)
            || is_seeded(declaration, &live.path)
            || is_in_a_gap(declaration, &live.path);
        if !is_explained {
            expected.insert(live.path.clone(), exact(Want::unset(Layer::Declaration)));
        }
    }
    expected
}

/// Whether nothing that is known of a version's data differs from the declaration.
pub(super) fn has_content(declaration: &Declaration, data: &Fields) -> bool {
    expected_both_ways(declaration, data).iter().all(|(path, want)| {
        let live = data.at(path).unwrap_or(&Value::None);
        let is_unknown = matches!(want.value(), Value::Unknown(_)) || matches!(live, Value::Unknown(_));
        is_unknown || want.value().same(live, path.field.kind)
    })
}

/// A declared template's default version, if that is not the one it was compared with and something launches from it.
pub fn older_default_in_use<'a>(target: &Target<'a>, declaration: &'a Declaration) -> Option<Target<'a>> {
    if target.kind != ResourceKind::Template || !declaration.at.format.definition().adds_template_versions() {
        return None;
    }
    let default = target.live.whole_number(template::DEFAULT)?;
    let context = target.context;
    if target.version == Some(default) || !context.launchers.use_default_of(context, &target.id) {
        return None;
    }
    let id = version_id(&target.id, default);
    Some(Target { version: Some(default), ..Target::new(context, ResourceKind::Version, &id, Some(declaration)) })
}

fn template_remedy(target: &Target, mismatch: &Mismatch) -> Remedy {
    let field = mismatch.path.field;
    if target.declaration.is_some_and(|declaration| declaration.kind != target.kind) {
        return Remedy::new(Action::InPlace, "ModifyLaunchTemplate can make the latest version the default");
    }
    if field.table() != template::TABLE || field == template::DESCRIPTION {
        return Remedy::new(Action::NewVersion, "template versions are immutable");
    }
    Remedy::of(field)
}
