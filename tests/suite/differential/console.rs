//! Makes the changes of `tests/data/differential/console.toml`, whose first lines explain it.

use std::collections::BTreeSet;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;

use super::Difference;
use super::repository::{Repository, Resource};
use crate::support::moto::{Moto, element};

const FILE: &str = "tests/data/differential/console.toml";

/// How many of the changes are made, by seed in turn. With fewer, one change cannot cover for another.
const SHARES: [f64; 3] = [1.0, 0.6, 0.3];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Console {
    change: Vec<Change>,
    edit: Vec<Edit>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Change {
    on: String,
    calls: Vec<String>,
    differences: Vec<String>,
    required: bool,
    ignored: Vec<String>,
    spends: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    file: String,
    from: String,
    to: String,
}

#[derive(Default)]
pub struct Changed {
    /// These may be reported, whatever the plan says.
    pub made: BTreeSet<Difference>,
    /// These must be.
    pub required: BTreeSet<Difference>,
    pub ignored: BTreeSet<Difference>,
}

pub fn change(repository: &Repository, moto: &Moto, seed: u64) -> Changed {
    let console: Console = toml::from_str(&std::fs::read_to_string(FILE).unwrap()).unwrap();
    let mut random = fastrand::Rng::with_seed(seed);
    let share = SHARES[seed as usize % SHARES.len()];
    let mut unspent = Vec::from_iter(&repository.resources);
    let mut changed = Changed::default();
    for change in &console.change {
        if random.f64() >= share {
            continue;
        }
        let on = Regex::new(&change.on).unwrap();
        let candidates = Vec::from_iter(unspent.iter().copied().filter(|resource| on.is_match(&resource.name)));
        let resource = random.choice(candidates).unwrap_or_else(|| panic!("nothing is left that matches {on}"));
        let mut target = Target { repository, resource, answers: String::new() };
        for call in &change.calls {
            let answer = moto.call(&target.fill(call));
            target.answers += &answer;
        }
        changed.made.extend(target.differences(&change.differences));
        changed.ignored.extend(target.differences(&change.ignored));
        if change.required {
            changed.required.extend(target.differences(&change.differences));
        }
        for spent in &change.spends {
            let id = Value::from(target.fill(spent));
            unspent.retain(|resource| !resource.attributes.as_object().unwrap().values().any(|value| *value == id));
        }
    }
    for Edit { file, from, to } in &console.edit {
        let text = repository.sandbox.read(file);
        assert!(text.contains(from), "{file} lacks {from}");
        if random.f64() < share {
            repository.sandbox.write(file, text.replace(from, to));
        }
    }
    changed
}

/// The resource that one change is made to.
struct Target<'a> {
    repository: &'a Repository<'a>,
    resource: &'a Resource,
    /// To the change's calls so far.
    answers: String,
}

impl Target<'_> {
    fn fill(&self, text: &str) -> String {
        let placeholder = Regex::new(r"\{(.*?)\}").unwrap();
        placeholder.replace_all(text, |found: &Captures| self.look_up(&found[1])).into_owned()
    }

    fn look_up(&self, placeholder: &str) -> String {
        if let Some(name) = placeholder.strip_prefix('<') {
            return element(&self.answers, name.trim_end_matches('>')).into();
        }
        let (resource, path) = match placeholder.split_once(':') {
            Some((address, path)) => {
                (self.repository.resources.iter().find(|other| other.name.ends_with(address)).unwrap(), path)
            }
            None => (self.resource, placeholder),
        };
        match resource.attributes.pointer(&format!("/{}", path.replace('.', "/"))) {
            Some(Value::String(text)) => text.clone(),
            Some(value) => value.to_string(),
            None => panic!("{} has no {path}", resource.name),
        }
    }

    fn differences(&self, written: &[String]) -> Vec<Difference> {
        let difference = |written: &String| {
            let filled = self.fill(written);
            let (id, field) = filled.split_once(' ').unwrap();
            Difference { resource: self.repository.name_of_id(id), field: field.into() }
        };
        written.iter().map(difference).collect()
    }
}
