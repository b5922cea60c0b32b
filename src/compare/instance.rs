//! Compares an instance with what is expected of it, field by field.

use std::borrow::Cow;

use super::expect::{Expected, Layer, Want};
use super::observe::{Likeness, compare, is_from_ssm};
use super::sheet::{Mismatch, Sheet};
use super::templates::TemplateRef;
use crate::kinds::aws::instance::*;
use crate::model::{Declaration, EVERY_FIELD, Entry, Fields, FindingKind, Format, Path, Value, controllers};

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
        if let Some(reason) = self.judge.is_new(self.live) {
            return self.cannot_compare(reason);
        }
        if declaration.at.format == Format::Ros {
            return self.ecs_instance(declaration);
        }
        self.list_gaps(declaration);
        if declaration.gaps.iter().any(|gap| gap.covers(TEMPLATE_VERSION.name)) {
            // The template that is not known might ask for any field.
            self.unseen.push(EVERY_FIELD.into());
        }
        let own = (&declaration.fields, Layer::Declaration);
        let (mut today, launch) = match TemplateRef::read(own.0, [TEMPLATE_ID, TEMPLATE_NAME, TEMPLATE_VERSION]) {
            None => (Expected::of(&[own], self.live), Launch::Irrelevant),
            Some(reference) => {
                match reference.and_then(|reference| Ok((self.version(&reference)?, reference.floats()))) {
                    Ok((version, floats)) => {
                        let launch = if floats { self.trace_launch(&version, None) } else { Launch::Irrelevant };
                        if floats && let Some(reason) = self.launched_after_listings(&version, None) {
                            return self.cannot_compare(reason);
                        }
                        let today = self.over_template(declaration, version.data, &launch);
                        (today, launch)
                    }
                    Err(reason) => {
                        self.template_unknown(reason);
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
        if declaration.at.format.is_terraform() {
            self.settle_volume_tags(&mut today);
        }
        if declaration.policy.echoes_addresses {
            self.settle_rotated_addresses(&mut today);
        }
        let tags_at_launch_unknown = self.is_unseen("TagSpecifications[instance].Tags");
        if !tags_at_launch_unknown && !matches!(launch, Launch::Unread) {
            self.extra_tags(declaration, |path| {
                today.0.contains_key(path) || matches!(&launch, Launch::Known(launch) if launch.0.contains_key(path))
            });
        }
        self.compare_instance(today, &launch, &|_, _| None);
    }

    /// Terraform reads `volume_tags` from all attached volumes at once, so a tag that any of them has is there.
    fn settle_volume_tags(&mut self, today: &mut Expected) {
        let live = self.live.each(VOLUME_TAGS);
        let is_on_some_volume = |path: &Path, want: &mut Want| {
            let is_from_volume_tags =
                want.layer == Layer::Declaration && want.entry.is_some_and(|entry| entry.path.field == LAUNCH_TAGS);
            let is_same = |tag: &Entry| tag.path.inner_key() == path.inner_key() && tag.value == *want.values[0];
            path.field == VOLUME_TAGS && is_from_volume_tags && live.iter().any(|tag| is_same(tag))
        };
        for (path, _) in today.0.extract_if(.., is_on_some_volume) {
            self.equal(&path);
        }
    }

    /// State holds the addresses that a CNI had assigned just as it holds declared ones. Where a CNI is at work, one
    /// that is gone proves nothing.
    fn settle_rotated_addresses(&mut self, today: &mut Expected) {
        let instance = self.live;
        let was_rotated = |path: &Path, want: &mut Want| {
            if !path.field.rotates || want.layer != Layer::Declaration {
                return false;
            }
            let captured = &want.values[0];
            let live = instance.at(path).unwrap_or(&Value::None);
            let has_new_address = live.members().iter().any(|address| !captured.members().contains(address));
            let is_node = instance.tags().iter().any(|tag| controllers::marks_kubernetes_node(&tag.path.key));
            matches!(compare(path, captured, live), Likeness::Different) && (has_new_address || is_node)
        };
        for (path, _) in today.0.extract_if(.., was_rotated) {
            self.unverified(path, "Terraform saw other addresses, which a CNI may have assigned and released since");
        }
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
        if !declaration.policy.extra_tags_drift {
            return;
        }
        for Entry { path, value, .. } in self.live.tags().iter().map(AsRef::as_ref) {
            if controllers::adder_of_tag(&path.key).is_none()
                && !matches!(value, Value::Unknown(_))
                && !self.is_unseen(&path.to_string())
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
