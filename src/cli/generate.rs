//! `generate`: descriptions of fleetdrift's interfaces, made from the code.

use std::io::{self, Write};

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::config::Config;
use super::{Cli, Exit, output};
use crate::report::write_json;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum What {
    /// Completions for bash
    Bash,
    /// Completions for zsh
    Zsh,
    /// Completions for fish
    Fish,
    /// The man page
    Man,
    /// The JSON Schema of the config file
    Schema,
    /// The OpenAPI description of the daemon's API
    Openapi,
}

pub(super) fn run(what: What) -> Result<Exit> {
    let completions = |shell, out: &mut dyn Write| {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
        out.write_all(&script)
    };
    output::print(|pen| match what {
        What::Bash => completions(Shell::Bash, pen.out),
        What::Zsh => completions(Shell::Zsh, pen.out),
        What::Fish => completions(Shell::Fish, pen.out),
        What::Man => manual(pen.out),
        What::Schema => write_json(&schemars::schema_for!(Config), pen.out),
        What::Openapi => write_json(&crate::daemon::openapi(), pen.out),
    })?;
    Ok(Exit::Clean)
}

/// One page, with a section for each command.
fn manual(out: &mut dyn Write) -> io::Result<()> {
    fn commands(parent: &Command, path: &str, out: &mut dyn Write) -> io::Result<()> {
        for command in parent.get_subcommands() {
            let (path, mut options) = (format!("{path} {}", command.get_name()), Vec::new());
            let man = Man::new(command.clone().bin_name(&path).disable_help_flag(true));
            man.render_synopsis_section(&mut options)?;
            man.render_description_section(&mut options)?;
            man.render_options_section(&mut options)?;
            writeln!(
                out,
                ".SH \"{}\"\n{}",
                path.to_uppercase(),
                String::from_utf8_lossy(&options).replace(".SH ", ".SS ")
            )?;
            commands(command, &path, out)?;
        }
        Ok(())
    }
    let (root, man) = (Cli::command(), Man::new(Cli::command()));
    man.render_title(out)?;
    man.render_name_section(out)?;
    man.render_synopsis_section(out)?;
    man.render_options_section(out)?;
    writeln!(out, ".SH NOTES\n{}", root.get_after_help().map(ToString::to_string).unwrap_or_default())?;
    commands(&root, root.get_name(), out)
}
