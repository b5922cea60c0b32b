//! The form above a list, and the filters that are in force, each with a link that takes it away.

use super::link::{Link, open_kinds};
use super::spaced;
use crate::model::{FindingKind, Replacement, ResourceKind, Status};
use crate::report::AlertFilter;

/// Parameters that say which part of a list to show, and narrow nothing.
const NO_FILTERS: [&str; 3] = ["page", "show", "past"];

pub struct Form {
    pub action: &'static str,
    pub search: String,
    /// The controls beside the search box.
    pub main: Vec<Control>,
    /// Those that are folded away until one of them is used.
    pub more: Vec<Control>,
    /// The parameters that have no control, and that the form keeps.
    pub hidden: Vec<(&'static str, String)>,
    pub in_force: Vec<InForce>,
}

pub struct Control {
    pub name: &'static str,
    pub value: String,
    pub example: &'static str,
    /// Values and their labels. Empty for a control that takes free text.
    pub choices: Vec<(String, String)>,
}

pub struct InForce {
    pub label: String,
    pub without: Link,
}

impl Form {
    pub fn new(request: &Link, main: &[&'static str], more: &[&'static str]) -> Self {
        let controls = |names: &[&'static str]| names.iter().map(|name| Control::new(name, request)).collect();
        let mut hidden = Vec::new();
        let mut in_force = Vec::new();
        for (name, value) in request.parameters() {
            if !["q", "page", "past"].contains(&name) && !main.contains(&name) && !more.contains(&name) {
                hidden.push((name, value.to_owned()));
            }
            if !NO_FILTERS.contains(&name) {
                let label = format!("{}: {}", label(name), value_label(name, value));
                in_force.push(InForce { label, without: request.without(name).without("page") });
            }
        }
        Self {
            action: request.page(),
            search: request.get("q").unwrap_or_default().to_owned(),
            main: controls(main),
            more: controls(more),
            hidden,
            in_force,
        }
    }

    pub(super) fn uses_more(&self) -> bool {
        self.more.iter().any(|control| !control.value.is_empty())
    }
}

impl Control {
    fn new(name: &'static str, request: &Link) -> Self {
        let value = request.get(name).unwrap_or_default().to_owned();
        let mut values: Vec<String> = match name {
            "kind" => FindingKind::ALL.iter().map(ToString::to_string).collect(),
            "replacement" => Replacement::ALL.iter().map(ToString::to_string).collect(),
            "status" => Status::ALL.iter().map(ToString::to_string).collect(),
            _ => Vec::new(),
        };
        if name == "kind" && request.page() == "resources" {
            let kinds = ResourceKind::ALL.iter().filter(|kind| !kind.in_clouds().is_empty());
            values = kinds.map(ToString::to_string).collect();
        }
        // A URL can ask for what the list lacks, such as two kinds at once.
        if !values.is_empty() && !value.is_empty() && !values.contains(&value) {
            values.push(value.clone());
        }
        let example = match name {
            "tag" => "key=value",
            "older_than" => "90d",
            "template" => "name:version",
            "type" => "m5.*",
            _ => "",
        };
        let choices = values.into_iter().map(|one| (one.clone(), value_label(name, &one))).collect();
        Self { name, value, example, choices }
    }

    pub(super) fn label(&self) -> String {
        label(self.name)
    }

    pub(super) fn has(&self, choice: &str) -> bool {
        self.value == choice
    }
}

fn label(name: &str) -> String {
    match name {
        "q" => "search".into(),
        "older_than" => "image older than".into(),
        _ => spaced(name),
    }
}

fn value_label(name: &str, value: &str) -> String {
    match name {
        "kind" if value == open_kinds() => "any but unmanaged".into(),
        "kind" | "replacement" => spaced(value),
        "alert" => AlertFilter::parse(value).map_or(value.into(), |alert| alert.to_string()),
        "status" => value.parse().map_or(value, |status: Status| status.phrase()).into(),
        _ => value.into(),
    }
}
