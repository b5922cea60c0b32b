//! `generate`: descriptions of fleetdrift's interfaces, made from the code.

use std::io::{self, Write};

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use schemars::generate::SchemaSettings;

use super::config::Config;
use super::{AFTER_HELP, Cli, Exit, output};
use crate::report::inventory::Inventory;
use crate::report::preview::JsonPreview;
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
    /// The JSON Schema of what `preview --format json` prints
    PreviewSchema,
    /// The JSON Schema of what `inventory --format json` prints
    InventorySchema,
    /// The OpenAPI description of the daemon's API
    Openapi,
}

pub(super) fn run(what: What) -> Result<Exit> {
    output::print(|pen| match what {
        What::Bash => completions(Shell::Bash, pen.out),
        What::Zsh => completions(Shell::Zsh, pen.out),
        What::Fish => completions(Shell::Fish, pen.out),
        What::Man => manual(pen.out),
        What::Schema => write_json(&schemars::schema_for!(Config), pen.out),
        What::PreviewSchema => write_json(&schemars::schema_for!(JsonPreview), pen.out),
        What::InventorySchema => {
            let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
            write_json(&generator.into_root_schema_for::<Inventory>(), pen.out)
        }
        What::Openapi => write_json(&crate::daemon::openapi(), pen.out),
    })?;
    Ok(Exit::Clean)
}

fn completions(shell: Shell, out: &mut dyn Write) -> io::Result<()> {
    // clap_complete panics if a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    out.write_all(&script)
}

/// One page, with a section for each command.
fn manual(out: &mut dyn Write) -> io::Result<()> {
    let root = Cli::command();
    let man = Man::new(root.clone());
    man.render_title(out)?;
    man.render_name_section(out)?;
    man.render_synopsis_section(out)?;
    man.render_options_section(out)?;
    writeln!(out, ".SH NOTES\n{AFTER_HELP}")?;
    subcommand_sections(&root, root.get_name(), out)
}

fn subcommand_sections(parent: &Command, parent_name: &str, out: &mut dyn Write) -> io::Result<()> {
    for command in parent.get_subcommands() {
        let name = format!("{parent_name} {}", command.get_name());
        let man = Man::new(command.clone().bin_name(&name).disable_help_flag(true));
        let mut sections = Vec::new();
        man.render_synopsis_section(&mut sections)?;
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        let subsections = String::from_utf8_lossy(&sections).replace(".SH ", ".SS ");
        writeln!(out, ".SH \"{}\"\n{subsections}", name.to_uppercase())?;
        subcommand_sections(command, &name, out)?;
    }
    Ok(())
}
