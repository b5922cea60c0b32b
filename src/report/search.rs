//! The text of a search box, held against what the pages show of a resource. Case does not matter.

use std::collections::HashSet;

use regex::{Regex, RegexBuilder};

use super::names::{file_and_line, title};
use super::row::{expected_text, live_text};
use crate::model::{Finding, Instance, Report, Scope, Subject};

const LONGEST_TEXT: usize = 500;

pub struct Search<'a> {
    report: &'a Report,
    pattern: Regex,
    /// It can be a tag, written `key=value`.
    has_equals_sign: bool,
    /// The scopes that it names.
    scopes: HashSet<&'a Scope>,
    /// The ids of the images whose names it finds.
    images: HashSet<&'a str>,
}

impl<'a> Search<'a> {
    pub fn new(text: &str, report: &'a Report) -> Result<Self, String> {
        if text.chars().count() > LONGEST_TEXT {
            return Err(format!("the search is longer than {LONGEST_TEXT} characters"));
        }
        let pattern = RegexBuilder::new(&regex::escape(text)).case_insensitive(true).build();
        let pattern = pattern.map_err(|error| error.to_string())?;
        let mut images = HashSet::new();
        for used in report.scopes.values().flat_map(|scope| scope.images.iter()) {
            if used.image.name.as_ref().is_some_and(|name| pattern.is_match(name)) {
                images.insert(used.image.id.as_str());
            }
        }
        let scopes = report.scopes.keys().filter(|scope| is_name_of(scope, text)).collect();
        Ok(Self { report, pattern, has_equals_sign: text.contains('='), scopes, images })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.pattern.is_match(text)
    }

    pub fn finds(&self, finding: &Finding) -> bool {
        let mut tags = finding.tags.iter().chain(&finding.declared_tags);
        self.finds_subject(&finding.subject)
            || self.is_in(&finding.message)
            || finding.reason.as_ref().is_some_and(|reason| self.is_in(reason))
            || tags.any(|(key, value)| self.finds_tag(key, value))
            || finding.differences.iter().any(|difference| {
                self.is_in(&difference.field)
                    || self.is_in(&expected_text(difference))
                    || self.is_in(&live_text(difference))
            })
    }

    pub fn finds_subject(&self, subject: &Subject) -> bool {
        let resource = &subject.resource;
        let names = [resource.id.as_ref(), resource.name.as_ref(), subject.owner.as_ref().map(|owner| &owner.name)];
        if self.scopes.contains(&resource.scope) || names.into_iter().flatten().any(|name| self.is_in(name)) {
            return true;
        }
        if subject.declared.as_ref().is_some_and(|at| self.is_in(&file_and_line(at)) || self.is_in(&title(subject))) {
            return true;
        }
        self.report.instance(resource).is_some_and(|instance| self.finds_instance(&resource.scope, instance))
    }

    pub fn finds_instance(&self, scope: &Scope, instance: &Instance) -> bool {
        let setup = &instance.setup;
        let template = setup.launched_from.as_ref().map(|(id, _)| id);
        let template_name = template.and_then(|id| self.report.scopes.get(scope)?.roster.template_names.get(id));
        let texts = [
            Some(&instance.id),
            instance.name.as_ref(),
            setup.image.as_ref(),
            setup.instance_type.as_ref(),
            template,
            template_name,
        ];
        self.scopes.contains(scope)
            || texts.into_iter().flatten().any(|text| self.is_in(text))
            || setup.image.as_deref().is_some_and(|image| self.images.contains(image))
            || instance.tags.iter().any(|(key, value)| self.finds_tag(key, value))
    }

    fn finds_tag(&self, key: &str, value: &str) -> bool {
        if self.has_equals_sign { self.is_in(&format!("{key}={value}")) } else { self.is_in(key) || self.is_in(value) }
    }
}

/// Only a whole name counts: a part of an account's id, such as `22`, would find all that the account has.
fn is_name_of(scope: &Scope, text: &str) -> bool {
    [scope.account.as_str(), scope.region.as_str(), &scope.to_string()]
        .iter()
        .any(|name| name.eq_ignore_ascii_case(text))
}
