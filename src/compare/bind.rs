//! Ties each declaration to exactly one live resource, or says why not. It never guesses.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::{Claim, Judge, is_gone, templates};
use crate::kinds::aws::fleet;
use crate::kinds::aws::instance;
use crate::kinds::template;
use crate::model::{Declaration, Format, Identity, Need, ResourceKind, Str, count, version_id};

pub enum Binding {
    /// `version` is the one whose data a template's declaration is compared with.
    To {
        id: Str,
        version: Option<u64>,
    },
    Not(Unbound),
}

pub enum Unbound {
    Missing {
        id: Str,
        message: String,
    },
    Ambiguous {
        message: String,
        candidates: Vec<Str>,
    },
    /// The listing that would tell was not read.
    Unseen {
        id: Option<Str>,
        reason: Arc<str>,
    },
}

struct Binder<'a> {
    judge: &'a Judge<'a>,
    needs: &'a mut BTreeSet<Need>,
    by_name_tag: HashMap<&'a str, Vec<Str>>,
    /// The address of the declaration that names each instance by its id.
    by_id: HashMap<&'a str, &'a str>,
    /// The template versions that LaunchTemplateVersion objects stand for.
    claimed: HashSet<Str>,
}

pub fn all<'c>(judge: &Judge, claims: &'c [Claim], needs: &mut BTreeSet<Need>) -> Vec<(&'c Declaration, Binding)> {
    let mut by_name_tag: HashMap<_, Vec<_>> = HashMap::new();
    for (id, live) in judge.estate.all(ResourceKind::Instance).iter().filter(|(_, live)| !is_gone(live)) {
        if let Some(name) = live.keyed_text(instance::TAGS, "Name") {
            by_name_tag.entry(name).or_default().push(id.clone());
        }
    }
    let by_id = claims
        .iter()
        .map(|claim| &claim.declaration)
        .filter(|one| matches!(one.at.format, Format::Crossplane | Format::Upjet))
        .filter_map(|one| Some((one.identity.id()?.as_str(), one.at.address.as_str())));
    let mut binder = Binder { judge, needs, by_name_tag, by_id: by_id.collect(), claimed: HashSet::new() };
    // Versions claim by number first, then by content; their template takes what is left.
    let mut claims: Vec<&Claim> = claims.iter().collect();
    claims.sort_by_key(|claim| match claim.declaration.identity {
        Identity::Version { number, .. } => u8::from(number.is_none()),
        _ => 2,
    });
    let bind = |claim: &'c Claim| {
        let declaration = &*claim.declaration;

        (claim.sure || claim.found).then(|| (declaration, binder.bind(declaration).unwrap_or_else(Binding::Not)))
    };
    claims.into_iter().filter_map(bind).collect()
}

fn ambiguous(message: String) -> Unbound {
    Unbound::Ambiguous { message, candidates: Vec::new() }
}

