//! Offers one file to each format, and decides whether a file that none takes is an error.

use std::sync::LazyLock;

use rayon::prelude::*;

use super::definition::{Content, Recognised, Signs, in_reading_order};
use super::signs::{self, Foreign};
use super::{Context, Found};
use crate::document::{self, Node, SyntaxError};
use crate::files::File;
use crate::model::{NotCompared, Problem};

const ONLY_NAMES_RESOURCES: &str =
    "it names resources, but is not itself a manifest or a template; give what your tool makes of it";

/// A smaller file that has nothing of ours is quickly parsed again, and would take as much memory to remember.
const BYTES_WORTH_KEEPING: usize = 1024;

/// In a folder, files with other extensions are not opened.
pub fn extensions() -> &'static [&'static str] {
    static ALL: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let of_formats = in_reading_order().flat_map(|format| format.signs().extensions);
        ["yaml", "yml", "json", "txt", ""].iter().chain(of_formats).copied().collect()
    });
    &ALL
}

/// What one version of a file holds.
#[derive(Clone)]
pub struct Parsed {
    pub version: String,
    pub found: Box<Found>,
    /// Whether to keep it for the next load.
    pub is_worth_keeping: bool,
}

/// How likely a file is to be meant for us, going by its name alone.
#[derive(Clone, Copy, PartialEq)]
enum Expectation {
    /// The user named it, or it has an extension that only our formats use.
    Ours,
    /// YAML or JSON, which may be any tool's.
    Data,
    /// It could as well be a script, a note or a program.
    Anything,
}

impl Expectation {
    fn of(file: &File) -> Self {
        let extension = file.extension();
        if file.named || any_format(|signs| signs.own_extensions.contains(&extension.as_str())) {
            Self::Ours
        } else if extension.is_empty() || extension == "txt" {
            Self::Anything
        } else {
            Self::Data
        }
    }
}

fn any_format(shows: impl Fn(&Signs) -> bool) -> bool {
    in_reading_order().any(|format| shows(format.signs()))
}

pub fn read_unless_known(file: &File, previous: Option<&Parsed>, context: &Context) -> Result<Parsed, Problem> {
    let unchanged = |version: &String| previous.filter(|parsed| parsed.version == *version).cloned();
    if let Some(parsed) = file.version.as_ref().and_then(unchanged) {
        return Ok(parsed);
    }
    let reading = FileReading { file, context, expectation: Expectation::of(file) };
    if let Some(found) = reading.pass_over_unread()? {
        return Ok(Parsed { version: String::new(), found: found.into(), is_worth_keeping: false });
    }
    let bytes = file.read()?;
    let mut version = file.version.clone().unwrap_or_else(|| blake3::hash(&bytes).to_string());
    // The same bytes can mean something else in another setting.
    for format in in_reading_order() {
        version += (format.signs().setting)(file);
    }
    if let Some(parsed) = unchanged(&version) {
        return Ok(parsed);
    }
    let found = Box::new(reading.read(&bytes));
    let is_worth_keeping = found.has_ours || file.version.is_some() || bytes.len() >= BYTES_WORTH_KEEPING;
    Ok(Parsed { version, found, is_worth_keeping })
}

/// For content that had to be ours, so that it is an error if no format takes it.
pub fn read_as_named(file: &File, bytes: &[u8], context: &Context) -> Found {
    FileReading { file, context, expectation: Expectation::Ours }.read(bytes)
}

struct FileReading<'a> {
    file: &'a File,
    context: &'a Context,
    expectation: Expectation,
}

/// The documents of one file.
#[derive(Default)]
struct Documents {
    found: Found,
    syntax_errors: Vec<SyntaxError>,
    has_recognised: bool,
    /// What the first document that no format took is.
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

    fn add(&mut self, mut document: Node, context: &Context) {
        if !document.items().is_empty() {
            return self.add_each(document.into_items(), context);
        }
        for format in in_reading_order() {
            match format.read_document(&mut document, context, &mut self.found) {
                Recognised::No => continue,
                Recognised::Yes => {}
                Recognised::List(documents) => self.add_each(documents, context),
            }
            self.has_recognised = true;
            return;
        }
        self.foreign.get_or_insert(Foreign::of_document(&document));
    }

    fn add_each(&mut self, documents: Vec<Node>, context: &Context) {
        for document in documents {
            self.add(document, context);
        }
    }
}

