//! What a comparison can look at: the whole estate, and the one resource that it is about.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::declarers::Declarers;
use super::is_gone;
use super::lineage::Launchers;
use crate::kinds::{Kind, template};
use crate::model::{
    Declaration, Estate, Fields, MaxAge, NodeClaims, Path, Resource, ResourceKind, Str, Subject, Time, split_version_id,
};
use crate::spec::Catalog;

/// What is true of a scan as a whole.
pub struct Circumstances {
    pub now: Time,
    /// A preview does without the members' per-instance attributes, and goes by their launch versions.
    pub wants_members_attributes: bool,
    /// Some file of a source could not be read, so more may be declared than is known.
    pub sources_broken: bool,
    pub max_image_age: Option<MaxAge>,
    /// Those of the clusters among the sources.
    pub node_claims: Arc<NodeClaims>,
    /// The ids of the resources that have a finding. Only for those does it matter which fields are equal.
    pub with_findings: HashSet<Str>,
}

/// The estate, indexed.
pub struct Context<'a> {
    pub estate: &'a Estate,
    pub catalog: &'a Catalog,
    pub circumstances: Circumstances,
    pub launchers: Launchers<'a>,
    templates_by_name: HashMap<&'a str, &'a str>,
    /// For each kind, the id that each alias stands for. `None` where several resources share the alias.
    ids_by_alias: [OnceLock<HashMap<Str, Option<Str>>>; ResourceKind::ALL.len()],
    /// One instance of each image, by the image's id.
    instances_by_image: OnceLock<HashMap<Str, Str>>,
    /// When the newest instance of each state was first launched.
    newest_launches: OnceLock<HashMap<Arc<str>, Time>>,
    /// Empty until the declarations have been bound.
    pub(super) declarers: Declarers<'a>,
}

impl<'a> Context<'a> {
    pub fn new(estate: &'a Estate, catalog: &'a Catalog, circumstances: Circumstances) -> Self {
        let mut templates_by_name = HashMap::new();
        for (id, fields) in estate.all(ResourceKind::Template) {
            if let Some(name) = fields.text(template::NAME) {
                templates_by_name.insert(name, id.as_str());
            }
        }
        Self {
            estate,
            catalog,
            circumstances,
            launchers: Launchers::new(estate),
            templates_by_name,
            ids_by_alias: Default::default(),
            instances_by_image: OnceLock::new(),
            newest_launches: OnceLock::new(),
            declarers: Declarers::default(),
        }
    }

    /// The declarations that are bound to a resource, with those that only contribute to it.
    pub fn declarations_of(&self, kind: ResourceKind, id: &str) -> &[&'a Declaration] {
        self.declarers.bound_to(kind, id)
    }

    /// The declarations that name a resource whose listing was not read.
    pub fn unread_declarations_of(&self, kind: ResourceKind, id: &str) -> &[&'a Declaration] {
        self.declarers.unread(kind, id)
    }

    /// Whether a declaration of this resource finds it missing.
    pub fn reports_missing(&self, kind: ResourceKind, id: &str) -> bool {
        self.declarers.reports_missing(kind, id)
    }

    /// Whether a contribution that does not know which resource it is for adds something at this path.
    pub fn may_be_contributed(&self, path: &Path) -> bool {
        self.declarers.may_be_contributed(path)
    }

    /// The id of the one live resource that has this id or alias.
    pub fn id_of(&self, kind: ResourceKind, id_or_alias: &str) -> Option<&str> {
        match self.estate.all(kind).get_key_value(id_or_alias) {
            Some((id, _)) => Some(id),
            None => self.ids_by_alias(kind).get(id_or_alias)?.as_deref(),
        }
    }

    pub fn is_shared_alias(&self, kind: ResourceKind, alias: &str) -> bool {
        self.ids_by_alias(kind).get(alias) == Some(&None)
    }

