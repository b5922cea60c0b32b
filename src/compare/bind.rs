//! Ties each declaration to exactly one live resource, or says why not. It never guesses.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::lineage::Versions;
use super::{Claim, Context, NameTagBinding, is_gone};
use crate::kinds::template;
use crate::model::{Declaration, Identity, Need, ResourceKind, Str, count, version_id};

const MOST_CANDIDATES: usize = 20;

pub struct Binding<'a> {
    pub declaration: &'a Declaration,
    pub to: Result<Bound, Unbound>,
}

pub struct Bound {
    pub id: Str,
    /// For a launch template: the version whose data its declaration is compared with.
    pub version: Option<u64>,
}

pub enum Unbound {
    Missing {
        id: Str,
        message: String,
    },
    /// Nothing ties it to a resource, or several resources fit.
    Ambiguous {
        message: String,
        candidates: Vec<Str>,
    },
    /// The listing that would tell was not read.
    Unread {
        id: Option<Str>,
        reason: Arc<str>,
    },
}

impl Unbound {
    fn because(message: String) -> Self {
        Self::Ambiguous { message, candidates: Vec::new() }
    }

    pub fn id(&self) -> Option<&str> {
        match self {
            Self::Missing { id, .. } => Some(id),
            Self::Unread { id, .. } => id.as_deref(),
            Self::Ambiguous { .. } => None,
        }
    }
}

struct Binder<'a> {
    context: &'a Context<'a>,
    claims: &'a [Claim],
    needs: &'a mut BTreeSet<Need>,
    /// Built when the first declaration without an id of its own needs it.
    instances: OnceCell<InstanceIndex<'a>>,
    /// By template, for those whose versions have declarations of their own.
    versions: HashMap<Str, Versions<'a>>,
}

#[derive(Default)]
struct InstanceIndex<'a> {
    by_name_tag: HashMap<&'a str, Vec<&'a Str>>,
    by_request: HashMap<&'a str, &'a Str>,
    /// By instance id: the address of a declaration that could be bound by name, and names this id instead.
    declared_by: HashMap<&'a str, &'a str>,
}

pub fn all<'c>(context: &Context, claims: &'c [Claim], needs: &mut BTreeSet<Need>) -> Vec<Binding<'c>> {
    let ours = claims.iter().filter(|claim| claim.sure || claim.found);
    let mut declarations: Vec<&Declaration> = ours.map(|claim| &*claim.declaration).collect();
    // Versions are claimed by number first, and then by content. A template takes what is left.
    declarations.sort_by_key(|declaration| match declaration.identity {
        Identity::Version { number: Some(_), .. } => 0,
        Identity::Version { number: None, .. } => 1,
        _ => 2,
    });
    let mut binder = Binder { context, claims, needs, instances: OnceCell::new(), versions: HashMap::new() };
    declarations.into_iter().map(|declaration| Binding { declaration, to: binder.bind(declaration) }).collect()
}

impl<'a> InstanceIndex<'a> {
    fn new(context: &Context<'a>, claims: &'a [Claim]) -> Self {
        let mut index = Self::default();
        let rules = context.rules(ResourceKind::Instance);
        for (id, live) in context.estate.all(ResourceKind::Instance).iter().filter(|(_, live)| !is_gone(live)) {
            if let Some(name) = live.tag("Name") {
                index.by_name_tag.entry(name).or_default().push(id);
            }
            if let Some(request) = rules.request_id(live) {
                index.by_request.insert(request, id);
            }
        }
        for Claim { declaration, .. } in claims {
            if let Some(id) = declaration.identity.id()
                && !declaration.policy.contributes
                && declaration.at.format.definition().name_tag_binding().is_some()
            {
                index.declared_by.insert(id, &declaration.at.address);
            }
        }
        index
    }
}

