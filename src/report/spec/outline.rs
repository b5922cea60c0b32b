//! A type's changes as the lines of a YAML template, with their unchanged ancestors for context.

use std::sync::Arc;

use crate::model::{Str, some_of};
use crate::spec::{Family, Mark, PropertyChange, TypeDiff};

const MOST_ALLOWED_VALUES: usize = 6;

pub struct Line {
    pub mark: Option<Mark>,
    /// Includes the indentation.
    pub text: String,
    /// It is a YAML comment about the line below it.
    pub is_note: bool,
    pub breaking: bool,
}

impl Line {
    fn unchanged(text: String) -> Self {
        Self { mark: None, text, is_note: false, breaking: false }
    }

    fn note(note: &Note) -> Self {
        let suffix = if note.breaking { " (breaking)" } else { "" };
        Self { mark: None, text: format!("# {}{suffix}", note.text), is_note: true, breaking: note.breaking }
    }

    /// The character that a context diff would start it with.
    pub fn sign(&self) -> char {
        match self.mark {
            Some(Mark::Added) => '+',
            Some(Mark::Modified) => '!',
            Some(Mark::Removed) => '-',
            None => ' ',
        }
    }
}

/// Empty for a type that was added or removed whole.
pub fn of(family: Family, diff: &TypeDiff) -> Vec<Line> {
    if diff.change != Mark::Modified {
        return Vec::new();
    }
    let is_crd = family == Family::Crd;
    let mut outline = Outline::default();
    if is_crd && let Some((api_version, kind)) = diff.name.split_once(' ') {
        outline.heading(format!("apiVersion: {api_version}"));
        outline.heading(format!("kind: {kind}"));
    } else {
        outline.indent = 2;
        outline.heading(format!("Type: {}", diff.name));
        if !diff.changes.is_empty() {
            outline.heading(if family.describes_code() { "Arguments:" } else { "Properties:" }.to_owned());
        }
    }
    for change in &diff.changes {
        outline.add(change, &change.steps());
    }
    if !is_crd && !diff.attributes.is_empty() {
        outline.heading("Attributes:".to_owned());
    }
    for change in &diff.attributes {
        // A stack template reads an attribute by one name, dots and all.
        let steps = if is_crd || family.describes_code() { change.steps() } else { vec![change.path.as_str()] };
        outline.add(change, &steps);
    }
    outline.lines
}

#[derive(Default)]
struct Outline<'a> {
    lines: Vec<Line>,
    /// How far properties stand in from the headings.
    indent: usize,
    /// The names of the last property and its ancestors, outermost first.
    open: Vec<&'a str>,
    /// How many of `open` have a line under them already. Only the first line in a list carries its dash.
    with_children: usize,
}

impl<'a> Outline<'a> {
    fn heading(&mut self, text: String) {
        self.open.clear();
        self.with_children = 0;
        self.lines.push(Line::unchanged(text));
    }

