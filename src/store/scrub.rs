//! Works out what stored contents would be without their secrets. It changes nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use sqlx::SqliteConnection;

use super::records;
use super::rewrite::{Rewrites, StoredAs, Wanted};
use crate::compare::{Claim, SecretTags};
use crate::document::UNMARKED_SECRETS;
use crate::model::{Checked, Fields, Finding, ResourceKind, Str, Subject, Value};

/// In format 2 and before, the AWS SDK's account of a failed `credential_process` was stored whole. What follows
/// [`PROCESS_OUTPUT`] in it may be that program's output.
const PROCESS_FAILED: &str = "external process exited with code";
const PROCESS_OUTPUT: &str = ". Stderr: ";

/// What the snapshots show of the secret tags.
#[derive(Default)]
struct ExposedTags {
    /// The keys of each resource's secret tags, inherited ones too.
    keys: HashMap<Str, BTreeSet<Str>>,
    /// The values that each of those keys has had.
    values: BTreeMap<Str, HashSet<Str>>,
}

#[derive(sqlx::FromRow)]
struct ContentRow {
    hash: Vec<u8>,
    body: String,
}

impl Rewrites {
    /// What a database of format 2 or before can be seen to have leaked.
    pub async fn of_old_formats(db: &mut SqliteConnection) -> Result<Self> {
        let mut rewrites = Self::default();
        let query = "SELECT hash, base AS body FROM contents WHERE instr(base, ?)";
        let failures: Vec<ContentRow> = sqlx::query_as(query).bind(PROCESS_FAILED).fetch_all(&mut *db).await?;
        for ContentRow { hash, body } in failures {
            if let Some(clean) = without_process_output(&body)? {
                rewrites.bodies.insert(StoredAs { base: hash.try_into()?, patch: None }, clean);
            }
        }
        let scopes: Vec<i64> = sqlx::query_scalar("SELECT id FROM scopes WHERE id > 0").fetch_all(&mut *db).await?;
        for scope in scopes {
            let secrets = ever_declared_secret(db, scope).await?;
            rewrites.withhold(db, scope, &secrets).await?;
        }
        Ok(rewrites)
    }

    /// Takes the values of these tags out of all that is stored of a scope.
    pub async fn withhold(&mut self, db: &mut SqliteConnection, scope: i64, secrets: &SecretTags) -> Result<()> {
        let keys = secrets.keys();
        if keys.is_empty() {
            return Ok(());
        }
        let mut exposed = ExposedTags::default();
        for kind in ResourceKind::ALL {
            let clean = |id: &str, fields: &mut Fields| exposed.withhold(id, fields, &secrets.of_resource(id, fields));
            self.edit_with_text(db, scope, kind.as_str(), &keys, clean).await?;
        }
        // The value may have been declared in the open before it was made a secret.
        let clean = |_: &str, claim: &mut Claim| {
            if let Some(id) = claim.declaration.identity.id().cloned() {
                let declaration = Arc::make_mut(&mut claim.declaration);
                exposed.withhold(&id, &mut declaration.fields, &secrets.of_resource(&id, Fields::EMPTY));
            }
        };
        self.edit_with_text(db, scope, records::DECLARATION, &keys, clean).await?;
        for series in [records::FINDING, records::IGNORED] {
            self.edit_with_text(db, scope, series, &keys, |_, finding| exposed.clean_finding(finding)).await?;
        }
        if keys.contains("Name") {
            let clean = |_: &str, checked: &mut Checked| exposed.clean_name(&mut checked.subject);
            self.edit_with_text(db, scope, records::CHECKED, &BTreeSet::from(["name".into()]), clean).await?;
        }
        let clean = |_: &str, checked: &mut Checked| {
            for key in exposed.keys_of(&checked.subject) {
                checked.declared_tags.remove(key);
            }
        };
        self.edit_with_text(db, scope, records::CHECKED, &keys, clean).await?;
        let clean = |_: &str, known: &mut BTreeMap<Str, Option<BTreeSet<Str>>>| {
            for (key, values) in known {
                if let Some(values) = values {
                    values.retain(|value| !exposed.has(key, value));
                }
            }
        };
        self.edit_with_text(db, scope, records::TAGS, &keys, clean).await
    }