impl<'a> Binder<'a> {
    fn instances(&self) -> &InstanceIndex<'a> {
        self.instances.get_or_init(|| InstanceIndex::new(self.context, self.claims))
    }

    fn bind(&mut self, declaration: &'a Declaration) -> Result<Bound, Unbound> {
        let request = declaration.policy.spot_request.as_deref();
        if let Some(id) = request.and_then(|request| self.instances().by_request.get(request)) {
            return Ok(Bound { id: Str::clone(id), version: None });
        }
        let id = match &declaration.identity {
            Identity::Id(id) => self.by_id(declaration, id)?,
            Identity::NameTag(name) => self.by_name_tag(declaration, name)?,
            Identity::Name { name, created } => match self.template(name)? {
                Some(id) => id,
                None if *created => {
                    let message = format!("no launch template is named {name}");
                    return Err(Unbound::Missing { id: name.clone(), message });
                }
                None => {
                    let message = format!("no launch template is named {name}; it is not created yet, or was deleted");
                    return Err(Unbound::because(message));
                }
            },
            Identity::Version { template, number } => return self.version(declaration, template, *number),
            Identity::Unseen(reason) => return Err(Unbound::Unread { id: None, reason: reason.clone() }),
            Identity::Absent(message) => return Err(Unbound::Missing { id: Str::default(), message: message.clone() }),
            Identity::None(reason) => {
                return Err(Unbound::because(format!(
                    "nothing ties it to a live {}: {reason}",
                    declaration.kind.noun()
                )));
            }
        };
        let is_template = declaration.kind == ResourceKind::Template;
        let version = if is_template { self.version_of_template(declaration, &id) } else { None };
        Ok(Bound { id, version })
    }

    /// Fails unless the listing is whole and a second look agreed with it.
    fn confirm_absent(&mut self, kind: ResourceKind, id: Option<&Str>, again: Need) -> Result<(), Unbound> {
        let estate = self.context.estate;
        if let Some(reason) = estate.unlisted(kind) {
            self.needs.insert(Need::Listing(kind));
            return Err(Unbound::Unread { id: id.cloned(), reason: reason.clone() });
        }
        if !estate.recorded && !estate.answered.contains(&again) {
            self.needs.insert(again);
            let reason = "it is not in the listing, and could not be asked for again".into();
            return Err(Unbound::Unread { id: id.cloned(), reason });
        }
        Ok(())
    }

    fn by_id(&mut self, declaration: &Declaration, id: &Str) -> Result<Str, Unbound> {
        let kind = declaration.kind;
        let rules = self.context.rules(kind);
        let estate = self.context.estate;
        let missing =
            |state: &str| Unbound::Missing { id: id.clone(), message: format!("{} {id} {state}", kind.noun()) };
        let listed = estate.get(kind, id);
        if let Some(live) = listed.filter(|live| !live.is_true(template::LOST)) {
            return match rules.final_state(live) {
                Some(state) => Err(missing(&format!("is {state}"))),
                None => Ok(id.clone()),
            };
        }
        if listed.is_none()
            && let Some(aliased) = self.context.id_of(kind, id)
        {
            return Ok(aliased.into());
        }
        if self.context.is_shared_alias(kind, id) {
            return Err(Unbound::because(format!("more than one {} is called {id}; give its id", kind.noun())));
        }
        if estate.recorded
            && listed.is_none()
            && let Some(reason) = rules.may_be_unrecorded(estate, declaration, id)
        {
            return Err(Unbound::Unread { id: Some(id.clone()), reason: reason.into() });
        }
        self.confirm_absent(kind, Some(id), Need::Again(kind, id.clone()))?;
        match rules.id_prefix() {
            Some(prefix) if !id.starts_with(prefix) => {
                Err(missing(&format!("does not exist, and an {}'s id starts with {prefix}", kind.noun())))
            }
            _ => Err(missing("does not exist")),
        }
    }

    fn by_name_tag(&mut self, declaration: &Declaration, name: &Str) -> Result<Str, Unbound> {
        let Some(NameTagBinding { owner_tag, hint }) = declaration.at.format.definition().name_tag_binding() else {
            return Err(Unbound::because("it has no id".into()));
        };
        let named = self.instances().by_name_tag.get(name.as_str()).map_or(&[][..], Vec::as_slice);
        let only = match named {
            [only] => *only,
            [] => {
                self.confirm_absent(ResourceKind::Instance, None, Need::Named(name.clone()))?;
                return Err(Unbound::because(format!("no instance has the Name tag {name:?}; if it exists, {hint}")));
            }
            several => {
                return Err(Unbound::Ambiguous {
                    message: format!("{} have the Name tag {name:?}; {hint}", count(several.len(), "instance")),
                    candidates: several.iter().copied().take(MOST_CANDIDATES).cloned().collect(),
                });
            }
        };
        let declared_by = self.instances().declared_by.get(only.as_str()).copied();
        let tagged_by = self.context.estate.get(ResourceKind::Instance, only).and_then(|live| live.tag(owner_tag));
        let own_name = declaration.at.address.rsplit('/').next();
        match declared_by.into_iter().chain(tagged_by).find(|owner| owner.rsplit('/').next() != own_name) {
            Some(other) => Err(Unbound::because(format!(
                "the one instance with the Name tag {name:?}, {only}, belongs to {other}; if this has its own, {hint}"
            ))),
            None => Ok(only.clone()),
        }
    }

    /// The id of a launch template, or `None` if it is known not to exist.
    fn template(&mut self, id_or_name: &Str) -> Result<Option<Str>, Unbound> {
        if let Some(id) = self.context.template_id(id_or_name) {
            return Ok(Some(id.into()));
        }
        self.confirm_absent(ResourceKind::Template, None, Need::Again(ResourceKind::Template, id_or_name.clone()))?;
        Ok(None)
    }

    fn version(&mut self, declaration: &'a Declaration, name: &Str, number: Option<u64>) -> Result<Bound, Unbound> {
        let Some(template) = self.template(name)? else {
            let message = format!("its launch template {name} does not exist");
            return Err(match number {
                Some(number) => Unbound::Missing { id: version_id(name, number), message },
                None => Unbound::because(message),
            });
        };
        let estate = self.context.estate;
        let history = Need::History(template.clone());
        let versions = self.versions.entry(template.clone()).or_insert_with(|| Versions::of(&template, estate));
        let is_whole = estate.recorded || estate.answered.contains(&history);
        let (true, Some(latest)) = (is_whole, versions.latest()) else {
            self.needs.insert(history);
            let reason = estate.unlisted(ResourceKind::Version).cloned();
            return Err(Unbound::Unread {
                id: number.map(|number| version_id(&template, number)),
                reason: reason.unwrap_or("its template's versions were not read".into()),
            });
        };
        let number = number.or_else(|| versions.with_content(declaration)).unwrap_or(latest);
        let id = version_id(&template, number);
        if !versions.claim(number) {
            let message = format!("version {number} of launch template {name} does not exist");
            return Err(Unbound::Missing { id, message });
        }
        Ok(Bound { id, version: Some(number) })
    }

    fn version_of_template(&self, declaration: &Declaration, id: &str) -> Option<u64> {
        let latest = self.context.estate.get(ResourceKind::Template, id)?.whole_number(template::LATEST)?;
        if let Some(versions) = self.versions.get(id)
            && versions.is_claimed(latest)
            && !declaration.at.format.definition().adds_template_versions()
        {
            return versions.newest_unclaimed();
        }
        Some(latest)
    }
}