    /// Adds the ancestors that are not shown yet, the notes, and the property itself.
    fn add(&mut self, change: &PropertyChange, steps: &[&'a str]) {
        let names: Vec<&str> = steps.iter().map(|step| step.trim_end_matches(['[', ']'])).collect();
        let depth = steps.len() - 1;
        let parents = &steps[..depth];
        let shown = self.open.iter().zip(&names[..depth]).take_while(|(open, name)| open == name).count();
        self.with_children = self.with_children.min(shown);
        for ancestor in shown..depth {
            self.push(&steps[..ancestor], Line::unchanged(format!("{}:", names[ancestor])));
        }
        let notes = notes(change);
        for note in &notes {
            self.push(parents, Line::note(note));
        }
        self.push(parents, property_line(names[depth], change, &notes));
        self.open = names;
    }

    /// Indents the line to stand under `parents`.
    fn push(&mut self, parents: &[&str], line: Line) {
        let width = self.indent + parents.iter().map(|step| 2 + 2 * list_depth(step)).sum::<usize>();
        let mut dashes = String::new();
        if let Some(parent) = parents.last()
            && self.with_children < parents.len()
        {
            dashes = "- ".repeat(list_depth(parent));
        }
        self.with_children = parents.len();
        let spaces = " ".repeat(width - dashes.len());
        self.lines.push(Line { text: format!("{spaces}{dashes}{}", line.text), ..line });
    }
}

/// How many `[]` a step of a path ends in.
fn list_depth(step: &str) -> usize {
    step.bytes().rev().take_while(|byte| b"[]".contains(byte)).count() / 2
}

fn property_line(name: &str, change: &PropertyChange, notes: &[Note]) -> Line {
    let mut text = format!("{name}:");
    if let Some([old, new]) = &change.kind {
        text += &format!(" {old} → {new}");
    } else if let Some(type_name) = &change.leaf {
        text += &format!(" {type_name}");
    }
    // Where there are notes, they say what breaks.
    let breaking = change.narrowed || change.reshaped || (change.breaking && notes.is_empty());
    if breaking {
        text += "  # (breaking)";
    }
    Line { mark: Some(change.change), text, is_note: false, breaking }
}

/// A rule of a property that changed.
struct Note {
    text: String,
    breaking: bool,
}

fn notes(change: &PropertyChange) -> Vec<Note> {
    let mut notes = Vec::new();
    if let Some([old, new]) = change.update {
        let is_stricter = change.effective.is_some_and(|[old, new]| new > old);
        notes.push(Note { text: format!("Update requires: {old} → {new}"), breaking: is_stricter });
    }
    let yes_no = |flag| if flag { "Yes" } else { "No" };
    if let Some([old, new]) = change.required {
        notes.push(Note { text: format!("Required: {} → {}", yes_no(old), yes_no(new)), breaking: new });
    }
    if change.change == Mark::Added && change.breaking {
        notes.push(Note { text: "Required: Yes".to_owned(), breaking: true });
    }
    if let Some(limits) = change.max_blocks {
        let [old, new] = limits.map(|limit| limit.map_or("any".to_owned(), |limit| limit.to_string()));
        notes.push(Note { text: format!("Most blocks: {old} → {new}"), breaking: change.lowered_limit().is_some() });
    }
    if let Some([old, new]) = change.deprecated {
        notes.push(Note { text: format!("Deprecated: {} → {}", yes_no(old), yes_no(new)), breaking: false });
    }
    if change.still_readable {
        let text = if change.breaking { "Now read-only" } else { "Still there to be read" };
        notes.push(Note { text: text.to_owned(), breaking: change.breaking });
    }
    match &change.allowed {
        Some([Some(old), Some(new)]) => notes.push(edited_values(old, new)),
        Some([old, new]) => {
            let text = format!("Allowed values: {} → {}", values_or_any(old), values_or_any(new));
            notes.push(Note { text, breaking: new.is_some() });
        }
        None => {}
    }
    notes
}

fn values_or_any(values: &Option<Arc<[Str]>>) -> String {
    match values {
        Some(values) => some_of(values.iter(), MOST_ALLOWED_VALUES),
        None => "any".to_owned(),
    }
}

/// Both lists are sorted.
fn edited_values(old: &[Str], new: &[Str]) -> Note {
    let added = some_of(new.iter().filter(|value| old.binary_search(value).is_err()), MOST_ALLOWED_VALUES);
    let removed = some_of(old.iter().filter(|value| new.binary_search(value).is_err()), MOST_ALLOWED_VALUES);
    let mut parts = Vec::new();
    if !added.is_empty() {
        parts.push(format!("added {added}"));
    }
    if !removed.is_empty() {
        parts.push(format!("removed {removed}"));
    }
    Note { text: format!("Allowed values: {}", parts.join("; ")), breaking: !removed.is_empty() }
}
