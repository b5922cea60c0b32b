//! A value that is made from a secret holds that secret in the cloud too, so its live value is dropped.

use std::collections::{BTreeMap, BTreeSet};

use super::Claim;
use crate::kinds::controllers;
use crate::model::{
    Declaration, Entry, Estate, FREE_TEXT, FieldId, FieldName, Fields, Identity, Kind, ResourceKind, Str, Value,
    spelling, split_version_id, version_id,
};

/// The tags, descriptions and names that are made from secrets, by the id of the resource that declares them.
#[derive(Default)]
pub struct SecretTags(BTreeMap<Str, Secrets>);

/// What stands in for each secret value, by [`secret_key`]. With [`Value::None`], the key may be the secret, so the
/// whole tag goes.
type Secrets = BTreeMap<Str, Value>;

/// What a value that can hold a secret is known by, wherever it is passed on: a tag's key, or a field's name.
fn secret_key(entry: &Entry) -> Option<&str> {
    let field: FieldId = entry.path.field;
    if field.kind == Kind::Tag {
        return Some(entry.path.inner_key());
    }
    field.has(FREE_TEXT).then_some(field.name)
}

fn declared_secrets(declaration: &Declaration) -> Secrets {
    let withheld = declaration.fields.entries().iter().filter(|entry| entry.value.is_withheld());
    withheld.filter_map(|entry| Some((secret_key(entry)?.into(), entry.value.clone()))).collect()
}

/// The list and the key that the entries of one tag share, as a group's value and `PropagateAtLaunch` do.
fn list_item(entry: &Entry) -> (&str, &str) {
    let list = entry.path.field.name.rsplit_once('.').map_or("", |(list, _)| list);
    (list, &entry.path.key)
}

impl SecretTags {
    pub fn of(claims: &[Claim], estate: &Estate) -> Self {
        let mut secrets = Self::default();
        for Claim { declaration, .. } in claims {
            secrets.add(declaration);
            secrets.add_those_in_gaps(declaration, estate);
        }
        secrets.add_those_of_aliases(claims, estate);
        secrets
    }

    /// A declaration may give its resource's alias in place of its id. The alias itself stays, or the tie would be lost.
    fn add_those_of_aliases(&mut self, claims: &[Claim], estate: &Estate) {
        let mut by_alias: BTreeMap<(ResourceKind, &str), Vec<&Declaration>> = BTreeMap::new();
        for Claim { declaration, .. } in claims {
            if let Some(alias) = declaration.identity.id().filter(|id| estate.get(declaration.kind, id).is_none()) {
                by_alias.entry((declaration.kind, alias)).or_default().push(declaration);
            }
        }
        if by_alias.is_empty() {
            return;
        }
        for (kind, rules) in crate::kinds::of_cloud(estate.scope.provider) {
            for (id, live) in estate.all(kind) {
                let Some(alias) = rules.alias(live) else { continue };
                for declaration in by_alias.get(&(kind, alias)).into_iter().flatten() {
                    let mut by_id =
                        Declaration { identity: Identity::Id(id.clone()), ..Declaration::clone(declaration) };
                    by_id.fields.retain(|entry| !entry.path.field.names_resource);
                    self.add(&by_id);
                    self.add_those_in_gaps(&by_id, estate);
                }
            }
        }
    }

    pub fn add(&mut self, declaration: &Declaration) {
        let Some(id) = declaration.identity.id() else { return };
        self.add_to(id, declared_secrets(declaration));
    }

    fn add_to(&mut self, id: &Str, secrets: Secrets) {
        if !secrets.is_empty() {
            self.0.entry(id.clone()).or_default().extend(secrets);
        }
    }

    /// A declaration that is tied to no resource may stand for any undeclared one of its kind. That is enough to keep
    /// a value out of this scan, but not to take it out of the history.
    pub fn with_those_of_unbound(mut self, claims: &[Claim], estate: &Estate) -> Self {
        let mut by_kind: BTreeMap<ResourceKind, Secrets> = BTreeMap::new();
        for Claim { declaration, .. } in claims.iter().filter(|claim| claim.declaration.identity.id().is_none()) {
            by_kind.entry(declaration.kind).or_default().extend(declared_secrets(declaration));
        }
        by_kind.retain(|_, secrets| !secrets.is_empty());
        for (kind, secrets) in by_kind {
            let declared: BTreeSet<&Str> = claims.iter().filter_map(|claim| claim.declaration.identity.id()).collect();
            for id in estate.all(kind).keys().filter(|id| !declared.contains(id)) {
                self.add_to(id, secrets.clone());
            }
        }
        self
    }

