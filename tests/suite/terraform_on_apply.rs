//! Holds what the rows say that Terraform does on apply against the real provider, in each major version.
//!
//! Each probe is a resource whose saved state differs from its code in one argument. A plan that does not refresh says
//! whether the provider would replace it. No plan says whether an update stops an instance, adds a template version or
//! is turned down by EC2, so all of those count as `in_place` here.

mod plan;
mod probe;
mod schema;

use std::collections::{BTreeMap, BTreeSet};

use fleetdrift::formats::DeclaredAs;
use fleetdrift::formats::terraform::{self, Release};
use fleetdrift::kinds::aws::security_group;
use fleetdrift::model::{Action, FieldId, Format, Position, ResourceKind, spelling, within};
use fleetdrift::reader::{Dialect, Part};
use rayon::prelude::*;

use crate::support::binary::Sandbox;
use crate::support::terraform::{NEWEST_PROVIDER, PROVIDER_VERSIONS};
use plan::Provider;
use probe::{Probe, Recipes};

/// One way in which one resource type writes one field.
struct Row {
    type_name: &'static str,
    /// Its type only adds to a resource, as an attachment does. To replace it is to change that one in place.
    is_of_contribution: bool,
    field: FieldId,
    /// As the row spells it.
    path: String,
    /// The row gives this spelling. Otherwise it is the regular one, which the provider need not have.
    is_listed: bool,
    action: Action,
    /// Of a list of records: each field of its records, with its names from the resource.
    inside: Vec<(FieldId, Vec<String>)>,
}

fn names(path: &str) -> Vec<String> {
    spelling::steps(path).map(|step| step.name.to_owned()).collect()
}

fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for declared in ResourceKind::ALL.iter().flat_map(|kind| kind.in_clouds()).flat_map(|kind| kind.declared_as()) {
        let DeclaredAs::Terraform(of_type) = declared else { continue };
        let part = of_type.schema.part;
        let mut spellings = part.spellings(Dialect::Declared(Format::Terraform));
        if std::ptr::eq(part, &security_group::parts::GROUP) {
            spellings.extend(security_group::parts::INLINE_RULES.spellings(Dialect::Declared(Format::Terraform)));
        }
        for spelt in spellings {
            let remedy = if spelt.position == Position::TemplateData { Action::NewVersion } else { spelt.field.remedy };
            let mut inside = Vec::new();
            add_fields_of_records(part, spelt.field, &names(&spelt.spelling.path), &mut inside);
            rows.push(Row {
                type_name: of_type.name,
                is_of_contribution: of_type.schema.is_contribution(),
                field: spelt.field,
                is_listed: !spelt.field.listed_spellings(Format::Terraform, spelt.position).is_empty(),
                action: spelt.spelling.on_apply.unwrap_or(remedy),
                path: spelt.spelling.path,
                inside,
            });
        }
    }
    rows
}

fn add_fields_of_records(part: &Part, list: FieldId, list_names: &[String], all: &mut Vec<(FieldId, Vec<String>)>) {
    let Some(records) = part.records_of(list) else { return };
    for spelt in records.spellings(Dialect::Declared(Format::Terraform)) {
        let inner_names = [list_names, &names(&spelt.spelling.path)].concat();
        if spelt.field != list {
            add_fields_of_records(records, spelt.field, &inner_names, all);
        }
        all.push((spelt.field, inner_names));
    }
}

impl Row {
    fn name(&self) -> String {
        format!("{}.{}", self.type_name, names(&self.path).join("."))
    }
}

/// What was learnt from one version of the provider.
#[derive(Default)]
struct Probed {
    /// Types that share a table have one of its spellings each.
    spellings: BTreeSet<(FieldId, String)>,
    fields: BTreeSet<FieldId>,
    replacing_values: Vec<String>,
    disagreements: Vec<String>,
}

