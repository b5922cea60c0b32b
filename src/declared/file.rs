//! Tells one file's format by its content, and hands it to that format's adapter.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Context, SourceInfo, crossplane, stacks, terraform};
use crate::document::{self, Node, SyntaxError};
use crate::files::File;
use crate::model::{Declaration, Problem, Problems, Str};

/// In a folder, other files are not opened.
pub const EXTENSIONS: &[&str] = &["yaml", "yml", "json", "tfstate", "template", "cfn", "txt", "tf", ""];
/// A file that has one of these is meant for us, so it must parse.
const MARKERS: &[&str] = &[
    "aws.crossplane.io",
    "aws.upbound.io",
    "aws.m.upbound.io",
    "AWS::",
    "ALIYUN::",
    "ROSTemplateFormatVersion",
    "AWSTemplateFormatVersion",
    "aws:cloudformation:stack\"",
];
const NOT_STATE: &str = "fleetdrift reads Terraform's state or plan, not its configuration; give terraform.tfstate, or the output of `terraform show -json [PLAN]`";

/// What files hold, before references between them are followed.
#[derive(Clone, Default)]
pub(super) struct Found {
    pub declarations: Vec<Arc<Declaration>>,
    pub objects: Vec<Arc<crossplane::Object>>,
    pub templates: Vec<stacks::Template>,
    pub assemblies: Vec<stacks::Assembly>,
    pub undeployed: Vec<Arc<Declaration>>,
    pub problems: Problems,
    /// Source and file.
    pub unparsed: Vec<(Str, Arc<str>)>,
    /// There is a resource of a kind that we compare.
    pub has_ours: bool,
    has_terraform_code: bool,
}

impl Found {
    pub fn append(&mut self, mut other: Self) {
        self.declarations.append(&mut other.declarations);
        self.objects.append(&mut other.objects);
        self.templates.append(&mut other.templates);
        self.assemblies.append(&mut other.assemblies);
        self.undeployed.append(&mut other.undeployed);
        self.problems.append(other.problems);
        self.unparsed.append(&mut other.unparsed);
        self.has_ours |= other.has_ours;
        self.has_terraform_code |= other.has_terraform_code;
    }

    /// For all that a source holds.
    pub fn say_if_empty(&mut self, source: &SourceInfo, path: &Arc<str>) {
        let problem = |message| Problem { source: Some(source.name.clone()), ..Problem::at(path, 0, message) };
        if self.has_ours || !self.problems.errors.is_empty() {
        } else if self.has_terraform_code {
            self.problems.errors.push(problem(NOT_STATE));
        } else {
            self.problems
                .warnings
                .push(problem("declares no instance, launch template, fleet or group that fleetdrift reads"));
        }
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
        let bytes = file.read()?;
        let version = file.version.clone().unwrap_or_else(|| blake3::hash(&bytes).to_string());
        Ok(is_known(&version).unwrap_or_else(|| (version, self.read(&bytes, file))))
    }

    /// A file of some other kind is passed over, unless the user named it.
    fn read(&self, bytes: &[u8], file: &File) -> Found {
        let (text, extension, mut found) = (document::decode(bytes), file.extension(), Found::default());
        let marked = || MARKERS.iter().any(|marker| text.contains(marker));
        let mut meant_for_us = true;
        if text.trim().is_empty() && (file.named || extension == "tfstate") {
            found.problems.errors.push(
                self.problem(
                    0,
                    "is empty, as after a command that failed; if it declares nothing, leave a comment in it",
                ),
            );
        } else if extension == "tf" || self.file.ends_with(".tf.json") || (file.named && bytes.starts_with(b"PK")) {
            found.has_terraform_code = true;
        } else if extension == "backup" {
            found.problems.warnings.push(self.problem(0, "passed over: a backup declares nothing"));
        } else if let Some(declarations) =
            terraform::recognise(&text).then(|| terraform::read(&text, self, &mut found.problems)).flatten()
        {
            (found.has_ours, found.declarations) = (!declarations.is_empty(), declarations);
        } else if file.generated {
            self.take(serde_json::from_str(&text).map_err(SyntaxError::from), &text, &mut found);
        } else if file.named || marked() || ["yaml", "yml", "tfstate"].contains(&&*extension) {
            meant_for_us = file.named || marked() || !["{{", "{%", "apiVersion"].iter().any(|sign| text.contains(sign));
            let read = |mut found, document| {
                self.take(document, &text, &mut found);
                found
            };
            let append = |mut a: Found, b| {
                a.append(b);
                a
            };
            found = document::parse(&text).fold(Found::default, read).reduce(Found::default, append);
        } else if let ("json", Err(error)) = (&*extension, serde_json::from_str::<serde::de::IgnoredAny>(&text)) {
            meant_for_us = false;
            self.take(Err(error.into()), "", &mut found);
        }
        if text.trim().is_empty() || !found.problems.errors.is_empty() {
            found.unparsed.push((self.source.name.clone(), self.file.clone()));
        }
        if !meant_for_us {
            let passed_over =
                |error: Problem| Problem { message: format!("passed over; it {}", error.message), ..error };
            found.problems.warnings.extend(found.problems.errors.drain(..).take(1).map(passed_over));
        }
        found
    }

    fn take(&self, document: Result<Node, SyntaxError>, text: &str, found: &mut Found) {
        match document {
            Ok(node) => self.document(node, found),
            Err(SyntaxError { line, message }) => {
                // Looked for only once, so that many errors do not each cost a pass over the file.
                let templated = found.problems.errors.is_empty()
                    && text.lines().nth(line.saturating_sub(1) as usize).is_some_and(|line| line.contains("{{"));
                let cure = if templated {
                    "; if this is a template, render it first: helm template … | fleetdrift check -"
                } else {
                    ""
                };
                found.problems.errors.push(self.problem(line, format!("cannot be parsed: {message}{cure}")));
            }
        }
    }

    fn document(&self, mut node: Node, found: &mut Found) {
        if node["kind"].text().is_some_and(|kind| kind.ends_with("List")) {
            node = node.take("items");
        }
        if !node.items().is_empty() {
            node.into_items().into_iter().for_each(|item| self.document(item, found));
        } else if let Some(template) = stacks::Template::recognise(&mut node, self) {
            let declarations = stacks::offline(&template, &mut found.problems);
            // One whose resources could not be listed may still have some of ours.
            if !declarations.is_empty() || !found.problems.warnings.is_empty() || template.may_own() {
                found.has_ours = true;
                found.templates.push(template);
            }
            found.undeployed.extend(declarations.into_iter().map(Arc::new));
        } else if node["kind"].text() == Some("Kustomization")
            && ["patches", "patchesStrategicMerge"].iter().any(|key| node.get(key).is_some())
        {
            let cure = "its patches are not applied; render it first: kubectl kustomize DIR | fleetdrift check -";
            found.problems.warnings.push(self.problem(node.line, cure));
        } else {
            found.assemblies.extend(stacks::assemblies(&node, &self.file));
            crossplane::collect(node, self, found);
        }
    }
}
