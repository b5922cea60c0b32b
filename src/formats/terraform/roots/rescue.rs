//! Finds the backend in a file that has a syntax error somewhere else, so that the state can still be compared.

use std::path::Path;

use super::root::Root;
use crate::document;
use crate::formats::terraform::hcl::{Block, parse};

impl Root {
    /// The `terraform` blocks of its files that cannot be parsed.
    pub fn rescued_blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        for name in self.module.errors.iter().filter_map(|error| error.file.as_ref()) {
            let path = self.module.folder.join(Path::new(&**name).file_name().unwrap_or_default());
            if self.reading.body(&path).is_ok() {
                continue;
            }
            let Ok(bytes) = self.reading.file(&path) else { continue };
            if let Ok(body) = parse(&only_terraform_blocks(&document::decode(&bytes)), name) {
                blocks.extend(body.blocks);
            }
        }
        blocks
    }
}

/// Blanks the other lines. As `terraform fmt` lays a block out, it ends at the first `}` that starts a line.
fn only_terraform_blocks(text: &str) -> String {
    let mut kept = String::new();
    let mut is_inside = false;
    for line in text.lines() {
        is_inside |= line.strip_prefix("terraform").is_some_and(|rest| rest.trim_start().starts_with('{'));
        if is_inside {
            kept += line;
        }
        kept.push('\n');
        is_inside &= !line.starts_with('}');
    }
    kept
}
