//! Binds, compares and judges. Pure: no I/O and no clock. What it lacks, it returns as [`Need`]s, and the caller
//! fetches those and asks again.

mod advice;
mod bind;
mod cloudformation;
mod ecs;
mod expect;
mod fleets;
mod kind;

mod ignore;
mod instance;
mod launched_by;
mod launchers;
mod lifecycle;
mod members;
mod observe;
mod on_apply;
mod owner;
mod records;
mod remedy;
mod secrets;
mod sheet;
mod side_by_side;
mod sides;
mod templates;
mod versions;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use crate::kinds::aws::instance as field;
use crate::kinds::template;
use crate::model::{CONFLICT, Checked, Declaration, Estate, Fields, Finding, Need, Path, ResourceKind, Time};
use crate::spec::Catalog;
use bind::Binding;
pub use ignore::{Pattern, Rule, odd_values, silence};
pub use kind::{Applies, Compared};
pub use lifecycle::{Outcome, Past, settle};
pub use secrets::{SecretTags, tag_key, withhold_secrets};
use sheet::Sheet;
use side_by_side::wanted;
pub use sides::Sides;
pub use versions::{VersionChange, find_template, find_version, template_histories, version_changes};

/// A declaration that may belong to the scope.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Claim {
    pub declaration: Arc<Declaration>,
    /// It can be in no other scope that is scanned.
    pub sure: bool,
    /// It could, but its id has been seen in this one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub found: bool,
}

impl Claim {
    pub fn sure(declaration: Arc<Declaration>) -> Self {
        Self { declaration, sure: true, found: false }
    }
}

#[derive(Clone, Copy)]
pub struct Terms {
    pub now: Time,
    /// Members' per-instance attributes are wanted too.
    pub deep: bool,
    /// A source could not be read whole, so an instance without a known owner may still have one.
    pub sources_broken: bool,
    /// Some finding is open. Only then does it matter which fields are equal.
    pub has_findings: bool,
}

/// What was found of one resource, for one declaration or owner.
pub struct Verdict {
    pub checked: Checked,
    pub findings: Vec<Finding>,
    /// Fields that were seen equal.
    pub equal: Vec<Path>,
    /// The fields, blocks and lists that could not be compared this time. Silence on one of them proves nothing.
    pub unseen: Vec<String>,
    /// Nothing of it could be compared this time.
    pub blind: bool,
    /// The live resource was seen.
    pub seen: bool,
    /// Its declaration could not be held against the specifications.
    pub spec_blind: bool,
}

pub struct Judgement {
    pub verdicts: Vec<Verdict>,
    pub needs: BTreeSet<Need>,
}

/// The estate, indexed.
struct Judge<'a> {
    estate: &'a Estate,
    catalog: &'a Catalog,
    terms: Terms,
    templates_by_name: HashMap<&'a str, &'a str>,
    launchers: launchers::Launchers<'a>,
    /// The instance that fulfils each Spot request.
    by_spot_request: HashMap<&'a str, &'a str>,
}

pub fn judge(estate: &Estate, claims: &[Claim], catalog: &Catalog, terms: Terms) -> Judgement {
    let names = estate
        .all(ResourceKind::Template)
        .iter()
        .filter_map(|(id, fields)| Some((fields.text(template::NAME)?, id.as_str())));
    let judge = Judge {
        estate,
        catalog,
        terms,
        templates_by_name: names.collect(),
        launchers: launchers::Launchers::new(estate),
        by_spot_request: by_spot_request(estate),
    };
    let mut needs = BTreeSet::new();
    let bindings = bind::all(&judge, claims, &mut needs);

    let mut claimants: HashMap<(ResourceKind, &str), Vec<&Declaration>> = HashMap::new();
    for (declaration, binding) in &bindings {
        if let Binding::To { id, .. } = binding {
            claimants.entry((declaration.kind, id)).or_default().push(declaration);
        }
    }
    let mut verdicts = Vec::with_capacity(bindings.len());
    let mut add = |finished: Vec<(Verdict, Vec<Need>)>| {
        for (verdict, more) in finished {
            verdicts.push(verdict);
            needs.extend(more);
        }
    };
    // In parts, since gathering from several threads holds each verdict twice.
    for part in bindings.chunks(2000) {
        let sheets =
            part.par_iter().flat_map_iter(|(declaration, binding)| judge.declared(declaration, binding, &claimants));
        add(sheets.map(Sheet::finish).collect());
    }
    // A claim that names no launch template leaves a member's lineage to its group or fleet.
    let has_template = |claim: &&Declaration| {
        [field::TEMPLATE_ID, field::TEMPLATE_NAME].iter().any(|part| claim.fields.entry(*part, "").is_some())
    };
    let is_declared = |id: &str| {
        let claims = claimants.get(&(ResourceKind::Instance, id)).map_or(&[][..], Vec::as_slice);
        (!claims.is_empty(), claims.iter().any(|claim| claim.policy.owns_only.is_none() && has_template(claim)))
    };
    let undeclared =
        estate.all(ResourceKind::Instance).par_iter().filter(|(_, live)| !is_gone(live)).filter_map(|(id, live)| {
            let (owned, compared) = is_declared(id);
            (!compared).then(|| judge.undeclared(id, live, owned))?
        });
    add(undeclared.map(Sheet::finish).collect());
    tell_twins_apart(&mut verdicts);
    launched_by::note(&judge, &mut verdicts);
    Judgement { verdicts, needs }
}