fn probe_version(major: u32, rows: &[Row], recipes: &Recipes) -> Probed {
    let sandbox = Sandbox::offline();
    let provider = Provider::start(&sandbox, major, rows.iter().map(|row| row.type_name));
    let mut probed = Probed::default();
    // Each with the position of the row whose action it tests.
    let mut probes: Vec<(Option<usize>, Probe)> = Vec::new();
    for (position, row) in rows.iter().enumerate() {
        let Some(schema) = provider.schemas.get(row.type_name) else { continue };
        for (field, names) in [(row.field, names(&row.path))].iter().chain(&row.inside) {
            for probe in recipes.probes(row.type_name, schema, names) {
                probed.spellings.insert((row.field, row.path.clone()));
                probed.fields.insert(*field);
                if !recipes.replaced_for_its_value.contains(&probe.description) {
                    probes.push((Some(position), probe));
                }
            }
        }
    }
    for description in recipes.replaced_for_its_value.iter().filter(|_| major == NEWEST_PROVIDER) {
        let names = names(description.split(' ').next().unwrap());
        let (type_name, schema) = provider.schemas.get_key_value(names[0].as_str()).unwrap();
        let candidates = recipes.probes(type_name, schema, &names[1..]).into_iter();
        probes.extend(candidates.filter(|probe| probe.description == *description).map(|probe| (None, probe)));
    }

    let mut seen: BTreeMap<usize, BTreeMap<Action, Vec<&str>>> = BTreeMap::new();
    let outcomes = provider.plan(&Vec::from_iter(probes.iter().map(|(_, probe)| probe)));
    for ((position, probe), outcome) in probes.iter().zip(outcomes) {
        let description = &probe.description;
        match (position, outcome) {
            (Some(position), Ok(action)) => {
                let action = match action {
                    Action::InPlace if recipes.is_never_sent(probe) => Action::Ignore,
                    Action::Replace if rows[*position].is_of_contribution => Action::InPlace,
                    action => action,
                };
                seen.entry(*position).or_default().entry(action).or_default().push(description);
            }
            (None, Ok(Action::Replace)) => probed.replacing_values.push(description.clone()),
            (_, unexpected) => {
                probed.disagreements.push(format!("{}: {description}: {unexpected:?}", provider.version))
            }
        }
    }

    let release = Release::parse(&provider.version);
    for (position, by_action) in seen {
        let row = &rows[position];
        let ours = terraform::action_in_release(row.type_name, &row.path, row.action, release);
        let theirs = Vec::from_iter(by_action.keys().copied());
        let agrees = match ours {
            Action::MayReplace => theirs.len() > 1 && theirs.contains(&Action::Replace),
            Action::Restart | Action::NewVersion | Action::Refuse => theirs == [Action::InPlace],
            ours => theirs == [ours],
        };
        if !agrees {
            probed.disagreements.push(format!(
                "{}: {} is {ours} here, and {by_action:?}",
                provider.version,
                row.name()
            ));
        }
    }
    println!("{}: {} probes of {} spellings", provider.version, probes.len(), probed.spellings.len());
    probed
}

/// The names of the rows that no version was asked about.
fn unprobed(rows: &[Row], by_version: &[Probed]) -> BTreeSet<String> {
    let mut unprobed = BTreeSet::new();
    let mut spellings = BTreeSet::new();
    for row in rows.iter().filter(|row| spellings.insert((row.field, &row.path)) || !row.inside.is_empty()) {
        let is_probed = |probed: &Probed| {
            probed.spellings.contains(&(row.field, row.path.clone()))
                || (!row.is_listed && probed.fields.contains(&row.field))
        };
        if !by_version.iter().any(is_probed) {
            unprobed.insert(row.name());
        }
        for (field, names) in &row.inside {
            let is_only_in_records = rows.iter().all(|other| other.field != *field);
            if is_only_in_records && !by_version.iter().any(|probed| probed.fields.contains(field)) {
                unprobed.insert(format!("{}.{}", row.type_name, names.join(".")));
            }
        }
    }
    unprobed
}

#[test]
fn every_row_that_says_what_terraform_does_is_among_those_to_probe() {
    let rows = rows();
    for field in FieldId::all() {
        let is_spelt = !field.listed_spellings(Format::Terraform, Position::Resource).is_empty();
        assert!(!is_spelt || rows.iter().any(|row| row.field == field), "no type's part has {field:?}");
    }
}

#[test]
#[ignore = "needs Terraform"]
fn each_version_of_the_provider_plans_what_the_rows_say() {
    let rows = rows();
    let recipes = Recipes::read();
    let by_version: Vec<Probed> =
        PROVIDER_VERSIONS.par_iter().rev().map(|major| probe_version(*major, &rows, &recipes)).collect();
    let mut faults: Vec<String> = by_version.iter().flat_map(|probed| probed.disagreements.clone()).collect();

    for description in &recipes.replaced_for_its_value {
        if !by_version.iter().any(|probed| probed.replacing_values.contains(description)) {
            faults.push(format!("the newest version was not seen to replace a resource for {description}"));
        }
    }

    let unprobed = unprobed(&rows, &by_version);
    let excused = Vec::from_iter(recipes.not_probed.values().flatten());
    for name in unprobed.iter().filter(|name| !excused.iter().any(|excused| within(name, excused))) {
        faults.push(format!("no version has {name}; correct its spelling, or list it under not_probed"));
    }
    for excused in excused.iter().filter(|excused| !unprobed.iter().any(|name| within(name, excused))) {
        faults.push(format!("{excused} is probed or is no row, so take it out of not_probed"));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