    /// Where a whole list is unknown and made from a secret, any live item that nothing else explains may hold it.
    fn add_those_in_gaps(&mut self, declaration: &Declaration, estate: &Estate) {
        let Some(id) = declaration.identity.id() else { return };
        for gap in declaration.gaps.iter().filter(|gap| gap.reason.is_secret) {
            let mut resources = Vec::from_iter(estate.get(declaration.kind, id));
            if declaration.kind == ResourceKind::Template {
                let versions = estate.all(ResourceKind::Version).range(version_id(id, 0)..format!("{id};").into());
                resources.extend(versions.map(|(_, data)| data));
            }
            for entry in resources.into_iter().flat_map(Fields::entries) {
                let Some(key) = secret_key(entry) else { continue };
                let is_explained = declaration.fields.at(&entry.path) == Some(&entry.value)
                    || controllers::adder_of_tag(key).is_some();
                if !is_explained && gap.covers(&entry.path.to_string()) {
                    let has_undeclared_key =
                        entry.path.field.kind == Kind::Tag && declaration.fields.at(&entry.path).is_none();
                    let stand_in = if has_undeclared_key { Value::None } else { Value::Unknown(gap.reason.clone()) };
                    self.0.entry(id.clone()).or_default().insert(key.into(), stand_in);
                }
            }
        }
    }

    /// What the field of a stored difference is known by, if it can hold a secret.
    pub fn key_of(name: &FieldName) -> Option<&str> {
        if let Some(key) = name.tag_key() {
            return Some(key);
        }
        let unkeyed = name.unkeyed();
        let mut free_texts = FieldId::all().filter(|field| field.has(FREE_TEXT)).map(|field| field.name);
        free_texts.find(|name| spelling::unkeyed(name).replace("[]", "") == unkeyed)
    }

    pub fn keys(&self) -> BTreeSet<Str> {
        self.0.values().flat_map(BTreeMap::keys).cloned().collect()
    }

    /// These are stored, so a key that may be a secret is left blank.
    pub fn keys_by_resource(&self) -> BTreeMap<Str, BTreeSet<Str>> {
        let stored =
            |(key, stand_in): (&Str, &Value)| if *stand_in == Value::None { Str::default() } else { key.clone() };
        self.0.iter().map(|(id, secrets)| (id.clone(), secrets.iter().map(stored).collect())).collect()
    }

    pub fn without(&self, known: &BTreeMap<Str, BTreeSet<Str>>) -> Self {
        let mut rest = self.0.clone();
        for (id, secrets) in &mut rest {
            secrets.retain(|key, _| known.get(id).is_none_or(|keys| !keys.contains(key)));
        }
        Self(rest)
    }

    /// A resource's own secrets, and those that it inherits from its template, its group or what it is attached to.
    pub fn of_resource(&self, id: &str, live: &Fields) -> BTreeMap<Str, Value> {
        let mut declarers = vec![id];
        declarers.extend(split_version_id(id).map(|(template, _)| template));
        for kind in ResourceKind::ALL.iter().flat_map(|kind| kind.in_clouds()) {
            declarers.extend(kind.tagged_by(live));
        }
        let secrets = declarers.into_iter().filter_map(|declarer| self.0.get(declarer)).flatten();
        secrets.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    /// Puts each of `secrets` in place of the text that it stands for. Returns the keys and texts that were dropped.
    pub fn drop_from(fields: &mut Fields, secrets: &Secrets) -> Vec<(Str, Str)> {
        let mut dropped = Vec::new();
        let mut stand_ins = Vec::new();
        for entry in fields.entries() {
            if let (Some(key), Some(text)) = (secret_key(entry), entry.value.text())
                && let Some(secret) = secrets.get(key)
            {
                dropped.push((key.into(), text.into()));
                stand_ins.push(Entry { value: secret.clone(), ..Entry::clone(entry) });
            }
        }
        for entry in stand_ins {
            if entry.value == Value::None {
                fields.retain(|other| list_item(other) != list_item(&entry));
            } else {
                fields.insert(entry);
            }
        }
        dropped
    }
}

/// Drops the secret values from every resource of the estate. Returns whether any was there.
pub fn withhold_secrets(estate: &mut Estate, secrets: &SecretTags) -> bool {
    if secrets.0.is_empty() {
        return false;
    }
    let mut has_dropped = false;
    for kind in ResourceKind::ALL {
        for (id, live) in estate.all_mut(*kind) {
            let own = secrets.of_resource(id, live);
            if !own.is_empty() {
                has_dropped |= !SecretTags::drop_from(live, &own).is_empty();
            }
        }
    }
    has_dropped
}
