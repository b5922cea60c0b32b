//! Helm's templates. They are not rendered, since nothing in a repository is run, so they are named as not compared.

use std::path::Path;

use super::signs::{self, Foreign};
use super::{Context, Found, crossplane, folder_argument};
use crate::files::File;
use crate::model::NotCompared;

/// Each folder whose `templates` the file is in, innermost first.
fn folders_above_templates(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().skip(1).filter(|folder| folder.ends_with("templates")).filter_map(Path::parent)
}

fn is_chart(folder: &Path) -> bool {
    folder.join("Chart.yaml").is_file()
}

pub(super) fn is_in_a_chart(file: &File) -> bool {
    file.bytes.is_none() && folders_above_templates(&file.path).any(is_chart)
}

/// `None` also for a plain manifest in a chart, which Helm leaves as it is.
pub(super) fn recognise(text: &str, file: &File, context: &Context) -> Option<Found> {
    let mut found = Found::default();
    if text.trim().is_empty() && !file.named && (is_in_a_chart(file) || file.path.parent().is_some_and(is_chart)) {
        // A chart's values are often empty.
        found.unrecognised.push(context.problem(0, Foreign::Empty.cause_and_cure()));
        return Some(found);
    }
    let innermost = folders_above_templates(&file.path).next()?;
    let uses_helm = || text.contains(".Values.") || text.contains(".Release.");
    if !text.contains("{{") || !(is_in_a_chart(file) || uses_helm()) {
        return None;
    }
    if !crossplane::is_mentioned(text) {
        return Some(found);
    }
    // A subchart is rendered with its parent's values.
    let mut chart = folders_above_templates(&file.path).find(|folder| is_chart(folder)).unwrap_or(innermost);
    while let Some(parent) = chart.parent().filter(|above| above.ends_with("charts")).and_then(Path::parent)
        && is_chart(parent)
    {
        chart = parent;
    }
    let depth = file.path.components().count() - chart.components().count();
    let chart = Path::new(&*file.name).ancestors().nth(depth).unwrap_or(chart);
    let (what, argument) = folder_argument(chart);
    found.has_ours = true;
    found.has_unrendered_instances = signs::values_of(text, "kind").any(|kind| kind == "Instance");
    found.charts.push(NotCompared {
        source: context.source.name.clone(),
        what,
        count: 1,
        can_be_rendered: true,
        reason: format!(
            "a Helm chart is not rendered; with your release's name and values, run: \
            helm template {argument} | fleetdrift check -"
        ),
    });
    Some(found)
}
