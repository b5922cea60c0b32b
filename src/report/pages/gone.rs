//! The instances that a search finds in the history, and that are there no more.

use anyhow::Result;

use super::link::Link;
use crate::model::{Report, Resource, ResourceKind, Subject};
use crate::report::filter::TagFilter;
use crate::report::selection::Selection;
use crate::store::{Depth, FormerInstance, FormerInstances, Store};

#[derive(Default)]
pub struct Gone {
    pub(super) instances: FormerInstances,
    /// The same search, through all of the history.
    pub(super) deeper: Option<Link>,
}

impl Gone {
    /// Nothing, unless the request has a search. The list itself says what is wrong with a filter.
    pub async fn search(store: &Store, report: &Report, request: &Link) -> Result<Self> {
        let Ok(filter) = request.filter().parse() else { return Ok(Self::default()) };
        let Some(text) = &filter.search else { return Ok(Self::default()) };
        let Ok(selection) = Selection::new(&filter, report) else { return Ok(Self::default()) };
        let is_wanted = |FormerInstance { scope, instance, .. }: &FormerInstance| {
            let id = Some(instance.id.clone());
            let resource = Resource { kind: ResourceKind::Instance, id, scope: scope.clone(), name: None };
            let has_tag = |wanted: &_| instance.tags.iter().any(|(key, value)| TagFilter::matches(wanted, key, value));
            selection.admits_subject(&Subject { resource, declared: None, owner: None })
                && filter.tag.as_ref().is_none_or(has_tag)
                && selection.search.as_ref().is_some_and(|search| search.finds_instance(scope, instance))
        };
        let depth = if request.get("past").is_some() { Depth::WholeHistory } else { Depth::Quick };
        let instances = store.former_instances(report, text, depth, is_wanted).await?;
        let deeper = instances.searched_from.map(|_| request.with("past", "all"));
        Ok(Self { instances, deeper })
    }
}

impl FormerInstance {
    pub(super) fn link(&self) -> Link {
        Link::resource(&self.instance.id, &self.scope)
    }
}
