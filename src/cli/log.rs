//! The log on standard error.

use std::io::{self, IsTerminal};

use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use super::Command;
use super::output::wants_colour;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

pub(super) fn start(format: LogFormat, command: &Command) {
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false);
    let lines = match format {
        LogFormat::Text => lines.with_ansi(wants_colour(&io::stderr())).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    // Only our own lines are logged, at any level: the SDK's would quote whole answers, user data and all.
    let our_own = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level(command));
    tracing_subscriber::registry().with(lines.with_filter(our_own)).init();
}

fn level(command: &Command) -> LevelFilter {
    if let Ok(chosen) = std::env::var("FLEETDRIFT_LOG")
        && let Ok(level) = chosen.parse()
    {
        return level;
    }
    let is_daemon = matches!(command, Command::Serve(_) | Command::Demo(_));
    // On a terminal, a command shows its progress with a spinner instead.
    if !is_daemon && io::stderr().is_terminal() { LevelFilter::WARN } else { LevelFilter::INFO }
}
