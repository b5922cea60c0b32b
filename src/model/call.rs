//! API calls. Each is a constant beside the code that sends it: in its kind's folder, or else in its cloud's.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::Seen;

/// One API call.
///
/// Calls are equal when their actions are. A scope belongs to one cloud, in which no two calls share an action, and
/// so one field table can serve two clouds that name their calls alike.
#[derive(Clone, Copy)]
pub struct Call(pub &'static CallFacts);

/// Built with [`Service::call`].
pub struct CallFacts {
    /// Its name in the API, in messages and in metrics.
    pub action: &'static str,
    pub service: Service,
    pub purpose: Purpose,
    /// What `doctor` says is lost when it is not allowed.
    pub loss: &'static str,
    /// How many ids or names one request takes.
    pub batch: usize,
    /// It only resolves a value or explains a finding, so a scan is complete without it.
    pub is_optional: bool,
    /// What to do about a denial, where allowing its permission is not all. It follows "allow PERMISSION".
    pub denial_advice: Option<&'static str>,
    /// It lists a kind on demand, and an inspection can ask for it though nothing of that kind is declared.
    pub serves_inspections: bool,
    /// The options that the cloud's CLI needs to record its answer, each after a space.
    pub recording_options: &'static str,
    /// The action that a policy names to allow it.
    policy_action: &'static str,
}

/// A part of a cloud's API.
#[derive(Clone, Copy)]
pub struct Service {
    /// What its permissions start with.
    pub prefix: &'static str,
    /// The limit on each of its calls, in one account and region.
    pub rate: Rate,
}

/// A token bucket.
#[derive(Clone, Copy)]
pub struct Rate {
    pub burst: u32,
    pub per_second: u32,
}

/// What a call is for, which decides when it is made. `doctor` reports calls in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// Lists a kind at the start of every scan.
    Listing,
    /// Lists a kind only when a comparison asks for it with `Need::Listing`. A policy or a recording may go without it:
    /// the scan is then whole, and the kind is not compared.
    ListingOnDemand,
    /// Lists parts of another listing's resources, such as instances' disks, at the start of every scan.
    Parts,
    /// Reads one field of one instance.
    Attribute,
    Stacks,
    StackResources,
    StackTemplate,
    /// Reads more fields of many resources, by their ids.
    Batch,
    /// Lists the versions of one launch template, where no call lists those of all.
    History,
    /// Tells whether a group is replacing its instances.
    Rollout,
    /// Reads something that an inspection asks for, such as images or scheduled events. A policy or a recording may go
    /// without it: the scan is then whole, and what it would show is not found.
    LookUp,
    /// Resolves the parameters that name images.
    Parameters,
    /// Resolves the aliases of keys.
    Aliases,
    Exports,
    /// Finds who changed a resource.
    AuditLog,
    /// No comparison asks for it: it finds accounts, reads a source, or completes another call's answer.
    Support,
}

impl Service {
    pub const fn new(prefix: &'static str, rate: Rate) -> Self {
        Self { prefix, rate }
    }

    /// A call for [`Purpose::Support`]. `doctor` does not try these, so it has no loss to tell of.
    pub const fn support(self, action: &'static str) -> CallFacts {
        self.call(action, Purpose::Support, "")
    }

    /// `loss` is what `doctor` says is lost when the call is not allowed.
    pub const fn call(self, action: &'static str, purpose: Purpose, loss: &'static str) -> CallFacts {
        CallFacts {
            action,
            service: self,
            purpose,
            loss,
            batch: 1,
            is_optional: false,
            denial_advice: None,
            serves_inspections: false,
            recording_options: "",
            policy_action: action,
        }
    }
}

impl CallFacts {
    pub const fn in_batches_of(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    pub const fn at_rate(self, rate: Rate) -> Self {
        Self { service: Service { rate, ..self.service }, ..self }
    }

    pub const fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    pub const fn when_denied(self, advice: &'static str) -> Self {
        Self { denial_advice: Some(advice), ..self }
    }

    pub const fn for_inspections_too(self) -> Self {
        Self { serves_inspections: true, ..self }
    }

    pub const fn recorded_with(self, recording_options: &'static str) -> Self {
        Self { recording_options, ..self }
    }

    /// For a call whose permission is not named after it.
    pub const fn allowed_by(self, policy_action: &'static str) -> Self {
        Self { policy_action, ..self }
    }

    /// The IAM or RAM action that allows it.
    pub fn permission(&self) -> String {
        format!("{}:{}", self.service.prefix, self.policy_action)
    }

    /// Whether it lists a whole scope's resources of one kind, or their parts.
    pub fn is_listing(&self) -> bool {
        self.starts_scan() || self.purpose == Purpose::ListingOnDemand
    }

    /// Whether a scan is whole though the policy denies it, or the recordings lack it.
    pub fn can_be_forgone(&self) -> bool {
        matches!(self.purpose, Purpose::ListingOnDemand | Purpose::LookUp)
    }

    /// Whether every scan starts with it.
    pub fn starts_scan(&self) -> bool {
        matches!(self.purpose, Purpose::Listing | Purpose::Parts)
    }

    /// Whether it is made only for the resources that a comparison asks about. A field that it reads, and that a
    /// resource lacks, may never have been asked for.
    pub fn is_per_resource(&self) -> bool {
        matches!(self.purpose, Purpose::Batch | Purpose::Attribute)
    }
}

impl Seen {
    pub fn call(self) -> Option<Call> {
        match self {
            Self::In(call, _) => Some(call),
            Self::Never(_) => None,
        }
    }
}

impl std::ops::Deref for Call {
    type Target = CallFacts;

    fn deref(&self) -> &CallFacts {
        self.0
    }
}

impl PartialEq for Call {
    fn eq(&self, other: &Self) -> bool {
        self.action == other.action
    }
}

impl Eq for Call {}

impl Ord for Call {
    fn cmp(&self, other: &Self) -> Ordering {
        self.action.cmp(other.action)
    }
}

impl PartialOrd for Call {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Call {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.action.hash(state);
    }
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.action)
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.action)
    }
}
