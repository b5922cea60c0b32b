//! Crossplane managed resources: provider-aws's and upjet's.

mod apply;
mod declare;
mod helm;
mod kustomize;
mod link;
mod manifest;
mod object;
mod references;
pub mod referents;
mod spelling;
mod types;

use std::path::Path;

use super::definition::{Content, Paths, Recognised, Signs};
use super::{ClusterResource, Context, Definition, Found, Medium};
use crate::document::Node;
use crate::model::NotCompared;
use crate::model::spelling::Syntax;
use object::Object;
pub use types::{Naming, Reference, Type, unnamed};

/// Both providers' manifests stand in the same files and folders, and this definition reads them all.
pub(super) struct ProviderAws;

/// Its manifests are read along with [`ProviderAws`]'s.
pub(super) struct Upjet;

impl Definition for ProviderAws {
    fn syntax(&self) -> &'static Syntax {
        &spelling::PROVIDER_AWS
    }

    fn medium(&self) -> Medium {
        Medium::Manifest
    }

    fn signs(&self) -> &'static Signs {
        &Signs {
            first_keys: &["apiVersion", "kind", "metadata", "spec", "items"],
            is_mentioned: manifest::is_mentioned,
            is_announced: manifest::is_announced,
            setting: |file| if helm::is_in_a_chart(file) { " in a chart" } else { "" },
            ..Signs::NONE
        }
    }

    fn read_by_name(&self, content: &Content, context: &Context) -> Option<Found> {
        helm::read(content, context).or_else(|| kustomize::read(content, context))
    }

    fn read_text(&self, content: &Content, context: &Context) -> Option<Found> {
        forbidden_listing(content, context)
    }

    fn read_document(&self, document: &mut Node, context: &Context, found: &mut Found) -> Recognised {
        if document["kind"].text().is_some_and(|kind| kind.ends_with("List")) && document.get("items").is_some() {
            return Recognised::List(document.take("items").into_items());
        }
        if !manifest::is_kubernetes_object(document) {
            return Recognised::No;
        }
        manifest::collect(std::mem::take(document), context, found);
        Recognised::Yes
    }

    fn link(&self, found: &mut Found, paths: &Paths) {
        let mut objects = found.take::<Object>();
        kustomize::set_aside(&mut objects, found, paths);
        helm::name_charts(found);
        // A cluster's copies say which instances the charts and overlays make.
        if objects.iter().any(|object| object.from_cluster) {
            found.has_unrendered_instances = false;
        }
        let declarations = link::declarations(&objects, &mut found.problems);
        found.declarations.extend(declarations);
    }

    fn cluster_resources(&self) -> Vec<ClusterResource> {
        types::cluster_resources()
    }
}

impl Definition for Upjet {
    fn syntax(&self) -> &'static Syntax {
        &spelling::UPJET
    }

    fn medium(&self) -> Medium {
        Medium::Manifest
    }

    fn signs(&self) -> &'static Signs {
        &Signs::NONE
    }
}

/// An optional listing that the cluster forbade is named as not compared. If it declared something before, it is an
/// error, so that no finding closes for lack of it.
fn forbidden_listing(content: &Content, context: &Context) -> Option<Found> {
    if !content.file.generated {
        return None;
    }
    let is_forbidden = |resource: &ClusterResource| resource.is_optional && resource.forbidden_status() == content.text;
    let ClusterResource { group, plural, .. } = types::cluster_resources().into_iter().find(is_forbidden)?;
    let what = format!("{plural}.{group}");
    let reason = format!("listing {what} is forbidden; grant it as config/rbac.yaml does");
    let mut found = Found::default();
    found.unrecognised.push(context.problem(0, &reason));
    found.problems.not_compared.push(NotCompared { reason, ..context.not_compared(&what) });
    Some(found)
}

/// Names a folder that `command` renders. `command` is given the folder as an argument that is safe to paste.
fn unrendered_folder(context: &Context, folder: &Path, command: impl Fn(&str) -> String) -> NotCompared {
    let mut name = folder.to_string_lossy().into_owned();
    if name.is_empty() {
        name.push('.');
    } else if name.starts_with('-') {
        name.insert_str(0, "./");
    }
    let reason = command(&shlex::try_quote(&name).unwrap_or("FOLDER".into()));
    context.not_rendered(name, reason)
}
