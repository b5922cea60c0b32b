//! Terraform and OpenTofu: root modules, state, `show -json` of a state, and JSON plans. Only the attributes that we
//! compare are kept, since state holds other people's secrets.

mod address;
mod apply;
mod code;
mod contributions;
mod declare;
pub mod files;
mod from_code;
pub mod hcl;
mod instance;
mod layout;
mod overlay;
mod plan;
mod provider;
mod releases;
pub(super) mod roots;
mod sensitive;
mod siblings;
mod sighting;
mod spelling;
mod state;
mod types;
mod written;

use std::sync::Arc;

use super::definition::{Content, Paths, Recognised, Signs};
use super::{Context, Definition, Found, Medium};
use crate::document::Node;
use crate::model::spelling::Syntax;
use crate::model::{NotCompared, some_of};
use contributions::Unlinked;
pub use contributions::{Contributor, contributed_tag};
pub use releases::{Release, action_in_release};
pub(super) use spelling::SYNTAX;
pub use types::{Attributes, LeftOut, OwnerType, Sibling, Type, Unwritten, use_all_tags};

const CODE_NEEDS_ITS_FOLDER: &str = "Terraform's code is read only from a folder on disk, and a saved plan only as JSON; \
    give the folder, or the output of `terraform show -json [PLAN]`";
const HAS_NO_ROOT: &str = "has Terraform code, but no root module with a backend or a state; \
    give the folder of a root module, or add its state, as from `terraform show -json`";
const MAY_BE_APPLIED: &str = "has Terraform code with no backend and no state, which is not compared; \
    give its state if it is deployed, or else --exclude it";

pub(super) struct Terraform;

/// Kept for each file of code that is not in a folder on disk, and for each saved plan.
struct CodeFile;

/// Kept for each state or plan, even one that is empty or broken.
pub(super) struct StateFile;

/// Kept for each folder of code that is applied.
struct RootModule;

/// Kept for each folder of code that could declare something, and is taken for a module or an example.
struct StatelessModule {
    folder: Arc<str>,
    /// Nothing calls it, and its place does not show it to be for others.
    may_be_applied: bool,
}

impl Definition for Terraform {
    fn syntax(&self) -> &'static Syntax {
        &SYNTAX
    }

    fn medium(&self) -> Medium {
        Medium::State
    }

    fn signs(&self) -> &'static Signs {
        &Signs {
            extensions: &["tfstate", "tf", "tofu", "tfvars", "hcl"],
            own_extensions: &["tfstate", "state"],
            usual_names: &["tfstate", "tfplan", "plan"],
            starts_as_its_own: looks_like_state,
            ..Signs::NONE
        }
    }

    fn read_by_name(&self, content: &Content, context: &Context) -> Option<Found> {
        let mut found = Found::default();
        if context.options.previews && plan::is_binary(content) {
            found.problems.errors.push(plan::binary_error(context));
        } else if is_code(content) {
            found.keep(CodeFile);
        } else if content.file.extension() == "backup" {
            found.problems.warnings.push(context.problem(0, "passed over: a backup declares nothing"));
        } else {
            return None;
        }
        Some(found)
    }

    fn read_text(&self, content: &Content, context: &Context) -> Option<Found> {
        // Other tools' JSON also has words such as "managed" and "lineage".
        let has_own_words = || ["terraform", "root_module", "\"aws_"].iter().any(|word| content.text.contains(word));
        if !looks_like_state(content.text) || !(content.is_meant_for_us || has_own_words()) {
            return None;
        }
        let mut found = state::read(content.text, content.file, None, context)?;
        found.keep(StateFile);
        Some(found)
    }

    fn read_document(&self, document: &mut Node, _: &Context, found: &mut Found) -> Recognised {
        if !is_empty_state(document) {
            return Recognised::No;
        }
        found.keep(StateFile);
        Recognised::Yes
    }

    fn sum_up_source(&self, found: &mut Found, context: &Context) {
        let count = found.take::<CodeFile>().len();
        let has_state = found.has::<StateFile>() || found.has::<RootModule>();
        let has_nothing = !has_state && !found.has_ours && found.problems.errors.is_empty();
        let stateless = found.take::<StatelessModule>();
        let unclear = some_of(stateless.iter().filter(|one| one.may_be_applied).map(|one| &one.folder), 4);
        if !has_nothing && !unclear.is_empty() {
            found.problems.warnings.push(context.problem(0, format!("{MAY_BE_APPLIED}: {unclear}")));
        }
        if has_nothing && !stateless.is_empty() {
            found.problems.errors.push(context.problem(0, HAS_NO_ROOT));
        } else if has_nothing && count > 0 {
            found.problems.errors.push(context.problem(0, CODE_NEEDS_ITS_FOLDER));
        } else if count > 0 {
            found.problems.not_compared.push(NotCompared {
                source: context.source.name.clone(),
                what: ".tf files".into(),
                count,
                can_be_rendered: false,
                reason: CODE_NEEDS_ITS_FOLDER.into(),
            });
        }
    }

    fn link(&self, found: &mut Found, _: &Paths) {
        let of_files = found.take::<Vec<Unlinked>>();
        contributions::link(of_files.iter().flat_map(|of_file| of_file.iter()), &mut found.declarations);
        contributions::withhold_echoed_secrets(&mut found.declarations);
    }

    /// What a plan destroys or leaves out is no part of what it asks for.
    fn shows_owners_offline(&self) -> bool {
        false
    }
}

fn looks_like_state(text: &str) -> bool {
    let keys = ["\"terraform_version\"", "\"lineage\"", "\"planned_values\"", "\"root_module\"", "\"managed\""];
    text.trim_start().starts_with('{') && keys.iter().any(|key| text.contains(key))
}

/// Configuration, or a saved plan, which is a zip file.
fn is_code(Content { file, bytes, .. }: &Content) -> bool {
    roots::is_configuration(&file.path) || (file.named && bytes.starts_with(b"PK"))
}

/// A state with no resources, or all that `terraform show -json` prints of one.
fn is_empty_state(document: &Node) -> bool {
    let is_state = document["version"].text() == Some("4") && document.get("resources").is_some();
    let is_header = |key: &str| ["format_version", "terraform_version"].contains(&key);
    let is_shown = document.get("format_version").is_some() && document.entries().iter().all(|(key, _)| is_header(key));
    is_shown || (is_state && document["resources"].items().is_empty())
}
