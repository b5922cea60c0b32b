//! Results go to standard output; logs, progress and complaints to standard error.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use super::Exit;
use super::options::Output;
use crate::clouds::Meter;
use crate::model::{Call, Problem, Purpose, Report, count};
use crate::report::style::{PLAIN, Pen, RED, YELLOW};
use crate::report::{Gates, RenderOptions, ReportFormat};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

fn wants_colour(stream: &impl anstream::stream::RawStream) -> bool {
    anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never
}

/// Only our own lines are logged, at any level: the SDK's would quote whole answers, user data and all.
pub fn start_log(format: LogFormat, is_daemon: bool) {
    // On a terminal, a command shows its progress with a spinner instead.
    let usual = if is_daemon || !io::stderr().is_terminal() { LevelFilter::INFO } else { LevelFilter::WARN };
    let level = std::env::var("FLEETDRIFT_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(usual);
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false);
    let lines = match format {
        LogFormat::Text => lines.with_ansi(wants_colour(&io::stderr())).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry()
        .with(lines.with_filter(Targets::new().with_target(env!("CARGO_CRATE_NAME"), level)))
        .init();
}

/// `level` is `error` or `warning`.
pub fn complain(level: &str, message: &dyn Display) {
    let (style, mut line) = (if level == "error" { RED } else { YELLOW }, Vec::new());
    let mut pen = Pen { out: &mut line, colour: wants_colour(&io::stderr()) };
    pen.line(&[(style.bold(), &level), (style.bold(), &": "), (PLAIN, message)])
        .and_then(|()| io::stderr().write_all(&line))
        .ok();
}

/// Repeats problems on standard error, unless a text report has put them in the same terminal, pipe or file.
pub fn complain_of<'a>(in_text: bool, errors: &[Problem], warnings: impl Iterator<Item = &'a Problem>) {
    let identity = |stream: BorrowedFd| {
        File::from(stream.try_clone_to_owned().ok()?).metadata().ok().map(|file| (file.dev(), file.ino()))
    };
    if !(in_text && identity(io::stdout().as_fd()) == identity(io::stderr().as_fd())) {
        warnings.take(100).for_each(|warning| complain("warning", warning));
        errors.iter().take(100).for_each(|error| complain("error", error));
    }
}

/// A reader that stops early, as `head` does, changes no exit status.
pub fn print(write: impl FnOnce(&mut Pen) -> io::Result<()>) -> Result<()> {
    let (colour, mut out) = (wants_colour(&io::stdout()), BufWriter::with_capacity(1 << 16, io::stdout().lock()));
    match write(&mut Pen { out: &mut out, colour }).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context("cannot write the result"),
        _ => Ok(()),
    }
}

/// Returns the exit status that the report earns.
pub(super) fn print_report(report: &Report, output: &Output, gates: &Gates) -> Result<Exit> {
    print(|pen| output.format.render(report, RenderOptions { colour: pen.colour, all: output.all }, gates, pen.out))?;
    let errors = report.errors();
    complain_of(output.format == ReportFormat::Text, &errors, report.warnings());
    if !errors.is_empty() {
        return Ok(Exit::Incomplete);
    }
    Ok(if gates.fail_report(report) { Exit::Findings } else { Exit::Clean })
}

/// Shows the calls made so far on a terminal, once `work` has taken a moment.
pub async fn with_progress<T: Send + 'static>(
    meter: &Meter,
    work: impl Future<Output = T> + Send + 'static,
) -> Result<T> {
    let (mut work, spinner) = (tokio::spawn(work), ProgressBar::new_spinner());
    let mut pause = Duration::from_millis(500);
    loop {
        if let Ok(result) = tokio::time::timeout(pause, &mut work).await {
            spinner.finish_and_clear();
            return Ok(result?);
        }
        let counts = meter.counts();
        let calls = |wanted: &dyn Fn(Call) -> bool| {
            counts.iter().filter(|((_, call, _), _)| wanted(*call)).map(|(_, number)| *number as usize).sum()
        };
        spinner.set_message(match (calls(&|_| true), calls(&|call| call.purpose == Purpose::Attribute)) {
            (0, _) => "reading".to_owned(),
            (all, 0) => format!("scanning: {}", count(all, "API call")),
            (all, attributes) => format!(
                "scanning: {}, {attributes} of them for per-instance attributes, paced to spare the account's limits",
                count(all, "API call")
            ),
        });
        pause = Duration::from_millis(100);
    }
}
