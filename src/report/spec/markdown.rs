//! A specification's diffs, as Markdown.

use std::io::{self, Write};

use super::SpecChanges;
use crate::report::markdown::escaped;
use crate::report::style::Safe;
use crate::spec::{Diff, Mark, TypeDiff};

pub fn render(changes: &SpecChanges, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# {}", escaped(&changes.title()))?;
    for diff in changes.diffs {
        if changes.is_log() {
            writeln!(out, "\n## {}", escaped(&diff.heading()))?;
        } else {
            writeln!(out, "\n{}", diff.counts())?;
        }
        write_list(&diff.marked(&Mark::Added), out)?;
        for changed in diff.marked(&Mark::Modified) {
            write_modified(diff, changed, out)?;
        }
        write_list(&diff.marked(&Mark::Removed), out)?;
    }
    Ok(())
}

fn write_list(types: &[&TypeDiff], out: &mut dyn Write) -> io::Result<()> {
    if !types.is_empty() {
        writeln!(out)?;
    }
    for changed in types {
        writeln!(out, "- {}: {}{}", changed.change, escaped(&changed.name), docs_link(changed))?;
    }
    Ok(())
}

fn write_modified(diff: &Diff, changed: &TypeDiff, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n### {}\n", escaped(&changed.name))?;
    writeln!(out, "Modified: {}{}\n", changed.counts(), docs_link(changed))?;
    writeln!(out, "```diff")?;
    for line in diff.lines(changed) {
        // Each line is indented or marked, so none can close the fence.
        writeln!(out, "{}   {}", line.sign(), Safe(&line.text))?;
    }
    writeln!(out, "```")
}

/// Empty if the URL has a character that could end the link early.
fn docs_link(changed: &TypeDiff) -> String {
    let is_safe = |byte: u8| byte.is_ascii_graphic() && !b"<>()".contains(&byte);
    match &changed.docs {
        Some(url) if url.bytes().all(is_safe) => format!(" ([docs]({url}))"),
        _ => String::new(),
    }
}