    /// Edits each content of the series that has one of `texts`.
    async fn edit_with_text<T: Serialize + DeserializeOwned>(
        &mut self,
        db: &mut SqliteConnection,
        scope: i64,
        series: &str,
        texts: &BTreeSet<Str>,
        change: impl FnMut(&str, &mut T),
    ) -> Result<()> {
        self.edit(db, Wanted { scope, series, after: i64::MIN, texts: Some(&as_stored(texts)?) }, change).await
    }
}

/// The tags that any stored declaration of the scope makes from a secret.
async fn ever_declared_secret(db: &mut SqliteConnection, scope: i64) -> Result<SecretTags> {
    let texts = BTreeSet::from(UNMARKED_SECRETS.map(Str::from));
    let mut secrets = SecretTags::default();
    let add = |_: &str, claim: &mut Claim| secrets.add(&claim.declaration);
    Rewrites::default().edit_with_text(db, scope, records::DECLARATION, &texts, add).await?;
    Ok(secrets)
}

/// The texts, each escaped as it is within a stored body.
fn as_stored(texts: &BTreeSet<Str>) -> Result<Vec<String>> {
    let mut escaped = Vec::new();
    for text in texts {
        let quoted = serde_json::to_string(text)?;
        escaped.push(quoted[1..quoted.len() - 1].to_owned());
    }
    Ok(escaped)
}

impl ExposedTags {
    /// Puts `secrets` in place of the tags that have their keys, and notes the values that those had.
    fn withhold(&mut self, id: &str, fields: &mut Fields, secrets: &BTreeMap<Str, Value>) {
        if secrets.is_empty() {
            return;
        }
        self.keys.entry(id.into()).or_default().extend(secrets.keys().cloned());
        for (key, text) in SecretTags::drop_from(fields, secrets) {
            self.values.entry(key).or_default().insert(text);
        }
    }

    fn has(&self, key: &str, value: &str) -> bool {
        self.values.get(key).is_some_and(|values| values.contains(value))
    }

    fn keys_of(&self, subject: &Subject) -> impl Iterator<Item = &Str> + use<'_> {
        subject.resource.id.as_ref().and_then(|id| self.keys.get(id)).into_iter().flatten()
    }

    fn clean_name(&self, subject: &mut Subject) {
        if self.keys_of(subject).any(|key| key == "Name") {
            subject.resource.name.take_if(|name| self.has("Name", name));
        }
    }

    fn clean_finding(&self, finding: &mut Finding) {
        self.clean_name(&mut finding.subject);
        for key in self.keys_of(&finding.subject) {
            finding.tags.remove(key);
            finding.declared_tags.remove(key);
        }
        for difference in &mut finding.differences {
            let Some(key) = SecretTags::key_of(&difference.field) else { continue };
            // What a member is expected to have can come from a template that it was not launched from.
            let expects_secret = difference.expected.shown().as_str().is_some_and(|value| self.has(key, value));
            if expects_secret || self.keys_of(&finding.subject).any(|secret| secret == key) {
                for side in [&mut difference.expected, &mut difference.live] {
                    if side.shown().is_string() {
                        *side = serde_json::Value::from(crate::model::HIDDEN).into();
                    }
                }
                difference.accept = None;
            }
        }
    }
}

/// The JSON without what a failed `credential_process` printed, or `None` if it has none of that.
pub fn without_process_output(body: &str) -> Result<Option<String>> {
    let before: Json = serde_json::from_str(body)?;
    let mut after = before.clone();
    cut_process_output(&mut after);
    Ok((after != before).then(|| after.to_string()))
}

fn cut_process_output(json: &mut Json) {
    match json {
        Json::String(text) => {
            if let Some(failed) = text.find(PROCESS_FAILED)
                && let Some(output) = text[failed..].find(PROCESS_OUTPUT)
            {
                text.truncate(failed + output);
            }
        }
        Json::Array(items) => {
            for item in items {
                cut_process_output(item);
            }
        }
        Json::Object(members) => {
            for member in members.values_mut() {
                cut_process_output(member);
            }
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => {}
    }
}
