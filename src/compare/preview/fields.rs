//! The fields that an edit changes. Each is a difference whose live value is the one before, and whose expected value
//! is the one after, so that the kind and the format say of it just what they say of drift.

use std::collections::{BTreeSet, HashSet};

use crate::compare::difference::describe;
use crate::compare::{Mismatch, OnApply, Target};
use crate::formats::Medium;
use crate::model::{
    Action, Basis, Declaration, Difference, Edit, Effect, Entry, FieldId, Fields, FindingKind, Kind, Path,
    ResourceKind, Rewritten, Value, spelling,
};
use crate::reader::Dialect;

const REWRITTEN: &str = "it is written otherwise";

/// Whether the two values are known, and so sure to differ.
pub fn is_certain(field: &Difference) -> bool {
    field.expected.value().is_known() && field.live.value().is_known()
}

/// The property that holds the field, as its declaration spells it.
pub fn property(field: &Difference) -> &str {
    first_name(field.spelling.as_deref().unwrap_or(&field.field))
}

fn first_name(path: &str) -> &str {
    spelling::steps(path).next().map_or(path, |step| step.name)
}

/// Whether a property is one of these, in whichever format's spelling.
pub fn is_among(property: &str, names: &[impl AsRef<str>]) -> bool {
    let letters = |name: &str| name.replace('_', "").to_lowercase();
    let property = letters(property);
    names.iter().any(|name| letters(name.as_ref()) == property)
}

/// `before` or `after` is `None` for a contribution that is added or taken away.
pub fn changed(
    target: &Target,
    edit: &Edit,
    before: Option<&Declaration>,
    after: Option<&Declaration>,
) -> Vec<Difference> {
    let old = before.map_or(Fields::EMPTY, |before| &before.fields);
    let new = after.map_or(Fields::EMPTY, |after| &after.fields);
    let mut fields = Vec::new();
    let paths: BTreeSet<&Path> = old.entries().iter().chain(new.entries()).map(|entry| &entry.path).collect();
    for path in paths {
        let mut from = declared_value(before, path);
        let to = declared_value(after, path);
        if from.says_the_same_as(&to, path.field.kind) {
            continue;
        }
        if matches!(from, Value::Unknown(_))
            && !from.is_withheld()
            && let Some(live) = target.live.at(path)
        {
            from = live.clone();
        }
        // A plan writes a value that is off as `false` on one side, and leaves it out on the other.
        let is_off = |value: &Value| matches!(value, Value::None | Value::Flag(false) | Value::Number(0.0));
        if from.says_the_same_as(&to, path.field.kind) || (edit.decided.is_some() && is_off(&from) && is_off(&to)) {
            continue;
        }
        let written = new.entry(path.field, &path.key);
        let mut field = difference(target, path, &from, &to, written.or(old.entry(path.field, &path.key)));
        if written.is_none() {
            field.line = None;
            note_if_left_as_it_is(&mut field, after, path.field, &to);
        }
        fields.push(field);
    }
    if let (Some(before), Some(after)) = (before, after) {
        add_unexplained(target, edit, before, after, &mut fields);
    }
    fields
}

/// What a declaration says at a path. Where it has a gap, that is not known.
fn declared_value(declaration: Option<&Declaration>, path: &Path) -> Value {
    let Some(declaration) = declaration else { return Value::None };
    if let Some(value) = declaration.fields.at(path) {
        return value.clone();
    }
    let gap = declaration.gaps.iter().find(|gap| gap.covers(&path.to_string()));
    gap.map_or(Value::None, |gap| Value::Unknown(gap.reason.clone()))
}

fn difference(target: &Target, path: &Path, from: &Value, to: &Value, written: Option<&Entry>) -> Difference {
    let is_for_new_members = target.kind == ResourceKind::Instance
        && target.declaration.is_some_and(|declaration| {
            declaration.at.format.definition().reaches_only_new_members(target, declaration, path.field)
        });
    let kind = if is_for_new_members { FindingKind::Outdated } else { FindingKind::Drift };
    describe(target, &Mismatch { kind, path, expected: to, live: from, asked_by: written, inherited: false })
}

/// Some tools leave a field as it is when the declaration stops mentioning it.
fn note_if_left_as_it_is(difference: &mut Difference, after: Option<&Declaration>, field: FieldId, to: &Value) {
    let Some(after) = after else { return };
    let format = after.at.format;
    if *to == Value::None && !format.definition().clears_when_dropped(after, field) {
        let OnApply { action, basis } =
            OnApply::by(format.tool(), Action::Ignore).because("what is no longer declared stays as it is");
        difference.on_apply = Some(action);
        difference.basis.tool = Some(basis);
    }
}

