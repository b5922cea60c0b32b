//! Tells one file's format by its content, and hands it to that format's adapter.

use std::sync::Arc;

use rayon::prelude::*;

use super::signs::{self, Foreign};
use super::{Context, Found, crossplane, helm, kustomize, stacks, terraform};
use crate::document::{self, Node, SyntaxError};
use crate::files::File;
use crate::model::{NotCompared, Problem};

/// In a folder, other files are not opened.
pub const EXTENSIONS: &[&str] = &["yaml", "yml", "json", "tfstate", "template", "cfn", "txt", "tf", ""];

/// How likely a file is to be meant for us, going by its name alone.
#[derive(Clone, Copy, PartialEq)]
enum Expectation {
    /// The user named it, or it is named as a state is.
    Ours,
    /// YAML or JSON, which may be any tool's.
    Data,
    /// It could as well be a script, a note or a program.
    Anything,
}

impl Expectation {
    fn of(file: &File) -> Self {
        match file.extension().as_str() {
            _ if file.named => Self::Ours,
            "tfstate" | "state" => Self::Ours,
            "" | "txt" => Self::Anything,
            _ => Self::Data,
        }
    }
}

/// The documents of one file.
#[derive(Default)]
struct Documents {
    found: Found,
    syntax_errors: Vec<SyntaxError>,
    has_recognised: bool,
    /// What the first one that was not recognised is.
    foreign: Option<Foreign>,
}

impl Documents {
    fn joined(mut self, mut other: Self) -> Self {
        self.found.append(other.found);
        self.syntax_errors.append(&mut other.syntax_errors);
        self.has_recognised |= other.has_recognised;
        self.foreign = self.foreign.or(other.foreign);
        self
    }
}

impl Context {
    /// The file's version, and what it holds.
    pub(super) fn read_unless_known(
        &self,
        file: &File,
        known: Option<&(String, Found)>,
    ) -> Result<(String, Found), Problem> {
        let is_known = |version: &String| known.filter(|(other, _)| other == version).cloned();
        if let Some(known) = file.version.as_ref().and_then(is_known) {
            return Ok(known);
        }
        if let Some(found) = self.pass_over_unread(file)? {
            return Ok((String::new(), found));
        }
        let bytes = file.read()?;
        let mut version = file.version.clone().unwrap_or_else(|| blake3::hash(&bytes).to_string());
        if helm::is_in_a_chart(file) {
            version += " in a chart";
        }
        Ok(is_known(&version).unwrap_or_else(|| (version, self.read(&bytes, file))))
    }

    /// A program or a data set in a folder is told by its start, so that its size does not matter.
    fn pass_over_unread(&self, file: &File) -> Result<Option<Found>, Problem> {
        let expectation = Expectation::of(file);
        if expectation == Expectation::Ours || file.bytes.is_some() {
            return Ok(None);
        }
        let is_too_large = file.is_too_large();
        if expectation == Expectation::Data && !is_too_large {
            return Ok(None);
        }
        let head = file.head()?;
        let head = document::decode(&head);
        if head.contains('\0') {
            return Ok(Some(self.foreign(Foreign::Binary, expectation)));
        }
        if is_too_large && !terraform::recognise(&head) && !announces_itself(&head, expectation) {
            let problem = self.problem(0, "is too large to read, and does not start as a declaration does");
            return Ok(Some(passed_over(problem, expectation)));
        }
        Ok(None)
    }

    fn read(&self, bytes: &[u8], file: &File) -> Found {
        let text = document::decode(bytes);
        let expectation = Expectation::of(file);
        if is_terraform_code(file, bytes) {
            return Found { terraform_code_files: 1, ..Found::default() };
        }
        if file.extension() == "backup" {
            let mut found = Found::default();
            found.problems.warnings.push(self.problem(0, "passed over: a backup declares nothing"));
            return found;
        }
        if let Some(found) = helm::recognise(&text, file, self) {
            return found;
        }
        if let Some(found) = kustomize::recognise(&text, file, self) {
            return found;
        }
        if let Some(foreign) = Foreign::recognise(&text) {
            return self.foreign(foreign, expectation);
        }
        if signs::is_only_comments(&text) {
            return Found::default();
        }
        if let Some(found) = self.terraform(&text, expectation) {
            return found;
        }
        self.settle(self.parse(&text, file), &text, expectation)
    }

    fn terraform(&self, text: &str, expectation: Expectation) -> Option<Found> {
        // Other tools' JSON also has words such as "managed" and "lineage".
        let has_its_own_words = || ["terraform", "root_module", "\"aws_"].iter().any(|word| text.contains(word));
        if !terraform::recognise(text) || (expectation != Expectation::Ours && !has_its_own_words()) {
            return None;
        }
        let mut found = Found { has_terraform_state: true, ..Found::default() };
        let contents = terraform::read(text, self, &mut found.problems)?;
        found.declarations = contents.declarations;
        found.additions = contents.additions;
        found.has_ours = !found.declarations.is_empty();
        Some(found)
    }

