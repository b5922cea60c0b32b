//! What the loader asks of a format.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::stacks::StackFormat;
use super::{Context, Format, Found};
use crate::compare::Applies;
use crate::document::Node;
use crate::files::File;
use crate::model::spelling::Syntax;

/// The resolved path of each file that was read, by its name.
pub type Paths = HashMap<Arc<str>, PathBuf>;

/// One way to declare resources, and the tool that applies it.
///
/// A file is offered to [`read_by_name`](Self::read_by_name), then to [`read_text`](Self::read_text), and then each
/// of its documents to [`read_document`](Self::read_document). A format implements whichever of these suit it.
pub trait Definition: Applies + Sync {
    fn syntax(&self) -> &'static Syntax;

    fn medium(&self) -> Medium;

    fn signs(&self) -> &'static Signs;

    /// Takes a file by its name or its folder, even if it is empty or no text.
    fn read_by_name(&self, _content: &Content, _context: &Context) -> Option<Found> {
        None
    }

    /// Takes a file that the format parses for itself.
    fn read_text(&self, _content: &Content, _context: &Context) -> Option<Found> {
        None
    }

    /// Takes one document of YAML or JSON. It leaves the document as it is unless it recognises it.
    fn read_document(&self, _document: &mut Node, _context: &Context, _found: &mut Found) -> Recognised {
        Recognised::No
    }

    /// Says what can be said only of all that a source holds. The context's file is the source's path.
    fn sum_up_source(&self, _found: &mut Found, _context: &Context) {}

    /// Follows the references between files, once every source has been read.
    fn link(&self, _found: &mut Found, _paths: &Paths) {}

    /// For a format whose templates become declarations only with their stacks.
    fn stack_format(&self) -> Option<&'static dyn StackFormat> {
        None
    }

    /// What to list in a cluster that is given as a source.
    fn cluster_resources(&self) -> Vec<ClusterResource> {
        Vec::new()
    }

    /// Whether `validate` and `spec impact` include declarations that only own their resource.
    fn shows_owners_offline(&self) -> bool {
        true
    }
}

/// The formats in the order in which they are offered a file: from the last to the first, so that a new format can
/// take what an older one would accept.
pub fn in_reading_order() -> impl Iterator<Item = &'static dyn Definition> {
    Format::ALL.iter().rev().map(|format| format.definition())
}

/// What a format's declarations are kept in. It tells a scan what may have become of one that it cannot find.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    /// People write it, and a cluster's copy, which may be in another source, can give it its resource's id.
    Manifest,
    /// People write it, and only its stack gives the ids.
    StackTemplate,
    /// Only its tool writes it.
    State,
}

/// How a format's files are told without parsing them.
pub struct Signs {
    /// Besides those of YAML, JSON and plain text. In a folder, no other files are opened.
    pub extensions: &'static [&'static str],
    /// A file with one of these is meant for us, and it is an error if it cannot be read.
    pub own_extensions: &'static [&'static str],
    /// A file with one of these between the dots of its name is its own, if it holds what a failed download leaves.
    pub usual_names: &'static [&'static str],
    /// The keys that one of its documents may start with.
    pub first_keys: &'static [&'static str],
    /// Whether text is worth parsing into documents, whatever its file is called.
    pub is_mentioned: fn(&str) -> bool,
    /// Whether text that may not parse is written as one of its documents.
    pub is_announced: fn(&str) -> bool,
    /// Whether a file that starts so may be one that it parses for itself.
    pub starts_as_its_own: fn(&str) -> bool,
    /// Names what the files around this one make of it, so that it is parsed again when that changes.
    pub setting: fn(&File) -> &'static str,
}

impl Signs {
    pub const NONE: Self = Self {
        extensions: &[],
        own_extensions: &[],
        usual_names: &[],
        first_keys: &[],
        is_mentioned: |_| false,
        is_announced: |_| false,
        starts_as_its_own: |_| false,
        setting: |_| "",
    };
}

/// A file, and what it holds.
pub struct Content<'a> {
    pub file: &'a File,
    pub bytes: &'a [u8],
    pub text: &'a str,
    /// The user named it, or it has an extension that only our formats use.
    pub is_meant_for_us: bool,
}

pub enum Recognised {
    No,
    Yes,
    /// It only holds these other documents.
    List(Vec<Node>),
}

/// Something to list in a Kubernetes cluster.
pub struct ClusterResource {
    pub group: String,
    pub plural: &'static str,
    /// Roles that were written for an earlier release may not list it, and a scan is whole without it.
    pub is_optional: bool,
}

impl ClusterResource {
    /// The API's `Status` that stands in for the listing when the cluster forbids it.
    pub fn forbidden_status(&self) -> String {
        let details = serde_json::json!({"group": self.group, "kind": self.plural});
        serde_json::json!({"apiVersion": "v1", "kind": "Status", "reason": "Forbidden", "details": details}).to_string()
    }
}
