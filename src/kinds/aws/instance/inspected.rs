//! Reasons to replace an instance that no declaration shows: its image is old, or its host is retiring.

use super::events::DESCRIBE_STATUS;
use super::observe::has_instance_store_root;
use super::{IMAGE, MARKET, final_state, why_too_new};
use crate::compare::{IMAGE_AGE, Inspection, Remedy, Target};
use crate::kinds::aws::image;
use crate::model::{Action, Basis, Difference, Estate, Fields, FindingKind, Need, Path, Value};

const SCHEDULED_EVENT: &str = "ScheduledEvent";

pub fn inspect(target: &Target, inspection: &mut Inspection) {
    if final_state(target.live).is_none() {
        inspect_image(target, inspection);
        inspect_events(target, inspection);
    }
}

pub fn can_inspect_for(kind: FindingKind, estate: &Estate) -> bool {
    match kind {
        FindingKind::Retiring => !estate.unseen.contains_key(&DESCRIBE_STATUS),
        FindingKind::OldImage => !estate.unseen.contains_key(&image::DESCRIBE_IMAGES),
        _ => false,
    }
}

fn inspect_image(target: &Target, inspection: &mut Inspection) {
    let context = target.context;
    let Some(id) = target.live.text(IMAGE) else { return };
    // The inventory and the metrics show the image even where there is no policy.
    let asked = image::ask_for(context, id, &mut inspection.needs);
    let Some(max_age) = context.circumstances.max_image_age else { return };
    let image = context.estate.images.get(id);
    let Some(created_at) = image.and_then(|image| image.created_at) else {
        inspection.cannot_tell(FindingKind::OldImage, IMAGE.name);
        let reason = asked.err().unwrap_or_else(|| format!("EC2 does not say when {id} was created").into());
        return inspection.unverified(IMAGE_AGE, reason);
    };
    if !max_age.is_exceeded(created_at, context.circumstances.now) {
        return;
    }
    if why_too_new(target).is_some() {
        return inspection.cannot_tell(FindingKind::OldImage, IMAGE.name);
    }
    let name = image.and_then(|image| image.name.as_deref()).unwrap_or(id);
    let difference = Difference {
        field: (&Path::from(IMAGE)).into(),
        expected: Value::Text(format!("an image at most {max_age} old").into()).into(),
        live: Value::Text(id.into()).into(),
        remedy: Some(Action::Replace),
        basis: Basis { cloud: format!("{name} was created on {}", created_at.format("%F")), tool: None },
        ..Difference::default()
    };
    inspection.found(FindingKind::OldImage, difference);
}

fn inspect_events(target: &Target, inspection: &mut Inspection) {
    let estate = target.context.estate;
    let asked = estate.require(DESCRIBE_STATUS, Need::Whole(DESCRIBE_STATUS), &mut inspection.needs);
    let events = estate.scheduled.get(&target.id).into_iter().flatten();
    let Some(event) = events.min_by_key(|event| (event.not_before.is_none(), event.not_before)) else {
        if asked.is_err() {
            inspection.cannot_tell(FindingKind::Retiring, SCHEDULED_EVENT);
        }
        return;
    };
    let mut scheduled = event.code.to_string();
    if let Some(time) = event.not_before {
        scheduled += &format!(" from {}", time.format("%F %R UTC"));
    }
    if let Some(description) = &event.description {
        scheduled += &format!(": {description}");
    }
    let remedy = leaving_its_host(target.live);
    let difference = Difference {
        field: SCHEDULED_EVENT.to_owned().into(),
        live: Value::Text(scheduled.into()).into(),
        remedy: Some(remedy.action),
        basis: Basis { cloud: remedy.why.into(), tool: None },
        due_at: event.not_before,
        ..Difference::default()
    };
    inspection.found(FindingKind::Retiring, difference);
}

fn leaving_its_host(live: &Fields) -> Remedy {
    if has_instance_store_root(live) {
        Remedy::new(Action::Replace, "an instance-store root cannot be stopped, so AWS terminates the instance")
    } else if live.text(MARKET) == Some("spot") {
        Remedy::new(Action::Replace, "only a persistent Spot Instance outside a fleet can be stopped")
    } else {
        Remedy::new(Action::Restart, "that moves it to another host")
    }
}
