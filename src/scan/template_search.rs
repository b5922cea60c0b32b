//! Finds one launch template in every scope, and reads all of its versions.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Scanner;
use crate::compare::{find_template, find_version, template_histories};
use crate::kinds::template;
use crate::model::{
    DEFAULT_ALIAS, Estate, Fields, LATEST_ALIAS, Need, Problems, ResourceKind, Scope, TemplateHistory, nearest,
};

pub struct TemplateSearch<'a> {
    id_or_name: &'a str,
    estates: Vec<Estate>,
    pub problems: Problems,
}

pub struct FoundTemplate<'a> {
    estate: &'a Estate,
    pub id: &'a str,
}

impl Scanner {
    pub async fn search_template<'a>(&self, id_or_name: &'a str) -> Result<TemplateSearch<'a>> {
        let needs = |estate: &Estate| match find_template(estate, id_or_name) {
            Some((id, _)) => BTreeSet::from([Need::History(id.clone())]),
            None => BTreeSet::new(),
        };
        let (estates, problems) = self.estates(needs).await?;
        Ok(TemplateSearch { id_or_name, estates, problems })
    }
}

impl TemplateSearch<'_> {
    /// Several scopes can each have a template of the same name.
    pub fn found(&self) -> Vec<FoundTemplate<'_>> {
        let mut found = Vec::new();
        for estate in &self.estates {
            if let Some((id, _)) = find_template(estate, self.id_or_name) {
                found.push(FoundTemplate { estate, id });
            }
        }
        found
    }

    pub fn scopes(&self) -> impl Iterator<Item = &Scope> {
        self.estates.iter().map(|estate| &estate.scope)
    }

    /// The template that the user most likely meant.
    pub fn nearest_name(&self) -> Option<&str> {
        let templates = self.estates.iter().flat_map(|estate| estate.all(ResourceKind::Template).values());
        nearest(self.id_or_name, templates.filter_map(|fields| fields.text(template::NAME)))
    }
}

impl FoundTemplate<'_> {
    pub fn history(&self) -> Option<TemplateHistory> {
        template_histories(self.estate).into_iter().find(|history| history.id == self.id)
    }

    /// The number and data of a version, given as a number, `latest` or `default`, in any case and with or without `$`.
    pub fn version(&self, given: &str) -> Option<(u64, &Fields)> {
        let with_dollar = format!("${}", given.trim_start_matches('$'));
        let alias = [LATEST_ALIAS, DEFAULT_ALIAS].into_iter().find(|alias| alias.eq_ignore_ascii_case(&with_dollar));
        find_version(self.estate, self.id, alias.unwrap_or(given))
    }
}
