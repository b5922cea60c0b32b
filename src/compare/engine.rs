//! The one comparison engine: what is expected against what is observed, for every kind and cloud.

use std::borrow::Cow;

use super::difference::describe;
use super::lineage::{Launch, why_version_may_follow};
use super::{Excuse, Expected, Layer, Likeness, Matching, Mismatch, Target, VerdictBuilder, Want, likeness, records};
use crate::model::{Fields, FindingKind, Need, Path, Purpose, Str, Value};

/// Where live values come from.
#[derive(Clone, Copy)]
pub enum Observed<'a> {
    /// The resource, as its kind observes it.
    Resource,
    /// A template version's data. It is read whole, so what it lacks is unset.
    Data(&'a Fields),
}

pub struct Comparison<'c, 'a> {
    pub target: &'c Target<'a>,
    pub observed: Observed<'a>,
    /// What the resource was launched with, which tells an edit from a template that has moved on.
    pub launch: &'c Launch<'a>,
}

impl<'c, 'a> Comparison<'c, 'a> {
    /// Of a resource whose past does not matter.
    pub fn of(target: &'c Target<'a>) -> Self {
        Self { target, observed: Observed::Resource, launch: &Launch::Irrelevant }
    }

    /// Notes each expected field in the verdict as equal, different or unverified.
    pub fn run(&self, expected: &Expected, verdict: &mut VerdictBuilder) {
        for (path, want) in expected {
            let costs_a_call = path.field.seen.call().is_some_and(|call| call.purpose == Purpose::Attribute);
            if costs_a_call
                && let [only] = want.values()
                && let Value::Unknown(unknown) = only.as_ref()
            {
                verdict.unverified(path, unknown.reason.clone());
                continue;
            }
            let live = self.observe(path, &mut verdict.needs);
            let is_known = !matches!(*live, Value::Unknown(_));
            match (&want.matching, want.value()) {
                (Matching::OneByOne, Value::Records(_)) if is_known => self.compare_records(path, want, &live, verdict),
                _ => self.compare_field(path, want, &live, verdict),
            }
        }
    }