impl FileReading<'_> {
    /// A program or a data set in a folder is told by its start, so that its size does not matter.
    fn pass_over_unread(&self) -> Result<Option<Found>, Problem> {
        if self.expectation == Expectation::Ours || self.file.bytes.is_some() {
            return Ok(None);
        }
        let is_too_large = self.file.is_too_large();
        if self.expectation == Expectation::Data && !is_too_large {
            return Ok(None);
        }
        let head = self.file.head()?;
        let head = document::decode(&head);
        if head.contains('\0') {
            return Ok(Some(self.foreign(Foreign::Binary)));
        }
        if is_too_large && !any_format(|signs| (signs.starts_as_its_own)(&head)) && !self.announces_itself(&head) {
            let problem = self.context.problem(0, "is too large to read, and does not start as a declaration does");
            return Ok(Some(self.passed_over(problem)));
        }
        Ok(None)
    }

    fn read(&self, bytes: &[u8]) -> Found {
        let text = document::decode(bytes);
        let is_meant_for_us = self.expectation == Expectation::Ours;
        let content = Content { file: self.file, bytes, text: &text, is_meant_for_us };
        if let Some(found) = in_reading_order().find_map(|format| format.read_by_name(&content, self.context)) {
            return found;
        }
        if let Some(foreign) = Foreign::recognise(&text) {
            return self.foreign(foreign);
        }
        if signs::is_only_comments(&text) {
            return Found::default();
        }
        if let Some(found) = in_reading_order().find_map(|format| format.read_text(&content, self.context)) {
            return found;
        }
        self.judge_unread(self.parse(&text), &text)
    }

    fn parse(&self, text: &str) -> Documents {
        let add = |mut documents: Documents, parsed: Result<Node, SyntaxError>| {
            match parsed {
                Ok(document) => documents.add(document, self.context),
                Err(error) => documents.syntax_errors.push(error),
            }
            documents
        };
        if self.file.generated {
            return add(Documents::default(), serde_json::from_str(text).map_err(SyntaxError::from));
        }
        // A note that quotes a template can be valid YAML.
        let is_json_list = text.trim_start().starts_with('[');
        if self.expectation == Expectation::Anything && !is_json_list && !signs::opens_as_a_declaration(text) {
            return Documents::default();
        }
        let extension = self.file.extension();
        if self.expectation == Expectation::Ours
            || ["yaml", "yml"].contains(&extension.as_str())
            || self.has_usual_name()
            || any_format(|signs| (signs.is_mentioned)(text))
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

    /// Decides whether what could not be read is an error, or someone else's business.
    fn judge_unread(&self, documents: Documents, text: &str) -> Found {
        let Documents { mut found, syntax_errors, has_recognised, foreign } = documents;
        if let Some((first, others)) = syntax_errors.split_first() {
            let first = self.syntax_error(first, signs::rendering_hint(text, first.line));
            if self.expectation == Expectation::Ours || found.has_ours || self.announces_itself(text) {
                found.problems.errors.push(first);
                found.problems.errors.extend(others.iter().map(|error| self.syntax_error(error, "")));
            } else if signs::is_for_templatefile(text) {
                found.unrecognised.push(first);
            } else {
                found.append(self.passed_over(first));
            }
        } else if !has_recognised {
            found.append(self.foreign(foreign.unwrap_or(Foreign::Other)));
            if self.expectation != Expectation::Ours && self.announces_itself(text) {
                found.problems.not_compared.push(NotCompared {
                    source: self.context.source.name.clone(),
                    what: self.context.file.to_string(),
                    count: 1,
                    can_be_rendered: false,
                    reason: ONLY_NAMES_RESOURCES.into(),
                });
            }
        }
        found
    }

    fn syntax_error(&self, error: &SyntaxError, hint: &str) -> Problem {
        self.context.problem(error.line, format!("cannot be parsed: {}{hint}", error.message)).affecting_all()
    }

    fn foreign(&self, foreign: Foreign) -> Found {
        let problem = self.context.problem(0, foreign.message());
        let mut found = Found::default();
        match (self.expectation, foreign) {
            // Nothing shows whose an empty file was, and a redirect leaves one whenever its command fails.
            (Expectation::Ours, _) | (Expectation::Data, Foreign::Empty) => found.problems.errors.push(problem),
            (Expectation::Data, Foreign::LfsPointer | Foreign::Markup | Foreign::ErrorBody)
                if self.has_usual_name() =>
            {
                found.problems.errors.push(problem);
            }
            (_, Foreign::Other | Foreign::ErrorBody) => found.unrecognised.push(problem),
            _ => return self.passed_over(problem),
        }
        found
    }

    /// As `prod.tfstate.json` and `plan.json` do.
    fn has_usual_name(&self) -> bool {
        let stem = self.file.path.file_stem().unwrap_or_default().to_string_lossy();
        stem.split('.').any(|word| any_format(|signs| signs.usual_names.contains(&word)))
    }

    /// For a file that cannot be read, and shows no sign of being ours.
    fn passed_over(&self, problem: Problem) -> Found {
        let mut found = Found::default();
        if self.expectation == Expectation::Data {
            let message = format!("passed over; it {}", problem.message);
            found.problems.warnings.push(Problem { message, ..problem.clone() });
        }
        found.unrecognised.push(problem);
        found
    }

    /// Whether the text is written as a declaration, as opposed to mentioning one.
    fn announces_itself(&self, text: &str) -> bool {
        let has_the_form = self.expectation != Expectation::Anything || signs::opens_as_a_declaration(text);
        has_the_form && any_format(|signs| (signs.is_announced)(text))
    }
}
