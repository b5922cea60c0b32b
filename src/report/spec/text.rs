//! A specification's diffs, for a terminal.

use std::io;

use anstyle::Style;

use super::SpecChanges;
use super::outline::Line;
use crate::report::style::{BOLD, CYAN, DIM, GREEN, PLAIN, Pen, RED, YELLOW};
use crate::spec::{Diff, Mark, TypeDiff};

pub fn render(changes: &SpecChanges, pen: &mut Pen) -> io::Result<()> {
    pen.line(&[(BOLD, &changes.title())])?;
    for diff in changes.diffs {
        if changes.is_log() {
            pen.blank()?;
            pen.line(&[(BOLD, &diff.heading())])?;
        } else {
            pen.line(&[(PLAIN, &diff.counts())])?;
        }
        for mark in Mark::ALL {
            for (index, changed) in diff.marked(mark).into_iter().enumerate() {
                // Added and removed types take a line each, so they stand together.
                if index == 0 || *mark == Mark::Modified {
                    pen.blank()?;
                }
                write_type(diff, changed, pen)?;
            }
        }
    }
    Ok(())
}

fn write_type(diff: &Diff, changed: &TypeDiff, pen: &mut Pen) -> io::Result<()> {
    let mark = Some(changed.change);
    let counts = if changed.change == Mark::Modified { format!("  {}", changed.counts()) } else { String::new() };
    pen.line(&[(colour(mark).bold(), &gutter(mark)), (BOLD, &changed.name), (DIM, &counts)])?;
    for line in diff.lines(changed) {
        pen.line(&[(colour(line.mark), &gutter(line.mark)), (style(&line), &line.text)])?;
    }
    Ok(())
}

fn gutter(mark: Option<Mark>) -> String {
    let label = mark.map(|mark| format!("{mark}:")).unwrap_or_default();
    format!("{label:<10}")
}

fn colour(mark: Option<Mark>) -> Style {
    match mark {
        Some(Mark::Added) => GREEN,
        Some(Mark::Modified) => YELLOW,
        Some(Mark::Removed) => RED,
        None => PLAIN,
    }
}

fn style(line: &Line) -> Style {
    if line.breaking {
        RED.bold()
    } else if line.is_note {
        CYAN
    } else {
        colour(line.mark)
    }
}
