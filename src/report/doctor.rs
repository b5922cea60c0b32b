//! `doctor`'s findings as text.

use std::io;

use anstyle::Style;

use super::style::{BOLD, DIM, GREEN, PLAIN, Pen, RED, YELLOW};
use crate::model::{Diagnosis, Health, ScopeHealth, count};

fn style(health: Health) -> Style {
    match health {
        Health::Failed => RED.bold(),
        Health::Limited => YELLOW.bold(),
        Health::Untried => DIM,
        Health::Ok => GREEN,
    }
}

pub fn text(diagnosis: &Diagnosis, pen: &mut Pen) -> io::Result<()> {
    for source in &diagnosis.sources {
        let (what, size) = match source.declarations {
            Some(number) => ("source ", format!("  {}", count(number, "declaration"))),
            None => ("specification ", String::new()),
        };
        pen.line(&[
            (style(source.status), &format!("{:9}", source.status)),
            (PLAIN, &what),
            (BOLD, &source.name),
            (DIM, &size),
        ])?;
    }
    diagnosis.scopes.iter().try_for_each(|one| scope(one, pen))?;
    for (style, level, problems) in
        [(YELLOW, "warning: ", &diagnosis.problems.warnings), (RED, "error: ", &diagnosis.problems.errors)]
    {
        problems.iter().try_for_each(|problem| pen.line(&[(style.bold(), &level), (PLAIN, problem)]))?;
    }
    let verdict = match diagnosis.worst() {
        Health::Failed => "Scans will be incomplete until what failed is put right.",
        Health::Limited => "Scans may make every call that they need, but will say less than they could.",
        _ => "Everything that was tried works.",
    };
    pen.blank()?;
    pen.line(&[(style(diagnosis.worst()).bold(), &verdict)])
}

fn scope(ScopeHealth { scope, status, checks }: &ScopeHealth, pen: &mut Pen) -> io::Result<()> {
    let with = |status| checks.iter().filter(move |check| check.status == status);
    let untried = Vec::from_iter(with(Health::Untried).filter_map(|check| check.permission.as_deref()));
    let tally = match (with(Health::Ok).count(), &untried[..]) {
        (0, _) => String::new(),
        (allowed, []) => format!("  {} allowed", count(allowed, "call")),
        (allowed, _) => format!("  {} allowed; nothing to try {} on", count(allowed, "call"), untried.join(", ")),
    };
    pen.line(&[(style(*status), &format!("{status:9}")), (BOLD, scope), (DIM, &tally)])?;
    for check in with(Health::Failed).chain(with(Health::Limited)) {
        let name = check.permission.as_ref().map_or(String::new(), |permission| format!("{permission}: "));
        pen.line(&[(PLAIN, &" ".repeat(11)), (style(check.status), &name), (PLAIN, &check.cost.unwrap_or_default())])?;
        pen.line(&[(PLAIN, &" ".repeat(13)), (DIM, &check.message.as_deref().unwrap_or_default())])?;
    }
    Ok(())
}
