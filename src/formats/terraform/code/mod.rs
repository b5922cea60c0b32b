//! What a root module's code says of the resources in its state. `tree` finds the blocks, `scope` gives their
//! expressions values, and `pairing` joins each block to its instances in the state.

mod absent;
mod arguments;
mod expansion;
mod lifecycle;
mod moves;
mod pairing;
mod providers;
mod references;
mod scope;
mod suppliers;
mod tree;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::files::Reading;
use super::hcl::Value;
use super::provider::ProviderSettings;
use crate::document::{Node, Str};
use crate::model::{Argument, Location, Provenance, Removal};
use lifecycle::Lifecycle;
pub use pairing::pair;
pub use tree::Code;

/// The value that a file gives a root variable.
#[derive(Clone)]
pub struct Setting {
    pub value: Value,
    pub at: Location,
}

#[derive(Clone, Default)]
pub struct Workspace {
    /// Empty if it is not known.
    pub name: Str,
    /// Only those that files settle. Any other may have been given on the command line.
    pub variables: BTreeMap<Str, Setting>,
}

/// The code that goes with a state.
pub struct Given<'a> {
    pub code: &'a Code,
    pub workspace: &'a Workspace,
    pub reading: &'a Reading,
    /// False for a Terragrunt unit whose source is elsewhere, and whose code is only what it generates.
    pub has_its_resources: bool,
}

/// What the code says of one resource instance.
pub struct InCode {
    /// Its block, or else the call of the innermost module that it lies in.
    pub at: Option<Location>,
    pub written: Option<Written>,
    pub provider: Arc<ProviderSettings>,
    pub lifecycle: Lifecycle,
    pub removal: Option<Removal>,
    /// A file that may speak of it cannot be read.
    pub is_incomplete: bool,
    /// How many other instances in the state come from its block.
    pub shares_block_with: usize,
    /// The state lacks it, and an `import` block names it.
    pub is_imported: bool,
}

/// The arguments of a resource's block, as far as they can be worked out.
pub struct Written {
    /// Each nested block is a list of maps. An unknown item stands for any number of blocks.
    pub arguments: Node,
    pub sources: Vec<Source>,
    /// The tags that are known, where `tags` as a whole is not.
    pub some_tags: Vec<(Str, Node)>,
}

/// Why an argument, one key of it, or a nested block has the value that it has.
#[derive(Clone)]
pub struct Source {
    /// Dotted, and without the keys of blocks.
    pub path: Str,
    pub key: Option<Str>,
    pub is_block: bool,
    pub line: u32,
    pub provenance: Arc<Provenance>,
}

impl Source {
    fn of_block(path: Str, at: &Location) -> Self {
        let argument =
            Argument { file: at.file.clone(), is_constant: false, follows_a_resource: false, supplied_by: Vec::new() };
        Self { path, key: None, is_block: true, line: at.line, provenance: Arc::new(Provenance::Written(argument)) }
    }

    pub fn left_out(path: &str) -> Self {
        static LEFT_OUT: LazyLock<Arc<Provenance>> = LazyLock::new(|| Arc::new(Provenance::LeftOut));
        Self { path: path.into(), key: None, is_block: false, line: 0, provenance: LEFT_OUT.clone() }
    }
}
