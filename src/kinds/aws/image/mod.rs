//! The images that instances run and launchers name. They are looked up by id, and are no resources of a report.

mod listed;
mod sdk;

use std::sync::Arc;

use crate::compare::Context;
use crate::model::{Estate, Image, Need};
pub use listed::{DESCRIBE_IMAGES, IMAGES, OF_INSTANCES};

pub const AVAILABLE: &str = "available";
pub const DEREGISTERED: &str = "deregistered";
/// Our word for an image that the account can no longer see: it is deregistered, not shared, or not allowed.
const UNAVAILABLE: &str = "unavailable";

/// `None` if the account cannot see it. The error is why it was not read.
pub fn look_up<'a>(estate: &'a Estate, id: &str, needs: &mut Vec<Need>) -> Result<Option<&'a Image>, Arc<str>> {
    if let Some(image) = estate.images.get(id).filter(|image| image.is_listed) {
        return Ok(Some(image));
    }
    estate.require(DESCRIBE_IMAGES, Need::LookUp(DESCRIBE_IMAGES, id.into()), needs)?;
    Ok(None)
}

/// Asks for an image that some instance runs. If the account cannot see it, one such instance is asked about it.
pub fn ask_for(context: &Context, id: &str, needs: &mut Vec<Need>) -> Result<(), Arc<str>> {
    if look_up(context.estate, id, needs)?.is_none()
        && let Some(instance) = context.instance_of_image(id)
    {
        let call = OF_INSTANCES.call;
        context.estate.require(call, Need::LookUp(call, instance.clone()), needs)?;
    }
    Ok(())
}

/// All that is known of it, from any call or an earlier scan.
pub fn describe(estate: &Estate, id: &str) -> Image {
    let mut image = estate.images.get(id).cloned().unwrap_or_else(|| Image::unknown(id));
    let is_hidden = matches!(look_up(estate, id, &mut Vec::new()), Ok(None));
    if is_hidden && image.state.as_deref().is_none_or(|state| state == AVAILABLE) {
        image.state = Some(UNAVAILABLE.into());
    }
    image
}
