//! Helm's templates. They are not rendered, since nothing in a repository is run, so they are named as not compared.

use std::collections::BTreeSet;
use std::path::Path;

use super::types::resource_kind_of;
use super::{manifest, unrendered_folder};
use crate::files::File;
use crate::formats::definition::Content;
use crate::formats::signs::{self, Foreign};
use crate::formats::{Context, Found};
use crate::model::{NotCompared, ResourceKind};

/// The chart of one template that has one of our kinds.
struct Chart(NotCompared);

/// Each folder whose `templates` the file is in, innermost first.
fn folders_above_templates(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().skip(1).filter(|folder| folder.ends_with("templates")).filter_map(Path::parent)
}

fn is_chart(folder: &Path) -> bool {
    folder.join("Chart.yaml").is_file()
}

pub fn is_in_a_chart(file: &File) -> bool {
    file.bytes.is_none() && folders_above_templates(&file.path).any(is_chart)
}

/// `None` also for a plain manifest in a chart, which Helm leaves as it is.
pub fn read(&Content { file, text, .. }: &Content, context: &Context) -> Option<Found> {
    let mut found = Found::default();
    if text.trim().is_empty() && !file.named && (is_in_a_chart(file) || file.path.parent().is_some_and(is_chart)) {
        // A chart's values are often empty.
        found.unrecognised.push(context.problem(0, Foreign::Empty.message()));
        return Some(found);
    }
    let innermost = folders_above_templates(&file.path).next()?;
    let uses_helm = || text.contains(".Values.") || text.contains(".Release.");
    if !text.contains("{{") || !(is_in_a_chart(file) || uses_helm()) {
        return None;
    }
    if manifest::is_mentioned(text) {
        found.has_ours = true;
        found.has_unrendered_instances =
            signs::values_of(text, "kind").any(|kind| resource_kind_of(kind) == Some(ResourceKind::Instance));
        found.keep(Chart(unrendered_folder(context, chart_to_render(file, innermost), |folder| {
            format!(
                "a Helm chart is not rendered; with your release's name and values, run: \
                helm template {folder} | fleetdrift check -"
            )
        })));
    }
    Some(found)
}

/// The chart's folder, written as the user wrote the file's name.
fn chart_to_render<'a>(file: &'a File, innermost: &'a Path) -> &'a Path {
    let mut chart = folders_above_templates(&file.path).find(|folder| is_chart(folder)).unwrap_or(innermost);
    // A subchart is rendered with its parent's values.
    while let Some(parent) = chart.parent().filter(|above| above.ends_with("charts")).and_then(Path::parent)
        && is_chart(parent)
    {
        chart = parent;
    }
    let depth = file.path.components().count() - chart.components().count();
    Path::new(&*file.name).ancestors().nth(depth).unwrap_or(chart)
}

/// Names each chart once, however many templates it has.
pub fn name_charts(found: &mut Found) {
    let charts = found.take::<Chart>();
    let distinct: BTreeSet<&NotCompared> = charts.iter().map(|chart| &chart.0).collect();
    found.problems.not_compared.extend(distinct.into_iter().cloned());
}
