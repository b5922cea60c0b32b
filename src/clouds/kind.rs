//! What reading a cloud needs to know of a kind.

use std::collections::BTreeMap;

use super::{Operation, Remembered};
use crate::model::{Call, Estate, FieldId, Fields, ResourceKind, Stack, Str};

pub trait Listed {
    /// The call that lists it. That call's purpose says whether every scan makes it.
    fn listing(&self) -> Call;

    /// For a kind that no call lists. Its listing is what its call says of the ids that another kind gives away.
    fn found_through(&self) -> Option<FoundThrough> {
        None
    }

    /// Each call that reads it. Permissions and `doctor`'s checks follow from these.
    fn operations(&self) -> &'static [Operation];

    fn second_look(&self) -> SecondLook {
        SecondLook::Filter
    }

    /// `None` if its listing is all that there is to know, so that nothing is carried from one scan to the next.
    fn recall(&self) -> Option<Recall> {
        None
    }

    /// The kinds whose listings must be among the recordings for a declaration of it to be judged, if that is not
    /// just itself.
    fn needs_recordings_of(&self) -> Option<&'static [ResourceKind]> {
        None
    }

    /// Whether there are snapshots of the resources that nothing declares. Those that come and go with pods and
    /// functions would flood the history.
    fn stores_undeclared(&self) -> bool {
        true
    }

    /// The keyed field that holds the ids of its [parts](super::Item::Part), if a listing of parts needs it to find
    /// their owners.
    fn part_ids(&self) -> Option<FieldId> {
        None
    }

    /// The launch time of a running instance, if `field` cannot change until it stops. A reading of that field is
    /// then used again for as long as the launch time stays the same.
    fn unchanged_since(&self, _field: FieldId, _instance: &Fields) -> Option<Str> {
        None
    }

    /// All its resources, for a kind that exists only within stacks.
    fn found_in_stacks(&self, _stacks: &BTreeMap<Str, Stack>) -> Option<BTreeMap<Str, Fields>> {
        None
    }
}

pub struct FoundThrough {
    pub kind: ResourceKind,
    /// The id that one resource of that kind gives away, if any.
    pub id: fn(&Fields) -> Option<Str>,
}

/// How to ask again for resources that the listing lacked. None is called missing until this has confirmed it.
///
/// The listing's call is sent with their ids. Where a policy can hide resources from a listing, its sender must also
/// ask for each absent id itself, and fail unless that is not found.
#[derive(Clone, Copy)]
pub enum SecondLook {
    /// The ids are a filter, which passes over those that do not exist.
    Filter,
    /// The whole listing is read again.
    ListAgain,
    /// One id that does not exist fails the whole call. Such an id is stored as lost, and not asked for again.
    ByIds,
    /// A comparison asks for it through a need of its own, such as `Need::Version`, and never through `Need::Again`.
    OwnNeed,
}

/// Chooses which of the last scan's resources to add to an estate whose listing lacks them.
pub type Recall = fn(Remembered, &Estate) -> Remembered;