    fn observe(&self, path: &Path, needs: &mut Vec<Need>) -> Cow<'a, Value> {
        match self.observed {
            Observed::Resource => self.target.rules.observe(self.target, path, needs),
            Observed::Data(data) => Cow::Borrowed(data.at(path).unwrap_or(&Value::None)),
        }
    }

    fn resolve<'v>(&self, path: &Path, value: &'v Value, needs: &mut Vec<Need>) -> Cow<'v, Value> {
        match self.observed {
            Observed::Resource => self.target.rules.resolve(self.target, path, value, needs),
            Observed::Data(_) => Cow::Borrowed(value),
        }
    }

    fn compare_field(&self, path: &Path, want: &Want, live: &Value, verdict: &mut VerdictBuilder) {
        let mut allowed = Vec::new();
        let mut unverified = None;
        for value in want.values() {
            let value = self.resolve(path, value, &mut verdict.needs);
            match self.likeness(path, &want.matching, &value, live) {
                Likeness::Equal => return verdict.equal(path, live),
                Likeness::Unverified(reason) => unverified = Some(reason),
                Likeness::Different => {}
            }
            allowed.push(value);
        }
        let (kind, live) = match unverified {
            None => match self.kind_of_difference(path, want, live, &mut verdict.needs) {
                Ok(kind) => (kind, live),
                Err(reason) => return verdict.unverified(path, reason),
            },
            Some(reason) => match self.launch.stand_in(path, want, live) {
                Some(launched) => (FindingKind::Outdated, launched),
                None => return verdict.unverified(path, reason),
            },
        };
        let expected = match &allowed[..] {
            [only] => only.as_ref(),
            several => &Value::set(several.iter().filter_map(|value| value.text()).map(Str::from)),
        };
        let mismatch = Mismatch { kind, path, expected, live, asked_by: want.asked_by, inherited: want.is_inherited() };
        match self.excuse(want, &mismatch) {
            Some(reason) => verdict.unverified(path, reason),
            None => {
                let mut difference = describe(self.target, &mismatch);
                self.target.rules.amend(self.target, &mismatch, &mut difference);
                verdict.differs(kind, difference);
            }
        }
    }

    /// Compares each field of each expected record with the live record that stands for it.
    fn compare_records(&self, list: &Path, want: &Want, live: &Value, verdict: &mut VerdictBuilder) {
        verdict.equal(list, live);
        for pair in records::pairs(self.target, want.value().records(), live.records()) {
            for entry in pair.expected.entries() {
                let mut field = Want::of(entry, want.layer);
                field.differs_as = want.differs_as;
                if want.is_inherited() {
                    field.asked_by = want.asked_by;
                }
                let value = match pair.live {
                    Some(record) => self.target.rules.observe_in_record(self.target, record, &entry.path),
                    None => Cow::Owned(Value::None),
                };
                self.compare_field(&Path::new(entry.path.field, &pair.key), &field, &value, verdict);
            }
        }
    }

    fn likeness(&self, path: &Path, matching: &Matching, expected: &Value, live: &Value) -> Likeness {
        let is_expected = |member: &Str| expected.members().contains(member);
        match (matching, expected, live) {
            (Matching::Exact, ..) => Likeness::of(expected, live, || expected.same(live, path.field.kind)),
            (Matching::Among, Value::Set(_), Value::Set(members)) => {
                Likeness::of(expected, live, || members.iter().all(is_expected))
            }
            (Matching::Allowing(others), ..) => Likeness::of(expected, live, || {
                let has_all = expected.members().iter().all(|member| live.members().contains(member));
                has_all && live.members().iter().all(|member| is_expected(member) || others.contains(&member))
            }),
            (Matching::InOrder, Value::Records(records), Value::Records(_) | Value::None) => {
                records::in_order(self.target, records, live.records())
            }
            (_, Value::Records(records), Value::Records(_) | Value::None) => {
                records::in_any_order(self.target, records, live.records())
            }
            _ => likeness(path.field, expected, live),
        }
    }

    /// Whether a field that differs from today's value was edited after launch, or was launched that way.
    fn kind_of_difference(
        &self,
        path: &Path,
        want: &Want,
        live: &Value,
        needs: &mut Vec<Need>,
    ) -> Result<FindingKind, &'static str> {
        if let Some(kind) = want.differs_as {
            return Ok(kind);
        }
        match (want.layer, self.launch) {
            (Layer::Declaration, _) | (_, Launch::Irrelevant) => Ok(FindingKind::Drift),
            // What an owner chose, or a source had, at the time of the launch is recorded nowhere.
            (Layer::Owner | Layer::Source, _) | (_, Launch::Lost) => Ok(FindingKind::Outdated),
            (Layer::Template, Launch::Unread) => Err("it differs, but the version that it launched from was not read"),
            (Layer::Template, Launch::Known(launched)) => {
                let Some(launched) = launched.get(path) else { return Ok(FindingKind::Outdated) };
                if launched.differs_as == Some(FindingKind::Outdated) {
                    // That value was looked up at launch, and what it was then is not known.
                    return Ok(FindingKind::Outdated);
                }
                let launched = self.resolve(path, launched.value(), needs);
                let was_edited = likeness(path.field, &launched, live) == Likeness::Different;
                Ok(if was_edited { FindingKind::Drift } else { FindingKind::Outdated })
            }
        }
    }

    fn excuse(&self, want: &Want, mismatch: &Mismatch) -> Option<&'static str> {
        match want.excuse {
            Some(Excuse::Any(reason)) => Some(reason),
            Some(Excuse::Drift(reason)) if mismatch.kind == FindingKind::Drift => Some(reason),
            _ => {
                let declaration = self.target.declaration?;
                let misread = declaration.at.format.definition().may_be_misread(declaration, mismatch);
                misread.or_else(|| why_version_may_follow(self.target, mismatch))
            }
        }
    }
}

#[cfg(test)]
mod tests;
