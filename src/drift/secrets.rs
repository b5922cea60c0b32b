//! A tag that is made from a secret holds that secret in the cloud too, so its live value is dropped.

use std::collections::HashMap;

use super::expect::{Expected, Layer};
use super::{Claim, launchers::Launchers};
use crate::model::table::instance::{TAGS, TEMPLATE_ID};
use crate::model::{Entry, Estate, Fields, Identity, Kind, Path, ResourceKind, split_version_id};

/// Drops them from each resource, and from the versions and instances that inherit them. Returns whether any was there.
pub fn withhold_secrets(estate: &mut Estate, claims: &[Claim]) -> bool {
    let mut secrets: HashMap<(ResourceKind, &str), Fields> = HashMap::new();
    for declaration in claims.iter().map(|claim| &claim.declaration) {
        let Identity::Id(id) = &declaration.identity else { continue };
        let entries = declaration.fields.entries().iter();
        for entry in entries.filter(|entry| entry.path.field.kind == Kind::Tag && entry.value.is_withheld()) {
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
