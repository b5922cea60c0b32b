//! Compares an instance with what is expected of it, field by field.

use std::borrow::Cow;

use super::expect::{Expected, Layer, Want};
use super::observe::{Likeness, compare, is_from_ssm};
use super::sheet::{Mismatch, Sheet};
use super::templates::TemplateRef;
use crate::model::table::instance::*;
use crate::model::{Declaration, Entry, Fields, FindingKind, Format, Path, Value};

/// How far back an instance's launch can be traced.
pub enum Launch<'a> {
    /// What counts is only what is expected now.
    Irrelevant,
    Known(Expected<'a>),
    /// Its version is gone, or it has none.
    Lost,
    /// Its version may exist, but could not be read.
    Unread,
}

/// Settles a difference that the launch version cannot: `None` leaves it to the general rule.
pub type Ruling<'r> = &'r dyn Fn(&Path, FindingKind) -> Option<Result<FindingKind, &'static str>>;

impl<'a> Sheet<'a> {
    pub fn declared_instance(&mut self, declaration: &'a Declaration) {
        if self.live.text(STATE) == Some("pending") {
            return self.cannot_compare("it is starting");
        }
        if declaration.at.format == Format::Ros {
            return self.ecs_instance(declaration);
        }
        self.list_gaps(declaration);
        let own = (&declaration.fields, Layer::Declaration);
        let (mut today, launch) = match TemplateRef::read(own.0, [TEMPLATE_ID, TEMPLATE_NAME, TEMPLATE_VERSION]) {
            None => (Expected::of(&[own], self.live), Launch::Irrelevant),
            Some(reference) => {
                match reference.and_then(|reference| Ok((self.version(&reference)?, reference.floats()))) {
                    Ok((version, floats)) => {
                        let launch = if floats { self.trace_launch(&version, None) } else { Launch::Irrelevant };
                        let today = self.over_template(declaration, version.data, &launch);
                        (today, launch)
                    }
                    Err(reason) => {
                        self.blind = true;
                        self.unverified("LaunchTemplate", reason);
                        (Expected::of(&[own], self.live), Launch::Irrelevant)
                    }
                }
            }
        };
        if declaration.at.format == Format::Terraform
            && today.value(&TYPE.into()).is_some_and(|wanted| wanted != self.live.value(TYPE))
        {
            // State records these as the type gave them, so they say nothing once the type differs.
            today.0.retain(|path, _| {
                !["CpuOptions.", "CreditSpecification.", "EbsOptimized"]
                    .iter()
                    .any(|name| path.field.name.starts_with(name))
            });
        }
        if !declaration.policy.seeded.is_empty() {
            today.0.retain(|path, want| {
                want.layer == Layer::Declaration || !declaration.policy.seeded.contains(&path.to_string())
            });
        }
        if !declaration.gaps.is_empty() {
            // What could not be read of the declaration may overrule the template.
            today.0.retain(|path, want| {
                want.layer == Layer::Declaration || !declaration.gaps.iter().any(|gap| gap.covers(&path.to_string()))
            });
        }
        if !self.blind {
            self.extra_tags(declaration, |path| {
                today.0.contains_key(path) || matches!(&launch, Launch::Known(launch) if launch.0.contains_key(path))
            });
        }
        self.compare_instance(today, &launch, &|_, _| None);
    }

