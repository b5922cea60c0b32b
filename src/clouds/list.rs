//! The clouds. A cloud is a folder and a line in the list below, and its kinds are in `kinds`.

use std::sync::LazyLock;

use futures::future::BoxFuture;

use super::{Access, Operation, Reached, alibaba, aws};
use crate::kinds;
use crate::model::{Call, Purpose, words};

/// What differs from one cloud to the next, apart from its kinds.
pub trait Cloud: Sync {
    /// Its name in messages. It is also part of the stored key of a target's accounts.
    fn title(&self) -> &'static str;

    /// Loads a target's credentials and finds its accounts. The error is a message for the user.
    fn reach(&self, access: Access) -> BoxFuture<'static, Result<Reached, String>>;

    /// Whether a target can name a role to assume in other accounts.
    fn assumes_roles(&self) -> bool;

    /// The operations that belong to no kind, such as those that read stacks.
    fn operations(&self) -> &'static [Operation];

    /// The calls that it makes without an [`Operation`], such as those for identity and the audit log.
    fn other_calls(&self) -> &'static [Call];

    /// How many times longer to wait after a throttled call than after any other passing failure.
    fn throttling_patience(&self) -> u32;

    /// The console's page of the audit log for one resource.
    fn audit_log_url(&self, region: &str, resource_id: &str) -> Option<String>;

    /// Whether this has the form of a region's name in this cloud and in no other.
    fn owns_region(&self, name: &str) -> bool;

    fn account_id_digits(&self) -> usize;

    /// Whether its answers can say which account they are of.
    fn answers_name_account(&self) -> bool;

    /// The command that prints a listing's answer, for `--live`.
    fn recording_command(&self, call: Call) -> String;
}

/// Each line is a cloud's word in reports and its definition. The first is the one that is meant where none is named.
macro_rules! clouds {
    ($($variant:ident = $word:literal: $definition:expr;)+) => {
        words! {
            Provider { $($variant = $word,)+ }
        }

        impl Provider {
            pub fn cloud(self) -> &'static dyn Cloud {
                match self {
                    $(Self::$variant => &$definition,)+
                }
            }
        }
    };
}

clouds! {
    Aws = "aws": aws::Aws;
    Alibaba = "alibaba": alibaba::Alibaba;
}

/// The settings that reach the clouds.
#[derive(Clone, Default)]
pub struct CloudSettings {
    /// `--profile`: AWS's, or another cloud's if only that one is scanned.
    pub profile: Option<String>,
    pub alibaba: alibaba::AlibabaSettings,
}

impl Default for Provider {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl Provider {
    /// The cloud that a region's name gives away, if it does.
    pub fn of_region(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|provider| provider.cloud().owns_region(name))
    }

    /// Those of each of its kinds, and then its own.
    pub fn operations(self) -> impl Iterator<Item = &'static Operation> {
        kinds::of_cloud(self).flat_map(|(_, kind)| kind.operations()).chain(self.cloud().operations())
    }

    pub fn operation(self, call: Call) -> Option<&'static Operation> {
        self.operations().find(|operation| operation.call == call)
    }

    /// Every call that is made to this cloud, or read from its recordings.
    pub fn calls(self) -> &'static [Call] {
        static CALLS: LazyLock<Vec<Vec<Call>>> = LazyLock::new(|| {
            let calls_of = |provider: &Provider| {
                let mut calls: Vec<Call> = provider.operations().map(|operation| operation.call).collect();
                calls.extend(provider.cloud().other_calls());
                calls
            };
            Provider::ALL.iter().map(calls_of).collect()
        });
        &CALLS[self as usize]
    }

    /// For a purpose that only one call of a cloud has.
    pub fn call_for(self, purpose: Purpose) -> Option<Call> {
        self.calls().iter().copied().find(|call| call.purpose == purpose)
    }

    /// Whether fleetdrift reads this cloud's audit log, to find who changed a resource.
    pub fn has_audit_log(self) -> bool {
        self.call_for(Purpose::AuditLog).is_some()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::clouds::SecondLook;
    use crate::model::{Estate, Place};

    #[test]
    fn no_two_calls_of_a_cloud_share_an_action() {
        for provider in Provider::ALL {
            let distinct: BTreeSet<&Call> = provider.calls().iter().collect();
            assert_eq!(distinct.len(), provider.calls().len(), "{provider}");
        }
    }

    #[test]
    fn each_kinds_listing_can_be_sent_and_a_second_look_by_id_has_a_batch_size() {
        for provider in Provider::ALL.iter().copied() {
            for (name, kind) in kinds::of_cloud(provider) {
                let listing = kind.listing();
                assert!(provider.operation(listing).is_some_and(|one| one.send.is_some()), "{provider} {name}");
                if matches!(kind.second_look(), SecondLook::Filter | SecondLook::ByIds) {
                    assert!(listing.batch > 1, "{provider} {name}");
                }
            }
        }
    }

    #[test]
    fn a_new_estate_has_read_no_listing() {
        for provider in Provider::ALL.iter().copied() {
            let estate = Estate::new(Place::region(provider, None).scope());
            for (name, kind) in kinds::of_cloud(provider) {
                if kind.listing().is_listing() {
                    assert!(estate.unlisted(name).is_some(), "{provider} {name}");
                }
            }
        }
    }
}
