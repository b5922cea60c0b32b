//! Results go to standard output; progress, warnings and errors to standard error.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use anstyle::Style;
use anyhow::{Context, Result};
use indicatif::ProgressBar;

use super::Exit;
use super::options::Output;
use crate::clouds::Meter;
use crate::model::{Problem, Purpose, Report, count};
use crate::report::style::{PLAIN, Pen, RED, YELLOW};
use crate::report::{Gates, RenderOptions, ReportFormat};

/// Of warnings, and of errors, on standard error.
const MOST_PROBLEMS: usize = 100;

pub fn wants_colour(stream: &impl anstream::stream::RawStream) -> bool {
    anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never
}

pub fn print_error(message: &dyn Display) {
    print_labelled(RED.bold(), "error", message);
}

pub fn print_warning(message: &dyn Display) {
    print_labelled(YELLOW.bold(), "warning", message);
}

pub fn print_note(message: &dyn Display) {
    print_labelled(YELLOW.bold(), "note", message);
}

fn print_labelled(style: Style, label: &str, message: &dyn Display) {
    // The line is written in one piece, so that the log's lines cannot break into it.
    let mut line = Vec::new();
    let mut pen = Pen { out: &mut line, colour: wants_colour(&io::stderr()) };
    if pen.line(&[(style, &label), (style, &": "), (PLAIN, message)]).is_ok() {
        io::stderr().write_all(&line).ok();
    }
}

/// Prints the problems on standard error.
pub fn print_problems<'a>(errors: &[Problem], warnings: impl Iterator<Item = &'a Problem>) {
    for warning in warnings.take(MOST_PROBLEMS) {
        print_warning(warning);
    }
    for error in errors.iter().take(MOST_PROBLEMS) {
        print_error(error);
    }
}

/// For problems that standard output has shown: prints them again only if standard error goes elsewhere.
pub fn repeat_problems<'a>(errors: &[Problem], warnings: impl Iterator<Item = &'a Problem>) {
    if device_and_inode(io::stdout().as_fd()) != device_and_inode(io::stderr().as_fd()) {
        print_problems(errors, warnings);
    }
}

fn device_and_inode(stream: BorrowedFd) -> Option<(u64, u64)> {
    let metadata = File::from(stream.try_clone_to_owned().ok()?).metadata().ok()?;
    Some((metadata.dev(), metadata.ino()))
}

/// A reader that stops early, as `head` does, changes no exit status.
pub fn print(write: impl FnOnce(&mut Pen) -> io::Result<()>) -> Result<()> {
    let colour = wants_colour(&io::stdout());
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut Pen { out: &mut out, colour }).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context("cannot write the result"),
        _ => Ok(()),
    }
}

/// Returns the exit status that the report earns.
pub(super) fn print_report(report: &Report, output: &Output, gates: &Gates) -> Result<Exit> {
    print(|pen| {
        let options = RenderOptions { colour: pen.colour, all: output.all };
        output.format.render(report, options, gates, pen.out)
    })?;
    let errors = report.errors();
    if output.format == ReportFormat::Junit {
        // It has a place for errors only.
        print_problems(&[], report.warnings());
        repeat_problems(&errors, std::iter::empty());
    } else {
        repeat_problems(&errors, report.warnings());
    }
    if !errors.is_empty() {
        Ok(Exit::Incomplete)
    } else if gates.fail_report(report) {
        Ok(Exit::Findings)
    } else {
        Ok(Exit::Clean)
    }
}

/// Shows the calls made so far on a terminal, once `work` has taken a moment.
pub async fn with_progress<T: Send + 'static>(
    meter: &Meter,
    work: impl Future<Output = T> + Send + 'static,
) -> Result<T> {
    let mut work = tokio::spawn(work);
    let spinner = ProgressBar::new_spinner();
    let mut pause = Duration::from_millis(500);
    loop {
        if let Ok(result) = tokio::time::timeout(pause, &mut work).await {
            spinner.finish_and_clear();
            return Ok(result?);
        }
        spinner.set_message(progress_message(meter));
        pause = Duration::from_millis(100);
    }
}

fn progress_message(meter: &Meter) -> String {
    let mut calls = 0;
    let mut for_attributes = 0;
    for ((_, call, _), number) in meter.counts() {
        calls += number as usize;
        if call.purpose == Purpose::Attribute {
            for_attributes += number;
        }
    }
    if calls == 0 {
        return "reading".to_owned();
    }
    let mut message = format!("scanning: {}", count(calls, "API call"));
    if for_attributes > 0 {
        message += &format!(", {for_attributes} of them for per-instance attributes");
        message += ", paced to spare the account's limits";
    }
    message
}