    /// The template's data with the declaration's own fields laid over it.
    fn over_template(&self, declaration: &'a Declaration, data: &'a Fields, launch: &Launch) -> Expected<'a> {
        let (template, own) = ((data, Layer::Template), (&declaration.fields, Layer::Declaration));
        let (true, Launch::Known(launch)) = (declaration.policy.last_seen, launch) else {
            return Expected::of(&[template, own], self.live);
        };
        // What was last seen includes all that the launch version gave it, which is not the declaration's own.
        let (mut today, mut own) = (Expected::of(&[template], self.live), Expected::of(&[own], self.live));
        own.0.retain(|path, want| {
            launch.value(path).is_none_or(|given| !given.same(&want.values[0], path.field.kind) && !is_from_ssm(given))
        });
        today.0.append(&mut own.0);
        today
    }

    /// Raises the live tags that are not expected, where the declaring tool would.
    pub fn extra_tags(&mut self, declaration: &Declaration, is_expected: impl Fn(&Path) -> bool) {
        const CROSSPLANE: [&str; 3] = ["crossplane-kind", "crossplane-name", "crossplane-providerconfig"];
        if !declaration.policy.extra_tags_drift {
            return;
        }
        for Entry { path, value, .. } in self.live.tags().iter().map(AsRef::as_ref) {
            let reserved =
                path.key.starts_with("aws:") || path.key.starts_with("acs:") || CROSSPLANE.contains(&path.key.as_str());
            if !reserved
                && !declaration.policy.seeded.contains(&path.to_string())
                && !declaration.policy.tolerated_tags.contains(&path.key)
                && !is_expected(path)
            {
                self.differ(Mismatch {
                    kind: FindingKind::Drift,
                    path,
                    expected: &Value::None,
                    live: value,
                    asked_by: None,
                    inherited: false,
                });
            }
        }
    }

    pub fn compare_instance(&mut self, mut today: Expected<'a>, launch: &Launch, ruling: Ruling) {
        if let Launch::Known(launch) = launch {
            // These three stay on an instance when its template drops them.
            for path in
                [KEY_PAIR, PROFILE, USER_DATA].map(Path::from).into_iter().filter(|path| launch.0.contains_key(path))
            {
                today.0.entry(path).or_insert(Want {
                    values: vec![Cow::Owned(Value::None)],
                    layer: Layer::Template,
                    entry: None,
                });
            }
        }
        for (path, want) in &today.0 {
            let live = self.observe(path);
            let values: Vec<Cow<Value>> = want.values.iter().map(|value| self.resolve(path, value)).collect();
            let mut likeness = Likeness::Different;
            for value in &values {
                match compare(path, value, &live) {
                    Likeness::Different => {}
                    _ if matches!(likeness, Likeness::Equal) => {}
                    other => likeness = other,
                }
            }
            let at_launch = match launch {
                Launch::Known(launch) if want.layer == Layer::Template => Some(launch.value(path)),
                _ => None,
            };
            let (kind, live) = match (likeness, at_launch) {
                (Likeness::Equal, _) => {
                    self.equal(path);
                    continue;
                }
                (Likeness::Different, _) => (self.blame(path, want, &live, launch), live.as_ref()),
                (Likeness::Unverified(reason), at_launch) => match stand_in(path, &want.values[0], &live, at_launch) {
                    Some(launched) => (Ok(FindingKind::Outdated), launched),
                    None => {
                        self.unverified(path, reason);
                        continue;
                    }
                },
            };
            match kind.and_then(|kind| ruling(path, kind).unwrap_or(Ok(kind))) {
                Ok(kind) => {
                    let any_of = || Value::set(values.iter().filter_map(|value| value.text()).map(Into::into));
                    let expected = if values.len() == 1 { values[0].as_ref() } else { &any_of() };
                    let inherited = want.layer != Layer::Declaration;
                    let asked_by = if inherited { self.template_reference() } else { want.entry };
                    self.differ(Mismatch { kind, path, expected, live, asked_by, inherited });
                }
                Err(reason) => self.unverified(path, reason),
            }
        }
    }

    /// Whether a field that differs from today's value was edited after launch, or was launched that way.
    fn blame(&mut self, path: &Path, want: &Want, live: &Value, launch: &Launch) -> Result<FindingKind, &'static str> {
        if is_from_ssm(&want.values[0]) {
            return Ok(FindingKind::Outdated);
        }
        match (want.layer, launch) {
            (Layer::Declaration, _) | (_, Launch::Irrelevant) => Ok(FindingKind::Drift),
            // What an owner's overrides were at launch is recorded nowhere.
            (Layer::Owner, _) | (_, Launch::Lost) => Ok(FindingKind::Outdated),
            (_, Launch::Unread) => Err("it differs, but the version that it launched from could not be read"),
            (_, Launch::Known(launch)) => {
                let launched = launch.value(path).filter(|value| !is_from_ssm(value));
                let edited = launched.is_some_and(|value| {
                    matches!(compare(path, &self.resolve(path, value), live), Likeness::Different)
                });
                Ok(if edited { FindingKind::Drift } else { FindingKind::Outdated })
            }
        }
    }

    fn template_reference(&self) -> Option<&'a Entry> {
        let declaration = self.declaration?;
        [TEMPLATE_VERSION, TEMPLATE_ID, TEMPLATE_NAME].into_iter().find_map(|field| declaration.fields.entry(field, ""))
    }
}

/// The launch version's value, where the live one was not read and today's version differs from it.
fn stand_in<'v>(path: &Path, today: &Value, live: &Value, at_launch: Option<Option<&'v Value>>) -> Option<&'v Value> {
    // A version that leaves a field unset leaves it to a default, unless unset is a value of its own.
    // The two protections are off by default.
    let is_protection = path.field.name.starts_with("DisableApi");
    let launched =
        at_launch?.or(is_protection.then_some(&Value::Flag(false))).or(path.field.optional.then_some(&Value::None))?;
    let are_known = !matches!(today, Value::Unknown(_)) && !matches!(launched, Value::Unknown(_));
    (matches!(live, Value::Unknown(_)) && are_known && !is_from_ssm(today) && !today.same(launched, path.field.kind))
        .then_some(launched)
}
