//! The code that a unit's `generate` blocks would write.

use super::config::{Config, Generated};
use crate::formats::terraform::files::is_code_file;
use crate::formats::terraform::hcl::{Block, Value, parse, parse_json};
use crate::model::{Location, Problem};

/// These stand in for a provider's settings that are written, and cannot be worked out.
const UNKNOWN_SETTINGS: [(&str, &str); 2] = [
    ("ignore_tags", "ignore_tags { keys = data.terragrunt.generated.keys }"),
    ("default_tags", "default_tags { tags = data.terragrunt.generated.tags }"),
];

#[derive(Default)]
pub struct GeneratedCode {
    pub blocks: Vec<Block>,
    /// Where a backend is generated whose text cannot be worked out.
    pub unknown_backend: Option<Location>,
}

pub fn blocks(config: &Config, errors: &mut Vec<Problem>) -> GeneratedCode {
    let mut code = GeneratedCode::default();
    for (name, Generated { values, at, written_in }) in &config.generated {
        let path = values.get("path").and_then(Value::text).unwrap_or_default();
        let is_disabled = values.get("disable").and_then(Value::flag) == Some(true);
        if is_disabled || !is_code_file(&path) {
            continue;
        }
        let is_about = |word: &str| name.contains(word) || path.contains(word);
        let contents = match values.get("contents").and_then(Value::text) {
            Some(contents) => contents.to_string(),
            None if is_about("backend") || is_about("state") => {
                code.unknown_backend = Some(at.clone());
                continue;
            }
            None if is_about("provider") => unknown_provider(written_in),
            None => continue,
        };
        // A heredoc starts on the line after its argument's, so this gives each block its line in that file.
        let text = "\n".repeat(at.line as usize) + &contents;
        let parsed = if path.ends_with(".json") { parse_json(&text, &at.file) } else { parse(&text, &at.file) };
        match parsed {
            Ok(body) => code.blocks.extend(body.blocks),
            Err(error) => {
                let message = format!("the {path} that it generates cannot be parsed: {}", error.message);
                errors.push(Problem::at(&at.file, error.line, message));
            }
        }
    }
    code
}

fn unknown_provider(written_in: &str) -> String {
    let written = UNKNOWN_SETTINGS.iter().filter(|(name, _)| written_in.contains(name));
    let settings = Vec::from_iter(written.map(|(_, block)| *block));
    if settings.is_empty() { String::new() } else { format!("provider \"aws\" {{\n{}\n}}\n", settings.join("\n")) }
}
