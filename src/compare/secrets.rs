//! A tag that is made from a secret holds that secret in the cloud too, so its live value is dropped.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::expect::{Expected, Layer};
use super::{Claim, launchers::Launchers};
use crate::kinds::aws::instance::{TAGS, TEMPLATE_ID};
use crate::model::{
    Declaration, Entry, Estate, Fields, Identity, KEY_SEPARATOR, Kind, Path, ResourceKind, Str, Value, split_version_id,
};

/// The tags that are made from secrets: by resource id and tag key, what stands for the value.
#[derive(Default)]
pub struct SecretTags(BTreeMap<Str, BTreeMap<Str, Value>>);

fn is_secret_tag(entry: &Entry) -> bool {
    entry.path.field.kind == Kind::Tag && entry.value.is_withheld()
}

/// The tag's own key, without the device or the type of resource that it is for.
pub fn tag_key(path: &Path) -> &str {
    path.key.rsplit(KEY_SEPARATOR).next().unwrap_or_default()
}

impl SecretTags {
    pub fn of(claims: &[Claim]) -> Self {
        let mut secrets = Self::default();
        claims.iter().for_each(|claim| secrets.add(&claim.declaration));
        secrets
    }

    pub fn add(&mut self, declaration: &Declaration) {
        let Identity::Id(id) = &declaration.identity else { return };
        for entry in declaration.fields.entries().iter().filter(|entry| is_secret_tag(entry)) {
            self.0.entry(id.clone()).or_default().insert(tag_key(&entry.path).into(), entry.value.clone());
        }
    }

    pub fn keys(&self) -> BTreeSet<Str> {
        self.0.values().flat_map(BTreeMap::keys).cloned().collect()
    }

    pub fn keys_by_resource(&self) -> BTreeMap<Str, BTreeSet<Str>> {
        self.0.iter().map(|(id, tags)| (id.clone(), tags.keys().cloned().collect())).collect()
    }

    pub fn without(&self, known: &BTreeMap<Str, BTreeSet<Str>>) -> Self {
        let mut rest = self.0.clone();
        for (id, tags) in &mut rest {
            tags.retain(|key, _| known.get(id).is_none_or(|keys| !keys.contains(key)));
        }
        Self(rest)
    }

    /// A resource's own, and those that it inherits from its template or its group.
    pub fn of_resource(&self, id: &str, live: &Fields) -> BTreeMap<Str, Value> {
        let owners = [
            Some(id),
            split_version_id(id).map(|(template, _)| template),
            live.text(TEMPLATE_ID),
            live.keyed_text(TAGS, "aws:autoscaling:groupName"),
        ];
        let tags = owners.into_iter().flatten().filter_map(|owner| self.0.get(owner)).flatten();
        tags.map(|(key, value)| (key.clone(), value.clone())).collect()
    }
}

/// Drops them from each resource, and from the versions and instances that inherit them. Returns whether any was there.
pub fn withhold_secrets(estate: &mut Estate, claims: &[Claim]) -> bool {
    let mut secrets: HashMap<(ResourceKind, &str), Fields> = HashMap::new();
    for declaration in claims.iter().map(|claim| &claim.declaration) {
        let Identity::Id(id) = &declaration.identity else { continue };
        let entries = declaration.fields.entries().iter();
        for entry in entries.filter(|entry| is_secret_tag(entry)) {
            secrets
                .entry((declaration.kind, id))
                .or_default()
                .insert(Entry::new(entry.path.clone(), entry.value.clone()));
        }
    }
    if secrets.is_empty() {
        return false;
    }
    let (launchers, mut dropped) = (Launchers::new(estate), Vec::new());
    let of = |kind, id: Option<&str>| id.and_then(|id| secrets.get(&(kind, id)).cloned()).unwrap_or_default();
    for &kind in ResourceKind::ALL {
        for (id, live) in estate.all(kind) {
            let own = match split_version_id(id).filter(|_| kind == ResourceKind::Version) {
                Some((template, _)) => of(ResourceKind::Template, Some(template)),
                None => of(kind, Some(id)),
            };
            let mut entries = own.clone().into_entries();
            if kind == ResourceKind::Instance {
                let template = of(ResourceKind::Template, live.text(TEMPLATE_ID));
                let expected = Expected::of(&[(&template, Layer::Template), (&own, Layer::Declaration)], live);
                entries.extend(expected.into_entries());
                let owner = super::owner::of(id, live, &launchers);
                let group = of(ResourceKind::Group, owner.as_ref().map(|owner| owner.name.as_str()));
                entries.extend(
                    group.tags().iter().map(|tag| Entry::new(Path::new(TAGS, &tag.path.key), tag.value.clone())),
                );
            }
            entries.retain(|entry| live.at(&entry.path).is_some_and(|value| value.text().is_some()));
            dropped.extend(entries.into_iter().map(|entry| (kind, id.clone(), entry)));
        }
    }
    let any = !dropped.is_empty();
    for (kind, id, entry) in dropped {
        estate.all_mut(kind).entry(id).and_modify(|live| live.insert(entry));
    }
    any
}
