//! The calls that read it, and their answers.

use super::InstanceGroup;
use crate::clouds::Listed;
use crate::clouds::alibaba::LIST_STACKS;
use crate::model::Call;

impl Listed for InstanceGroup {
    fn listing(&self) -> Call {
        LIST_STACKS
    }
}