/// Adds the properties that change though no field shows it: those whose values are not known, and those that are no
/// fields.
fn add_unexplained(
    target: &Target,
    edit: &Edit,
    before: &Declaration,
    after: &Declaration,
    fields: &mut Vec<Difference>,
) {
    if edit.is_decided(Effect::Replace) || (after.policy.contributes && !fields.is_empty()) {
        return;
    }
    let explained: HashSet<String> = fields.iter().map(|field| property(field).to_owned()).collect();
    for rewritten in edit.rewritten.iter().filter(|rewritten| !explained.contains(rewritten.name.as_str())) {
        fields.extend(of_rewritten(target, after, rewritten));
    }
    if after.at.format.definition().medium() == Medium::Manifest {
        // A manifest's properties are not listed, so only its gaps tell.
        let known: HashSet<&str> = before.gaps.iter().map(|gap| gap.field.as_str()).collect();
        for gap in after.gaps.iter().filter(|gap| !known.contains(gap.field.as_str())) {
            fields.push(without_row(after, &gap.field, Action::InPlace));
        }
    }
}

fn of_rewritten(target: &Target, after: &Declaration, rewritten: &Rewritten) -> Option<Difference> {
    let name = rewritten.name.as_str();
    let line = (rewritten.line > 0).then_some(rewritten.line);
    if is_among(name, target.rules.launching().sizes) && !rewritten.is_computed {
        let number = |number: Option<f64>| number.map_or(Value::unknown(REWRITTEN), Value::Number).into();
        let size = without_row(after, name, Action::InPlace);
        return Some(Difference { live: number(rewritten.from), expected: number(rewritten.to), line, ..size });
    }
    let unknown = Value::unknown(REWRITTEN);
    let is_under_it =
        |entry: &Entry| entry.origin.as_ref().is_some_and(|origin| first_name(&origin.spelling.path) == name);
    let mut entries = after.fields.entries().iter().filter(|entry| is_under_it(entry));
    if let Some(entry) = entries.find(|entry| !entry.value.is_known() || entry.path.field.kind == Kind::Marker) {
        let value = if entry.value.is_known() { &unknown } else { &entry.value };
        return Some(difference(target, &entry.path, value, value, Some(entry)));
    }

    let rows = rows_under(target, after, name);
    let in_gaps = rows.iter().filter(|field| {
        let row = spelling::unkeyed(field.name);
        after.gaps.iter().any(|gap| first_name(&row) == first_name(gap.extent()) || gap.covers(&row))
    });
    let possible = in_gaps.map(|field| difference(target, &Path::from(*field), &unknown, &unknown, None));
    if let Some(worst) = possible.min_by_key(super::effect::of_field) {
        return Some(Difference { field: name.to_owned().into(), line, ..worst });
    }
    if rewritten.is_computed || !rows.is_empty() {
        return None;
    }
    let is_a_setting_of_the_tool = after.gaps.iter().all(|gap| gap.field != name);
    let action = if is_a_setting_of_the_tool {
        Action::InPlace
    } else if after.kind == ResourceKind::Template {
        Action::NewVersion
    } else {
        Action::MayReplace
    };
    Some(Difference { line, ..without_row(after, name, action) })
}

/// The rows that the declaration's format spells under this property.
fn rows_under(target: &Target, declaration: &Declaration, property: &str) -> Vec<FieldId> {
    let format = declaration.at.format;
    let mut rows = Vec::new();
    for declared in target.rules.declared_as().iter().filter(|declared| declared.format() == format) {
        let schema = declared.schema();
        for part in [Some(schema.part), schema.nested.map(|(_, part)| part)].into_iter().flatten() {
            let spellings = part.spellings(Dialect::Declared(format));
            let under = spellings.iter().filter(|spelt| first_name(&spelt.spelling.path) == property);
            rows.extend(under.map(|spelt| spelt.field));
        }
    }
    rows
}

fn without_row(declaration: &Declaration, name: &str, action: Action) -> Difference {
    let mut on_apply = OnApply::by(declaration.at.format.tool(), action);
    if action == Action::MayReplace {
        on_apply = on_apply.because("fleetdrift does not know this property");
    }
    Difference {
        field: name.to_owned().into(),
        expected: Value::unknown(REWRITTEN).into(),
        live: Value::unknown(REWRITTEN).into(),
        on_apply: Some(action),
        basis: Basis { cloud: String::new(), tool: Some(on_apply.basis) },
        ..Difference::default()
    }
}
