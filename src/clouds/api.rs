//! What a scan asks of an account, and of one of its regions.

use std::any::Any;
use std::sync::Arc;

use futures::future::BoxFuture;

use super::audit::{LogQuery, Write};
use super::caller::Caller;
use super::trail::Logged;
use super::{Failure, Item};
use crate::model::{Call, FieldId, Scope, Str, Time};

pub type Answer = Result<Vec<Item>, Failure>;

/// Credentials, and the account that they are for.
pub trait Account: Send + Sync {
    fn scope(&self, region: &Str) -> Scope;

    fn api(&self, region: &Str) -> Arc<dyn Api>;

    /// The regions that it has enabled. The question is sent to `region`.
    fn regions<'a>(&'a self, region: &'a Str) -> BoxFuture<'a, Result<Vec<Str>, Failure>>;

    /// Newest first. None, for a cloud whose audit log is not read.
    fn writes<'a>(&'a self, region: &'a Str, query: LogQuery<'a>) -> BoxFuture<'a, Result<Vec<Write>, Failure>>;
}

/// The clients for one scope of one cloud.
pub trait Api: Any + Send + Sync {
    fn caller(&self) -> &Caller;

    /// The changes to per-instance attributes that the audit log has from this time on. Without a log, nothing is whole.
    fn attribute_changes(&self, _from: Time, _most_pages: usize) -> BoxFuture<'_, Result<Logged, Failure>> {
        Box::pin(async { Ok(Logged { changes: Vec::new(), whole_since: Time::MAX_UTC }) })
    }
}

impl dyn Api {
    /// Every page of a call's answer.
    pub async fn ask(&self, call: Call, question: Question<'_>) -> Answer {
        let operation = self.caller().scope.provider.operation(call);
        match operation.and_then(|operation| operation.send) {
            Some(send) => send(self, question).await,
            None => Err(Failure::unsupported(call)),
        }
    }

    /// The cloud's own type, for its operations to send with.
    pub fn clients<T: Api>(&self) -> &T {
        let any: &dyn Any = self;
        any.downcast_ref().expect("`ask` sends only the operations of this scope's cloud")
    }
}

/// What narrows a call. The default asks for the whole listing.
#[derive(Clone, Copy, Default)]
pub struct Question<'a> {
    /// The one instance, template, group or stack that the call is about.
    pub about: Option<&'a str>,
    /// Ids, names or version numbers. For a second look, those that the listing lacked.
    pub ids: &'a [Str],
    /// The `Name` tags of instances that the listing lacked.
    pub name_tags: &'a [Str],
    /// The field to read, for a call that reads one.
    pub field: Option<FieldId>,
}

impl<'a> Question<'a> {
    pub fn about(subject: &'a str) -> Self {
        Self { about: Some(subject), ..Self::default() }
    }

    pub fn for_ids(ids: &'a [Str]) -> Self {
        Self { ids, ..Self::default() }
    }

    /// What it is about, for a `call` that cannot be sent without that.
    pub fn subject(&self, call: Call) -> Result<&'a str, Failure> {
        self.about.ok_or_else(|| Failure::unsupported(call))
    }
}
