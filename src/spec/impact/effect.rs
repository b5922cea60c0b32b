//! The ways in which changes touch one declaration, gathered by field and line.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::{Basis, Difference, Value};

#[derive(PartialEq)]
pub struct Effect {
    line: u32,
    was: String,
    now: String,
    why: &'static str,
    breaking: bool,
}

impl Effect {
    pub fn breaking(line: u32, was: impl Into<String>, now: impl Into<String>, why: &'static str) -> Self {
        Self { line, was: was.into(), now: now.into(), why, breaking: true }
    }

    pub fn harmless(line: u32, was: impl Into<String>, now: impl Into<String>, why: &'static str) -> Self {
        Self { breaking: false, ..Self::breaking(line, was, now, why) }
    }

    pub fn removed(line: u32, why: &'static str) -> Self {
        Self::breaking(line, "present", "removed", why)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    field: String,
    /// `None` in the declaration's own file.
    file: Option<Arc<str>>,
    line: u32,
}

pub struct Effects<'a> {
    own_file: &'a Arc<str>,
    by_hit: BTreeMap<Hit, Vec<Effect>>,
}

impl<'a> Effects<'a> {
    pub fn new(own_file: &'a Arc<str>) -> Self {
        Self { own_file, by_hit: BTreeMap::new() }
    }

    /// With no `file`, the effect's line is in the declaration's own.
    pub fn add(&mut self, field: &str, file: Option<&Arc<str>>, effect: Effect) {
        let file = file.filter(|file| *file != self.own_file).cloned();
        let on_its_line = self.by_hit.entry(Hit { field: field.into(), file, line: effect.line }).or_default();
        if !on_its_line.contains(&effect) {
            on_its_line.push(effect);
        }
    }

    pub fn into_differences(self, versions: &str) -> Vec<Difference> {
        self.by_hit.into_iter().map(|(hit, effects)| difference(hit, &effects, versions)).collect()
    }
}

fn difference(hit: Hit, effects: &[Effect], versions: &str) -> Difference {
    let joined = |part: fn(&Effect) -> &str| Vec::from_iter(effects.iter().map(part)).join(", and ");
    Difference {
        field: hit.field.into(),
        file: hit.file,
        line: (hit.line > 0).then_some(hit.line),
        expected: Value::Text(joined(|effect| &effect.was).into()).into(),
        live: Value::Text(joined(|effect| &effect.now).into()).into(),
        basis: Basis { cloud: format!("{} ({versions})", joined(|effect| effect.why)), tool: None },
        breaking: Some(effects.iter().any(|effect| effect.breaking)),
        ..Difference::default()
    }
}
