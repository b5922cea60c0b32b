//! How urgent a finding is. Alerts are told apart by it, so that an urgent one hides nothing that is less so.

use super::{Difference, Finding, FindingKind, OwnerKind, Replacement, Time, words};

words! {
    /// Most urgent first.
    Concern {
        /// Something is gone, will be destroyed, or could not be launched again.
        Loss = "loss",
        /// Only a replacement would make it match, and nothing is about to make one.
        Replacement = "replacement",
        Other = "other",
    }
}

impl Difference {
    fn concern(&self) -> Concern {
        if self.destroys {
            Concern::Loss
        } else if self.replacement() == Replacement::Required {
            Concern::Replacement
        } else {
            Concern::Other
        }
    }
}

impl Finding {
    /// Drift can have several, since each of its fields is mended on its own.
    pub fn has_concern(&self, concern: Concern) -> bool {
        concern == self.worst_concern() || self.differences_of(concern).next().is_some()
    }

    pub fn differences_of(&self, concern: Concern) -> impl Iterator<Item = &Difference> {
        let worst = self.worst_concern();
        self.differences.iter().filter(move |difference| match self.kind {
            FindingKind::Drift => difference.concern() == concern,
            _ => worst == concern,
        })
    }

    /// When it came to have the concern. A field that drifts anew, or that newly makes an apply destroy the resource,
    /// has its own time to be mended in.
    pub fn since_of(&self, concern: Concern) -> Time {
        let goes_by_fields =
            self.kind == FindingKind::Drift || (self.kind == FindingKind::Outdated && concern == Concern::Loss);
        if !goes_by_fields {
            return self.since;
        }
        let concerned = self.differences.iter().filter(|difference| difference.concern() == concern);
        concerned.map(|difference| difference.since.unwrap_or(self.since)).min().unwrap_or(self.since)
    }

    fn worst_concern(&self) -> Concern {
        match self.kind {
            FindingKind::Missing | FindingKind::CannotLaunch => Concern::Loss,
            FindingKind::Drift | FindingKind::Outdated => {
                self.differences.iter().map(Difference::concern).min().unwrap_or(Concern::Other)
            }
            // It cannot be stopped, so it will be terminated.
            FindingKind::Retiring if self.replacement == Replacement::Required && !self.would_be_succeeded() => {
                Concern::Loss
            }
            FindingKind::Retiring
            | FindingKind::OldImage
            | FindingKind::Unbound
            | FindingKind::SpecChange
            | FindingKind::Unmanaged => Concern::Other,
        }
    }

    /// Whether its owner would launch another in its place.
    fn would_be_succeeded(&self) -> bool {
        self.subject.owner.as_ref().is_some_and(|owner| !matches!(owner.kind, OwnerKind::Source | OwnerKind::Stack))
    }
}