impl Binder<'_> {
    fn bind(&mut self, declaration: &Declaration) -> Result<Binding, Unbound> {
        let kind = declaration.kind;
        let request = declaration.policy.spot_request.as_deref();
        if let Some(instance) = request.and_then(|request| self.judge.by_spot_request.get(request)) {
            return Ok(Binding::To { id: (*instance).into(), version: None });
        }
        let id = match &declaration.identity {
            Identity::None(reason) => {
                return Err(ambiguous(format!("nothing ties it to a live {}: {reason}", kind.noun())));
            }
            Identity::Unseen(reason) => return Err(Unbound::Unseen { id: None, reason: reason.clone() }),
            Identity::Id(id) if self.may_be_unrecorded_fleet(declaration, id) => {
                let reason = format!(
                    "an instant fleet is listed only by its id; record `aws ec2 describe-fleets --fleet-ids {id}`"
                );
                return Err(Unbound::Unseen { id: Some(id.clone()), reason: reason.into() });
            }
            Identity::Id(id) => self.by_id(kind, id)?,
            Identity::NameTag(name) => self.by_name_tag(name, &declaration.at.address)?,
            Identity::Name { name, created } => match self.template(name)? {
                Some(id) => id,
                None if *created => {
                    return Err(Unbound::Missing {
                        id: name.clone(),
                        message: format!("no launch template is named {name}"),
                    });
                }
                None => {
                    return Err(ambiguous(format!(
                        "no launch template is named {name}; it is not created yet, or was deleted"
                    )));
                }
            },
            Identity::Version { template, number } => return self.version(declaration, template, *number),
        };
        let version = if kind == ResourceKind::Template { self.version_of_template(declaration, &id) } else { None };
        Ok(Binding::To { id, version })
    }

    /// A listing of fleets leaves out the instant ones, and recordings cannot be asked for one by its id.
    fn may_be_unrecorded_fleet(&self, declaration: &Declaration, id: &str) -> bool {
        let estate = self.judge.estate;
        if declaration.kind != ResourceKind::Fleet || !estate.recorded || estate.get(ResourceKind::Fleet, id).is_some()
        {
            return false;
        }
        if declaration.fields.entry(fleet::TYPE, "").is_some() {
            return !matches!(declaration.fields.text(fleet::TYPE), Some("maintain" | "request"));
        }
        estate.all(ResourceKind::Instance).values().any(|live| live.tag("aws:ec2:fleet-id") == Some(id))
    }

    /// Fails unless the listing is whole and a second look agreed with it.
    fn confirm_absent(&mut self, kind: ResourceKind, id: Option<&Str>, again: Need) -> Result<(), Unbound> {
        let estate = self.judge.estate;
        let unseen = |reason| Err(Unbound::Unseen { id: id.cloned(), reason });
        if let Some(reason) = estate.unlisted(kind) {
            return unseen(reason.clone());
        }
        if !estate.recorded && !estate.answered.contains(&again) {
            self.needs.insert(again);
            return unseen("it is not in the listing, and could not be asked for again".into());
        }
        Ok(())
    }

    fn by_id(&mut self, kind: ResourceKind, id: &Str) -> Result<Str, Unbound> {
        let missing =
            |state: &str| Err(Unbound::Missing { id: id.clone(), message: format!("{} {id} {state}", kind.noun()) });
        let Some(live) = self.judge.estate.get(kind, id).filter(|live| !live.is_true(template::LOST)) else {
            self.confirm_absent(kind, Some(id), Need::Again(kind, id.clone()))?;
            let is_id = kind != ResourceKind::Instance || id.starts_with("i-");
            return missing(if is_id {
                "does not exist"
            } else {
                "does not exist, and an instance's id starts with i-"
            });
        };
        match (live.text(instance::STATE), live.text(fleet::STATE)) {
            (Some(state), _) if is_gone(live) => missing(&format!("is {state}")),
            (_, Some(state)) if state.starts_with("deleted") => missing("is deleted"),
            _ => Ok(id.clone()),
        }
    }

    fn by_name_tag(&mut self, name: &Str, address: &str) -> Result<Str, Unbound> {
        const CURE: &str = "put the right id in its crossplane.io/external-name annotation";
        match self.by_name_tag.get(name.as_str()).map(Vec::as_slice) {
            Some([only]) => {
                let tagged =
                    self.judge.estate.get(ResourceKind::Instance, only).and_then(|live| live.tag("crossplane-name"));
                let mut owners = self.by_id.get(only.as_str()).copied().into_iter().chain(tagged);
                match owners.find(|owner| owner.rsplit('/').next() != address.rsplit('/').next()) {
                    Some(other) => Err(ambiguous(format!(
                        "the one instance with the Name tag {name:?}, {only}, belongs to {other}; if this has its own, {CURE}"
                    ))),
                    None => Ok(only.clone()),
                }
            }
            Some(several) => {
                let message = format!("{} have the Name tag {name:?}; {CURE}", count(several.len(), "instance"));
                Err(Unbound::Ambiguous { message, candidates: several.iter().take(20).cloned().collect() })
            }
            None => {
                self.confirm_absent(ResourceKind::Instance, None, Need::Named(name.clone()))?;
                Err(ambiguous(format!("no instance has the Name tag {name:?}; if it exists, {CURE}")))
            }
        }
    }

    fn template(&mut self, id_or_name: &Str) -> Result<Option<Str>, Unbound> {
        if let Some(id) = self.judge.template_id(id_or_name) {
            return Ok(Some(id.into()));
        }
        self.confirm_absent(ResourceKind::Template, None, Need::Again(ResourceKind::Template, id_or_name.clone()))?;
        Ok(None)
    }

    fn version(&mut self, declaration: &Declaration, name: &Str, number: Option<u64>) -> Result<Binding, Unbound> {
        let estate = self.judge.estate;
        let Some(template) = self.template(name)? else {
            let message = format!("its launch template {name} does not exist");
            return Err(number.map_or(ambiguous(message.clone()), |number| Unbound::Missing {
                id: version_id(name, number),
                message,
            }));
        };
        let (history, versions) = (Need::History(template.clone()), estate.versions(&template));
        if !(estate.answered.contains(&history) || estate.recorded) || versions.is_empty() {
            self.needs.insert(history);
            let reason = estate
                .unlisted(ResourceKind::Version)
                .cloned()
                .unwrap_or("its template's versions were not read".into());
            return Err(Unbound::Unseen { id: number.map(|number| version_id(&template, number)), reason });
        }
        let number = match number {
            Some(number) if versions.iter().any(|(other, _)| *other == number) => number,
            Some(number) => {
                let message = format!("version {number} of launch template {name} does not exist");
                return Err(Unbound::Missing { id: version_id(&template, number), message });
            }
            None => {
                let alike = versions
                    .iter()
                    .filter(|(_, live)| templates::has_content(declaration, live))
                    .map(|(number, _)| *number);
                let best =
                    alike.max_by_key(|number| (!self.claimed.contains(&version_id(&template, *number)), *number));
                best.unwrap_or(versions[versions.len() - 1].0)
            }
        };
        let id = version_id(&template, number);
        self.claimed.insert(id.clone());
        Ok(Binding::To { id, version: Some(number) })
    }

    fn version_of_template(&self, declaration: &Declaration, id: &str) -> Option<u64> {
        let latest = self.judge.estate.get(ResourceKind::Template, id)?.whole_number(template::LATEST)?;
        let is_claimed = |number| self.claimed.contains(&version_id(id, number));
        if declaration.at.format != Format::Crossplane || !is_claimed(latest) {
            return Some(latest);
        }
        self.judge.estate.versions(id).iter().rev().map(|(number, _)| *number).find(|number| !is_claimed(*number))
    }
}
