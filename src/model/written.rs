//! How each format writes a field. A format's folder has the row builder for it, such as `.tf()`.

use super::spelling::each_name;
use super::{ABSENT, Action, Field, Format, SAME, Spelling};

/// Where a field stands. One field can be spelt differently in each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    /// On the resource itself.
    Resource,
    /// In launch template data, or in an override of it.
    TemplateData,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writer {
    Format(Format),
    /// The cloud's API, in its answers.
    Api,
}

/// One spelling that a row lists, and what the format's tool does when the field changes.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    pub by: Writer,
    pub position: Position,
    /// Alternatives are separated by `|`.
    pub path: &'static str,
    /// `None` where a specification or the kind of resource decides.
    pub on_apply: Option<Action>,
}

impl Spelling {
    /// One for each of the alternatives in `paths`.
    pub fn each_of(paths: &str, on_apply: Option<Action>) -> Vec<Self> {
        paths.split('|').filter(|path| *path != ABSENT).map(|path| Self { path: path.to_owned(), on_apply }).collect()
    }
}

impl Field {
    /// Lists a spelling on the resource itself.
    pub const fn spelt(self, format: Format, path: &'static str, on_apply: Option<Action>) -> Self {
        self.with(Written { by: Writer::Format(format), position: Position::Resource, path, on_apply })
    }

    /// Lists a spelling in launch template data that is not the format's regular one.
    pub const fn data(self, format: Format, path: &'static str) -> Self {
        self.with(Written { by: Writer::Format(format), position: Position::TemplateData, path, on_apply: None })
    }

    /// Lists where the API returns it in launch template data, if not under the field's name.
    pub const fn returned_in_data(self, path: &'static str) -> Self {
        self.with(Written { by: Writer::Api, position: Position::TemplateData, path, on_apply: None })
    }

    const fn with(mut self, written: Written) -> Self {
        let mut free = 0;
        while self.written[free].is_some() {
            free += 1;
        }
        self.written[free] = Some(written);
        self
    }

    /// How `format` writes this field: as the row lists, or else in the format's regular spelling.
    pub fn spellings(&self, format: Format, position: Position) -> Vec<Spelling> {
        let is_listed = self.listed(Writer::Format(spelling_source(format)), position).next().is_some();
        if is_listed || self.fact {
            return self.listed_spellings(format, position);
        }
        Spelling::each_of(&self.spell(SAME, format, position), None)
    }

    /// Only the spellings that the row lists for `format`.
    pub fn listed_spellings(&self, format: Format, position: Position) -> Vec<Spelling> {
        let source = spelling_source(format);
        let mut all = Vec::new();
        for written in self.listed(Writer::Format(source), position) {
            all.extend(Spelling::each_of(&self.spell(written.path, format, position), written.on_apply));
        }
        if source != format {
            // A row can add an exception to the spellings that are derived.
            for written in self.listed(Writer::Format(format), position) {
                all.extend(Spelling::each_of(written.path, written.on_apply));
            }
        }
        all
    }

    /// Where the API's answers have this field in launch template data.
    pub fn spellings_in_returned_data(&self) -> Vec<Spelling> {
        let listed = self.listed(Writer::Api, Position::TemplateData).next();
        Spelling::each_of(listed.map_or(self.name, |written| written.path), None)
    }

    fn listed(&self, by: Writer, position: Position) -> impl Iterator<Item = &Written> {
        self.written.iter().flatten().filter(move |written| written.by == by && written.position == position)
    }

    fn spell(&self, listed_path: &str, format: Format, position: Position) -> String {
        let syntax = format.definition().syntax();
        let path = match listed_path {
            SAME => each_name(self.name, |name| (syntax.regular_name)(name, position)),
            path => path.to_owned(),
        };
        match syntax.derived {
            Some(derived) => each_name(&path, derived.respell),
            None => path,
        }
    }
}

/// The format whose spellings the rows list on behalf of `format`.
fn spelling_source(format: Format) -> Format {
    format.definition().syntax().derived.map_or(format, |derived| derived.from)
}
