//! What `doctor` found, as text.

use std::io;

use anstyle::Style;

use super::style::{BOLD, DIM, GREEN, PLAIN, Pen, RED, YELLOW};
use crate::model::{Check, DatabaseHealth, Diagnosis, Health, ScopeHealth, Size, SourceHealth, count};

pub fn text(diagnosis: &Diagnosis, pen: &mut Pen) -> io::Result<()> {
    for source in &diagnosis.sources {
        write_source(source, pen)?;
    }
    for scope in &diagnosis.scopes {
        write_scope(scope, pen)?;
    }
    if let Some(database) = &diagnosis.database {
        write_database(database, pen)?;
    }
    pen.problems(&diagnosis.problems)?;
    let worst = diagnosis.worst();
    let verdict = match worst {
        Health::Failed => "Scans will be incomplete until what failed is put right.",
        Health::Limited => "Scans may make every call that they need, but will say less than they could.",
        Health::Untried | Health::Ok => "Everything that was tried works.",
    };
    pen.blank()?;
    pen.line(&[(style(worst).bold(), &verdict)])
}

fn style(health: Health) -> Style {
    match health {
        Health::Failed => RED.bold(),
        Health::Limited => YELLOW.bold(),
        Health::Untried => DIM,
        Health::Ok => GREEN,
    }
}

fn write_source(source: &SourceHealth, pen: &mut Pen) -> io::Result<()> {
    let status = format!("{:9}", source.status);
    let (noun, size) = match source.declarations {
        Some(number) => ("source ", format!("  {}", count(number, "declaration"))),
        None => ("specification ", String::new()),
    };
    pen.line(&[(style(source.status), &status), (PLAIN, &noun), (BOLD, &source.name), (DIM, &size)])
}

fn write_scope(health: &ScopeHealth, pen: &mut Pen) -> io::Result<()> {
    let status = format!("{:9}", health.status);
    pen.line(&[(style(health.status), &status), (BOLD, &health.scope), (DIM, &tally(health))])?;
    for check in checks_with(health, Health::Failed).chain(checks_with(health, Health::Limited)) {
        write_check(check, pen)?;
    }
    Ok(())
}

fn write_database(database: &DatabaseHealth, pen: &mut Pen) -> io::Result<()> {
    let status = format!("{:9}", database.status);
    let mut sizes = String::new();
    for (before, bytes, after) in [
        ("  ", database.size_bytes, ""),
        (" of at most ", database.max_size_bytes, ""),
        ("; ", database.disk_free_bytes, " free on its disk"),
    ] {
        if let Some(bytes) = bytes {
            sizes += &format!("{before}{}{after}", Size(bytes));
        }
    }
    pen.line(&[(style(database.status), &status), (PLAIN, &"database "), (BOLD, &database.path), (DIM, &sizes)])?;
    for message in &database.messages {
        pen.line(&[(PLAIN, &" ".repeat(11)), (PLAIN, message)])?;
    }
    Ok(())
}

fn checks_with(health: &ScopeHealth, status: Health) -> impl Iterator<Item = &Check> {
    health.checks.iter().filter(move |check| check.status == status)
}

/// How many calls were allowed, and which could not be tried.
fn tally(health: &ScopeHealth) -> String {
    let allowed = checks_with(health, Health::Ok).count();
    if allowed == 0 {
        return String::new();
    }
    let mut tally = format!("  {} allowed", count(allowed, "call"));
    let untried: Vec<&str> =
        checks_with(health, Health::Untried).filter_map(|check| check.permission.as_deref()).collect();
    if !untried.is_empty() {
        tally += &format!("; nothing to try {} on", untried.join(", "));
    }
    tally
}

fn write_check(check: &Check, pen: &mut Pen) -> io::Result<()> {
    let permission = check.permission.as_ref().map(|permission| format!("{permission}: ")).unwrap_or_default();
    let cost = check.cost.unwrap_or_default();
    let message = check.message.as_deref().unwrap_or_default();
    pen.line(&[(PLAIN, &" ".repeat(11)), (style(check.status), &permission), (PLAIN, &cost)])?;
    pen.line(&[(PLAIN, &" ".repeat(13)), (DIM, &message)])
}