    fn parse(&self, text: &str, file: &File) -> Documents {
        let add = |mut documents: Documents, document: Result<Node, SyntaxError>| {
            match document {
                Ok(node) => self.document(node, &mut documents),
                Err(error) => documents.syntax_errors.push(error),
            }
            documents
        };
        if file.generated {
            return add(Documents::default(), serde_json::from_str(text).map_err(SyntaxError::from));
        }
        let extension = file.extension();
        if Expectation::of(file) == Expectation::Ours
            || ["yaml", "yml"].contains(&extension.as_str())
            || crossplane::is_mentioned(text)
            || stacks::is_mentioned(text)
        {
            return document::parse(text).fold(Documents::default, add).reduce(Documents::default, Documents::joined);
        }
        let mut documents = Documents::default();
        if extension == "json"
            && let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text)
        {
            documents.syntax_errors.push(error.into());
        }
        documents
    }

    fn document(&self, mut node: Node, documents: &mut Documents) {
        let found = &mut documents.found;
        if node["kind"].text().is_some_and(|kind| kind.ends_with("List")) && node.get("items").is_some() {
            documents.has_recognised = true;
            node.take("items").into_items().into_iter().for_each(|item| self.document(item, documents));
            return;
        }
        if !node.items().is_empty() {
            node.into_items().into_iter().for_each(|item| self.document(item, documents));
            return;
        }
        if let Some(template) = stacks::Template::recognise(&mut node, self) {
            let declarations = stacks::offline(&template, &mut found.problems);
            // One whose resources could not be listed may still have some of ours.
            if !declarations.is_empty() || !found.problems.warnings.is_empty() || template.may_own() {
                found.has_ours = true;
                found.templates.push(template);
            }
            found.undeployed.extend(declarations.into_iter().map(Arc::new));
        } else if let Some(assemblies) = stacks::Assembly::recognise(&node, &self.file) {
            found.assemblies.extend(assemblies);
        } else if is_empty_state(&node) {
            found.has_terraform_state = true;
        } else if crossplane::recognise(&node) {
            crossplane::collect(node, self, found);
        } else {
            documents.foreign.get_or_insert(Foreign::of_document(&node));
            return;
        }
        documents.has_recognised = true;
    }

    /// Decides whether what could not be read is an error, or someone else's business.
    fn settle(&self, documents: Documents, text: &str, expectation: Expectation) -> Found {
        let Documents { mut found, syntax_errors, has_recognised, foreign } = documents;
        if let Some(first) = syntax_errors.first() {
            let first = self.syntax_error(first, text);
            if expectation == Expectation::Ours || found.has_ours || announces_itself(text, expectation) {
                found.problems.errors.push(first);
                found.problems.errors.extend(syntax_errors[1..].iter().map(|error| self.syntax_error(error, "")));
            } else {
                found.append(passed_over(first, expectation));
            }
        } else if !has_recognised {
            found.append(self.foreign(foreign.unwrap_or(Foreign::Other), expectation));
            if expectation != Expectation::Ours && announces_itself(text, expectation) {
                found.problems.not_compared.push(NotCompared {
                    source: self.source.name.clone(),
                    what: self.file.to_string(),
                    count: 1,
                    can_be_rendered: false,
                    reason: "it names resources, but is not itself a manifest or a template; \
                        give what your tool makes of it"
                        .into(),
                });
            }
        }
        found
    }

    fn syntax_error(&self, SyntaxError { line, message }: &SyntaxError, text: &str) -> Problem {
        let is_templated = text.lines().nth(line.saturating_sub(1) as usize).is_some_and(|line| line.contains("{{"));
        let cure = if is_templated {
            "; if this is a template, render it first: helm template … | fleetdrift check -"
        } else {
            ""
        };
        self.problem(*line, format!("cannot be parsed: {message}{cure}"))
    }

    fn foreign(&self, foreign: Foreign, expectation: Expectation) -> Found {
        let problem = self.problem(0, foreign.cause_and_cure());
        let mut found = Found::default();
        match (expectation, foreign) {
            // Nothing shows whose an empty file was, and a redirect leaves one whenever its command fails.
            (Expectation::Ours, _) | (Expectation::Data, Foreign::Empty) => found.problems.errors.push(problem),
            (_, Foreign::Other | Foreign::ErrorBody) => found.unrecognised.push(problem),
            _ => return passed_over(problem, expectation),
        }
        found
    }
}

/// For a file that cannot be read, and shows no sign of being ours.
fn passed_over(problem: Problem, expectation: Expectation) -> Found {
    let mut found = Found::default();
    if expectation == Expectation::Data {
        let message = format!("passed over; it {}", problem.message);
        found.problems.warnings.push(Problem { message, ..problem.clone() });
    }
    found.unrecognised.push(problem);
    found
}

/// Whether the text is written as a declaration, as opposed to mentioning one.
fn announces_itself(text: &str, expectation: Expectation) -> bool {
    let has_the_form = expectation != Expectation::Anything || signs::opens_as_a_declaration(text);
    has_the_form && (crossplane::is_announced(text) || stacks::is_announced(text))
}

/// Configuration, or a saved plan, which is a zip file.
fn is_terraform_code(file: &File, bytes: &[u8]) -> bool {
    file.extension() == "tf" || file.name.ends_with(".tf.json") || (file.named && bytes.starts_with(b"PK"))
}

/// A state with no resources, or all that `terraform show -json` prints of one.
fn is_empty_state(document: &Node) -> bool {
    let is_state = document["version"].text() == Some("4") && document.get("resources").is_some();
    let is_header = |key: &str| ["format_version", "terraform_version"].contains(&key);
    let is_shown = document.get("format_version").is_some() && document.entries().iter().all(|(key, _)| is_header(key));
    is_shown || (is_state && document["resources"].items().is_empty())
}
