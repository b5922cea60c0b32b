//! Links between pages. All are relative, so a proxy can mount the pages anywhere.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use crate::model::{FindingKind, Owner, ResourceKind, Scope, Subject, count};
use crate::report::Filter;
use crate::report::card::Card;
use crate::report::style::in_url;

/// A page and its query. A request for a list is one too, and the list's links are made from it.
#[derive(Clone)]
pub struct Link {
    page: &'static str,
    query: BTreeMap<&'static str, String>,
}

/// A number, with a link to a list of just that many things.
pub struct Counted {
    /// It starts with the number.
    pub text: String,
    pub link: Link,
}

impl Link {
    pub fn to(page: &'static str) -> Self {
        Self { page, query: BTreeMap::new() }
    }

    /// An empty value takes the parameter out.
    pub fn with(&self, name: &'static str, value: impl Display) -> Self {
        let mut link = self.clone();
        let value = value.to_string();
        if value.is_empty() {
            link.query.remove(name);
        } else {
            link.query.insert(name, value);
        }
        link
    }

    pub fn without(&self, name: &'static str) -> Self {
        self.with(name, "")
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(String::as_str)
    }

    pub(super) fn page(&self) -> &'static str {
        self.page
    }

    pub(super) fn parameters(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.query.iter().map(|(name, value)| (*name, value.as_str()))
    }

    pub fn filter(&self) -> Filter {
        Filter::from_parts(|name| self.get(name).map(str::to_owned))
    }

    /// Another page, with this one's [`Filter`] and none of its other parameters.
    pub(super) fn filtering(&self, page: &'static str) -> Self {
        self.filter().given_parts().fold(Self::to(page), |link, (name, value)| link.with(name, value))
    }

    pub(super) fn resource(id: &str, scope: &Scope) -> Self {
        Self::to("resource").with("id", id).with("scope", scope)
    }

    pub(super) fn template(id: &str, scope: &Scope) -> Self {
        Self::to("templates").with("id", id).with("scope", scope)
    }

    /// To a group's or a fleet's own page, or else to what the owner has.
    pub(super) fn owner(owner: &Owner, scope: &Scope) -> Self {
        match owner.kind.resource_kind() {
            Some(_) => Self::resource(&owner.name, scope),
            None => Self::to("resources").with("owner", &owner.name),
        }
    }

    pub(super) fn members(page: &'static str, owner: &str, scope: &Scope) -> Self {
        Self::to(page).with("members_of", owner).with("scope", scope)
    }

    /// To the findings that count as open: all but the unmanaged instances.
    pub(super) fn open_findings() -> Self {
        Self::to("findings").with("kind", open_kinds())
    }

    pub(super) fn counting(self, number: usize, noun: &str) -> Counted {
        Counted { text: count(number, noun), link: self }
    }

    /// For words that have no plural, or none at all.
    pub(super) fn numbered(self, number: usize, words: &str) -> Counted {
        Counted { text: format!("{number} {words}").trim_end().to_owned(), link: self }
    }
}

pub(super) fn open_kinds() -> String {
    let open = FindingKind::ALL.iter().filter(|kind| **kind != FindingKind::Unmanaged);
    Vec::from_iter(open.map(|kind| kind.as_str())).join(",")
}

impl Display for Link {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.page)?;
        for (position, (name, value)) in self.parameters().enumerate() {
            let separator = if position == 0 { '?' } else { '&' };
            write!(formatter, "{separator}{name}={}", in_url(value))?;
        }
        Ok(())
    }
}

impl Subject {
    pub(super) fn link(&self) -> Link {
        Link::resource(&self.handle(), &self.resource.scope)
    }

    pub(super) fn is_instance(&self) -> bool {
        self.resource.kind == ResourceKind::Instance
    }
}

impl Card<'_> {
    /// To the resource's page, or for members to their owner's.
    pub(in crate::report) fn link(&self) -> Link {
        let subject = &self.finding.subject;
        if self.members.is_empty() {
            return subject.link();
        }
        match &subject.owner {
            Some(owner) if owner.kind.resource_kind().is_some() => Link::owner(owner, &subject.resource.scope),
            _ => self.affected().link,
        }
    }

    /// The 37 of `37 of 40`.
    pub(in crate::report) fn affected(&self) -> Counted {
        let link = Link::members("findings", &self.name, &self.finding.subject.resource.scope);
        link.with("kind", self.finding.kind).numbered(self.members.len(), "")
    }

    /// The 40 of `37 of 40`.
    pub(in crate::report) fn all_members(&self) -> Counted {
        Link::members("resources", &self.name, &self.finding.subject.resource.scope).numbered(self.group_size, "")
    }
}
