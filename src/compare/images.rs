//! What each instance runs, and the images that a scope's instances have between them.

use std::collections::{BTreeMap, HashMap};

use super::is_gone;
use crate::model::{Checked, Estate, ImageUse, ResourceKind, Str, Subject};

/// The name under which reports list an image's age, when it is not known.
pub const IMAGE_AGE: &str = "ImageAge";

/// What the instances of every cloud have.
pub struct Machine<'f> {
    pub image: Option<&'f str>,
    pub instance_type: Option<&'f str>,
    pub state: Option<&'f str>,
}

/// For each instance among one scope's resources, the subject that stands for it.
pub fn main_subjects(resources: &[Checked]) -> HashMap<&str, &Subject> {
    let mut main = HashMap::with_capacity(resources.len());
    for subject in resources.iter().map(|checked| &checked.subject) {
        if let (ResourceKind::Instance, Some(id)) = (subject.resource.kind, &subject.resource.id) {
            let best = main.entry(id.as_str()).or_insert(subject);
            if subject.precedence() < best.precedence() {
                *best = subject;
            }
        }
    }
    main
}

/// In the order of their ids. `resources` are the report's, which say who owns each instance.
pub fn images_in_use(estate: &Estate, resources: &[Checked]) -> Vec<ImageUse> {
    let Some(rules) = ResourceKind::Instance.in_cloud(estate.scope.provider) else { return Vec::new() };
    let subjects = main_subjects(resources);
    let mut by_image: BTreeMap<&str, BTreeMap<Str, usize>> = BTreeMap::new();
    for (id, live) in estate.all(ResourceKind::Instance).iter().filter(|(_, live)| !is_gone(live)) {
        let Some(image) = rules.machine(live).and_then(|machine| machine.image) else { continue };
        let owner = subjects.get(id.as_str()).and_then(|subject| subject.owner.as_ref());
        let owner = owner.map(|owner| owner.name.clone()).unwrap_or_default();
        *by_image.entry(image).or_default().entry(owner).or_default() += 1;
    }
    by_image.into_iter().map(|(id, instances)| ImageUse { image: rules.image(estate, id), instances }).collect()
}
