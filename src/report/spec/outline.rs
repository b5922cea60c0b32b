//! A type's changes as the lines of a YAML template, with their unchanged ancestors for context.

use std::sync::Arc;

use crate::model::{Str, some_of};
use crate::spec::{Family, Mark, PropertyChange, TypeDiff};

pub struct Line {
    pub mark: Option<Mark>,
    /// With its indentation.
    pub text: String,
    pub is_note: bool,
    pub breaking: bool,
}

impl Line {
    /// As a context diff marks it.
    pub fn sign(&self) -> char {
        match self.mark {
            Some(Mark::Added) => '+',
            Some(Mark::Modified) => '!',
            Some(Mark::Removed) => '-',
            None => ' ',
        }
    }
}

#[derive(Default)]
struct Outline<'a> {
    lines: Vec<Line>,
    /// The names of the last line and its ancestors.
    open: Vec<&'a str>,
    /// How many of those have had a line under them, and so their list's dash.
    begun: usize,
}

pub fn of(family: Family, diff: &TypeDiff) -> Vec<Line> {
    let mut outline = Outline::default();
    if diff.change != Mark::Modified {
        return Vec::new();
    }
    let (headings, indent) = match diff.name.split_once(' ').filter(|_| family == Family::Crd) {
        Some((api_version, kind)) => (vec![format!("apiVersion: {api_version}"), format!("kind: {kind}")], 0),
        None => (
            [format!("Type: {}", diff.name)]
                .into_iter()
                .chain((!diff.changes.is_empty()).then(|| "Properties:".to_owned()))
                .collect(),
            2,
        ),
    };
    headings.into_iter().for_each(|heading| outline.plain(heading));
    diff.changes.iter().for_each(|change| outline.add(change, change.steps(), indent));
    if !diff.attributes.is_empty() && family != Family::Crd {
        outline.plain("Attributes:".to_owned());
    }
    for change in &diff.attributes {
        outline.add(change, if family == Family::Crd { change.steps() } else { vec![&change.path] }, indent);
    }
    outline.lines
}

impl<'a> Outline<'a> {
    fn plain(&mut self, text: String) {
        (self.open, self.begun) = (Vec::new(), 0);
        self.lines.push(Line { mark: None, text, is_note: false, breaking: false });
    }

    /// A line under `parents`. The first one in a list carries the dash.
    fn push(&mut self, parents: &[&str], indent: usize, line: Line) {
        let width = indent + parents.iter().map(|step| 2 + 2 * lists(step)).sum::<usize>();
        let dashes = parents
            .last()
            .filter(|_| self.begun < parents.len())
            .map_or(String::new(), |step| "- ".repeat(lists(step)));
        self.begun = parents.len();
        self.lines.push(Line { text: " ".repeat(width - dashes.len()) + &dashes + &line.text, ..line });
    }

    fn add(&mut self, change: &PropertyChange, steps: Vec<&'a str>, indent: usize) {
        let names: Vec<&str> = steps.iter().map(|step| step.trim_end_matches(['[', ']'])).collect();
        let last = steps.len() - 1;
        let shared = self.open.iter().zip(&names[..last]).take_while(|(open, name)| open == name).count();
        self.begun = self.begun.min(shared);
        for depth in shared..last {
            self.push(
                &steps[..depth],
                indent,
                Line { mark: None, text: format!("{}:", names[depth]), is_note: false, breaking: false },
            );
        }
        for (note, breaking) in notes(change) {
            let text = format!("# {note}{}", if breaking { " (breaking)" } else { "" });
            self.push(&steps[..last], indent, Line { mark: None, text, is_note: true, breaking });
        }
        let kind = change.kind.as_ref().map(|[old, new]| format!("{old} → {new}")).or(change.leaf.clone());
        let breaking = change.narrowed || (change.breaking && notes(change).is_empty());
        let text = format!(
            "{}:{}{}",
            names[last],
            kind.map_or(String::new(), |kind| format!(" {kind}")),
            if breaking { "  # (breaking)" } else { "" }
        );
        self.push(&steps[..last], indent, Line { mark: Some(change.change), text, is_note: false, breaking });
        self.open = names;
    }
}

/// How many lists a step of a path ends in.
fn lists(step: &str) -> usize {
    step.bytes().rev().take_while(|byte| b"[]".contains(byte)).count() / 2
}

/// Each with whether it is what breaks.
fn notes(change: &PropertyChange) -> Vec<(String, bool)> {
    let yes_no = |required| if required { "Yes" } else { "No" };
    let stricter = change.effective.is_some_and(|[old, new]| new > old);
    let update = change.update.map(|[old, new]| (format!("Update requires: {old} → {new}"), stricter));
    let required = change.required.map(|[old, new]| (format!("Required: {} → {}", yes_no(old), yes_no(new)), new));
    let newly_required = (change.change == Mark::Added && change.breaking).then(|| ("Required: Yes".to_owned(), true));
    [update, required, newly_required, change.allowed.as_ref().map(allowed)].into_iter().flatten().collect()
}

fn allowed(pair: &[Option<Arc<[Str]>>; 2]) -> (String, bool) {
    let listed =
        |values: &Option<Arc<[Str]>>| values.as_ref().map_or("any".to_owned(), |values| some_of(values.iter(), 6));
    let [Some(old), Some(new)] = pair else {
        return (format!("Allowed values: {} → {}", listed(&pair[0]), listed(&pair[1])), pair[1].is_some());
    };
    let only =
        |these: &[Str], those: &[Str]| some_of(these.iter().filter(|value| those.binary_search(value).is_err()), 6);
    let (added, removed) = (only(new, old), only(old, new));
    let parts = [("added", &added), ("removed", &removed)].into_iter().filter(|(_, values)| !values.is_empty());
    (
        format!(
            "Allowed values: {}",
            Vec::from_iter(parts.map(|(what, values)| format!("{what} {values}"))).join("; ")
        ),
        !removed.is_empty(),
    )
}