    fn ids_by_alias(&self, kind: ResourceKind) -> &HashMap<Str, Option<Str>> {
        self.ids_by_alias[kind as usize].get_or_init(|| {
            let mut ids = HashMap::new();
            for (id, live) in self.estate.all(kind) {
                if let Some(alias) = self.rules(kind).alias(live) {
                    ids.entry(Str::from(alias)).and_modify(|shared| *shared = None).or_insert(Some(id.clone()));
                }
            }
            ids
        })
    }

    /// The id of one instance that runs this image. It is the same whoever asks.
    pub fn instance_of_image(&self, image: &str) -> Option<&Str> {
        let by_image = self.instances_by_image.get_or_init(|| {
            let rules = self.rules(ResourceKind::Instance);
            let instances = self.estate.all(ResourceKind::Instance).iter().filter(|(_, live)| !is_gone(live));
            instances.filter_map(|(id, live)| Some((rules.machine(live)?.image?.into(), id.clone()))).collect()
        });
        by_image.get(image)
    }

    /// The first launch of the newest instance in this declaration's state. The state was written after that.
    pub fn newest_launch_beside(&self, declaration: &Declaration) -> Option<Time> {
        let by_state = self.newest_launches.get_or_init(|| {
            let rules = self.rules(ResourceKind::Instance);
            let mut by_state = HashMap::new();
            for (id, live) in self.estate.all(ResourceKind::Instance) {
                let Some(launched_at) = rules.first_launched_at(live) else { continue };
                for other in self.declarations_of(ResourceKind::Instance, id) {
                    if other.sighting.is_some() {
                        let newest = by_state.entry(other.at.read_from().clone()).or_insert(launched_at);
                        *newest = launched_at.max(*newest);
                    }
                }
            }
            by_state
        });
        by_state.get(declaration.at.read_from()).copied()
    }

    /// The id of the launch template that has this id or name.
    pub fn template_id(&self, id_or_name: &str) -> Option<&'a str> {
        match self.estate.all(ResourceKind::Template).get_key_value(id_or_name) {
            Some((id, _)) => Some(id),
            None => self.templates_by_name.get(id_or_name).copied(),
        }
    }

    pub fn rules(&self, kind: ResourceKind) -> &'static dyn Kind {
        kind.in_cloud(self.estate.scope.provider).expect("a format declares only the kinds that its cloud has")
    }
}

/// One live resource, as one declaration or its owner sees it.
pub struct Target<'a> {
    pub context: &'a Context<'a>,
    pub kind: ResourceKind,
    pub rules: &'static dyn Kind,
    pub id: Str,
    /// Empty if the resource is not in the estate. A template version has its template's fields here.
    pub live: &'a Fields,
    pub declaration: Option<&'a Declaration>,
    /// For a launch template: the version whose data its declaration is compared with.
    pub version: Option<u64>,
}

impl<'a> Target<'a> {
    pub fn new(context: &'a Context<'a>, kind: ResourceKind, id: &str, declaration: Option<&'a Declaration>) -> Self {
        let live = match split_version_id(id) {
            Some((template, _)) if kind == ResourceKind::Version => {
                context.estate.get(ResourceKind::Template, template)
            }
            _ => context.estate.get(kind, id),
        };
        let live = live.unwrap_or(Fields::EMPTY);
        Self { context, kind, rules: context.rules(kind), id: id.into(), live, declaration, version: None }
    }

    /// The other declarations that add to it.
    pub fn contributions(&self) -> impl Iterator<Item = &'a Declaration> + use<'a> {
        let own = self.declaration;
        let all = self.context.declarations_of(self.kind, &self.id).iter().copied();
        all.filter(move |other| other.policy.contributes && !own.is_some_and(|own| std::ptr::eq(own, *other)))
    }

    /// How reports name it. An empty id stands for a declaration that is bound to nothing.
    pub fn subject(&self) -> Subject {
        let resource = Resource {
            kind: self.kind,
            id: if self.id.is_empty() { None } else { Some(self.id.clone()) },
            scope: self.context.estate.scope.clone(),
            name: self.live.name().map(Str::from),
        };
        Subject {
            resource,
            declared: self.declaration.map(|declaration| declaration.at.clone()),
            owner: self.declaration.map(|declaration| declaration.owner.clone()),
        }
    }
}