impl<'a> Judge<'a> {
    fn declared(
        &'a self,
        declaration: &'a Declaration,
        binding: &Binding,
        claimants: &HashMap<(ResourceKind, &str), Vec<&Declaration>>,
    ) -> Vec<Sheet<'a>> {
        let kind = declaration.kind;
        let (id, version) = match binding {
            Binding::To { id, version } => (id, *version),
            Binding::Not(unbound) => return vec![Sheet::not_bound(self, declaration, unbound)],
        };
        let mut sheet = Sheet::new(self, kind, Some(id), Some(declaration));
        let rivals = claimants[&(kind, id.as_str())]
            .iter()
            .filter(|other| !std::ptr::eq(**other, declaration) && other.policy.owns_only.is_none());
        let rivals: Vec<_> = rivals.take(3).map(|other| format!("{} in {}", other.at.address, other.at.file)).collect();
        if let Some(reason) = &declaration.policy.owns_only {
            sheet.note(reason.clone());
            sheet.removal(declaration);
            return vec![sheet];
        }
        sheet.spec_changes(declaration);
        if !rivals.is_empty() {
            sheet.note(format!("{CONFLICT} also declared by {}", rivals.join(" and ")));
        }
        if let Some(reason) = &declaration.policy.busy {
            sheet.cannot_compare(reason.as_str());
            return vec![sheet];
        }
        match kind {
            ResourceKind::Instance => sheet.declared_instance(declaration),
            ResourceKind::Template | ResourceKind::Version => {
                let mut sheets = sheet.declared_template(declaration, id, version);
                sheets[0].removal(declaration);
                return sheets;
            }
            ResourceKind::InstanceGroup => sheet.instance_group(declaration),
            ResourceKind::Fleet | ResourceKind::Group => sheet.declared_launcher(declaration),
        }
        sheet.removal(declaration);
        vec![sheet]
    }

    /// Why an instance cannot be judged yet. Tags, attachments and listings catch up in its first minutes.
    fn is_new(&self, instance: &Fields) -> Option<String> {
        if instance.text(field::STATE) == Some("pending") {
            return Some("it is starting".into());
        }
        let is_recent = |field| {
            let time = instance.text(field).and_then(|time| time.parse::<Time>().ok());
            time.is_some_and(|time| (self.terms.now - time).num_minutes().abs() < FIRST_MINUTES)
        };
        // An old instance that was stopped and started has a new launch time, but has had its tags all along.
        let may_be_first_start = instance.text(field::FIRST_LAUNCH_TIME).is_none() || instance.tags().is_empty();
        if is_recent(field::FIRST_LAUNCH_TIME) || (may_be_first_start && is_recent(field::LAUNCH_TIME)) {
            return Some(format!("it was launched less than {FIRST_MINUTES} minutes ago"));
        }
        None
    }
}

const FIRST_MINUTES: i64 = 5;

fn by_spot_request(estate: &Estate) -> HashMap<&str, &str> {
    let alive = estate.all(ResourceKind::Instance).iter().filter(|(_, live)| !is_gone(live));
    alive.filter_map(|(id, live)| Some((live.text(field::SPOT_REQUEST)?, id.as_str()))).collect()
}

pub fn is_gone(instance: &Fields) -> bool {
    matches!(instance.text(field::STATE), Some("terminated" | "shutting-down"))
}

/// Two declarations of one source can share an address, as overlays do. Where they also share a resource, the later
/// ones are numbered, so that every key stays unique.
fn tell_twins_apart(verdicts: &mut [Verdict]) {
    let mut counts: HashMap<_, usize> = HashMap::with_capacity(verdicts.len());
    let twins = verdicts.iter().enumerate().filter_map(|(at, verdict)| {
        let count = counts.entry(verdict.checked.subject.key()).or_default();
        *count += 1;
        (*count > 1).then_some((at, *count))
    });
    for (at, number) in twins.collect::<Vec<_>>() {
        let Verdict { checked, findings, .. } = &mut verdicts[at];
        if let Some(declared) = &mut checked.subject.declared {
            declared.address += &format!(" ({number})");
        }
        for finding in findings {
            (finding.id, finding.subject) = (checked.subject.digest(finding.kind.as_str()), checked.subject.clone());
        }
    }
}

/// The instances that have a finding and are not in the listing. They are asked for once more before it closes.
pub fn vanished<'a>(estate: &Estate, open: impl Iterator<Item = &'a Finding>) -> BTreeSet<Need> {
    let resources =
        open.map(|finding| &finding.subject.resource).filter(|resource| resource.kind == ResourceKind::Instance);
    let absent = resources
        .filter_map(|resource| resource.id.as_ref())
        .filter(|id| estate.get(ResourceKind::Instance, id).is_none());
    absent.map(|id| Need::Again(ResourceKind::Instance, id.clone())).collect()
}
