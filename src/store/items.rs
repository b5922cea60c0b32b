//! The key and the family of each thing that is stored as a record.

use compact_str::format_compact;
use serde::Serialize;

use super::hash::Hash;
use super::records;
use super::write::Item;
use crate::compare::Claim;
use crate::model::{Checked, Fields, Finding, Folded, ImageUse, Str, Subject, TemplateHistory};

pub fn owner(subject: &Subject) -> &str {
    subject.owner.as_ref().map_or("", |owner| &owner.name)
}

pub struct Snapshot<'a> {
    pub id: &'a Str,
    pub fields: &'a Fields,
    pub owner: &'a str,
}

impl Item for Snapshot<'_> {
    fn content(&self) -> impl Serialize {
        Folded(self.fields)
    }

    fn key(&self, _: Hash) -> Str {
        self.id.clone()
    }

    fn family(&self) -> &str {
        self.owner
    }
}

impl Item for Claim {
    fn content(&self) -> impl Serialize {
        self
    }

    /// Two declarations can share an address, so the key ends with a digest of the content.
    fn key(&self, hash: Hash) -> Str {
        format_compact!("{}{:016x}", records::claim_prefix(&self.declaration.at), hash.number() as u64)
    }
}

impl Item for Checked {
    fn content(&self) -> impl Serialize {
        self
    }

    fn key(&self, _: Hash) -> Str {
        self.subject.digest("")
    }

    fn family(&self) -> &str {
        owner(&self.subject)
    }
}

/// Two declarations of no one scope can differ in nothing but their file, so the key is the hash of the content.
pub struct UnplacedResource<'a>(pub &'a Checked);

impl Item for UnplacedResource<'_> {
    fn content(&self) -> impl Serialize {
        self.0
    }

    fn key(&self, hash: Hash) -> Str {
        format_compact!("{:032x}", hash.number())
    }
}

impl Item for Finding {
    fn content(&self) -> impl Serialize {
        self
    }

    fn key(&self, _: Hash) -> Str {
        self.id.clone()
    }

    fn family(&self) -> &str {
        owner(&self.subject)
    }
}

impl Item for ImageUse {
    fn content(&self) -> impl Serialize {
        self
    }

    fn key(&self, _: Hash) -> Str {
        self.image.id.clone()
    }
}

impl Item for TemplateHistory {
    fn content(&self) -> impl Serialize {
        self
    }

    fn key(&self, _: Hash) -> Str {
        self.id.clone()
    }
}
