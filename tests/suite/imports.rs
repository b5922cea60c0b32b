//! The import rules, which keep a kind, a format or a cloud to one folder. They are checked by reading `src`.

use std::path::Path;

use fleetdrift::model::{Format, Provider};
use walkdir::WalkDir;

use crate::support::source::{NamedPath, paths_in};

/// Files that are compiled only for tests, which may name anything.
const TEST_FILES: &[&str] = &["tests.rs", "fixtures.rs", "examples.rs"];

/// What reaches a file, the network, the terminal, the environment or the clock.
const IO: &[&str] = &[
    "std::env",
    "std::fs",
    "std::net",
    "std::process",
    "std::thread",
    "io::stderr",
    "io::stdin",
    "io::stdout",
    "Instant::now",
    "Local::now",
    "SystemTime::now",
    "Utc::now",
    "dbg!",
    "eprint!",
    "eprintln!",
    "print!",
    "println!",
    "crate::cli",
    "crate::daemon",
    "crate::files",
    "crate::remote",
    "crate::scan",
    "crate::store",
];
const IO_CRATES: &[&str] = &["axum", "hyper", "kube", "reqwest", "sqlx", "tempfile", "tokio", "tracing", "walkdir"];

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
enum Rule {
    #[strum(to_string = "a stage may not import a kind's folder; ask through the kind's traits")]
    KindFolder,
    #[strum(to_string = "only kinds, formats and clouds may name a format or a cloud; ask its definition")]
    FormatOrCloud,
    #[strum(to_string = "formats and clouds may not import each other; put what they share in model")]
    FormatsAndClouds,
    #[strum(to_string = "compare and model do no I/O and read no clock; have the caller pass it in")]
    Io,
}

/// The rule that `file`, which is relative to `src`, breaks by naming `path`.
fn broken_rule(file: &str, path: &NamedPath) -> Option<Rule> {
    let folder = file.split('/').next().unwrap();
    if folder == "kinds" {
        return None;
    }
    if is_in_folder_of_a_cloud(path, "kinds") {
        return Some(Rule::KindFolder);
    }
    match folder {
        "formats" if path.contains("crate::clouds") => Some(Rule::FormatsAndClouds),
        "clouds" if path.contains("crate::formats") => Some(Rule::FormatsAndClouds),
        "formats" | "clouds" => None,
        "compare" | "model" if does_io(path) => Some(Rule::Io),
        _ if names_format_or_cloud(path) && !is_s3_naming_aws(file, path) => Some(Rule::FormatOrCloud),
        _ => None,
    }
}

fn is_in_folder_of_a_cloud(path: &NamedPath, parent: &str) -> bool {
    Provider::ALL.iter().any(|cloud| path.contains(&format!("{parent}::{cloud}")))
}

fn names_format_or_cloud(path: &NamedPath) -> bool {
    let is_format =
        |format: &Format| path.contains(&format!("Format::{format:?}")) || path.contains(&format!("formats::{format}"));
    Format::ALL.iter().any(is_format)
        || Provider::ALL.iter().any(|cloud| path.contains(&format!("Provider::{cloud:?}")))
        || is_in_folder_of_a_cloud(path, "clouds")
        || path.contains("Format::*")
        || path.contains("Provider::*")
}

/// S3 is a service of AWS, and is reached with its credentials.
fn is_s3_naming_aws(file: &str, path: &NamedPath) -> bool {
    file == "remote/s3.rs" && (path.contains("clouds::aws") || path.contains("Provider::Aws"))
}

fn does_io(path: &NamedPath) -> bool {
    if let [first, _, ..] = &path.segments[..]
        && (first.starts_with("aws_") || IO_CRATES.contains(&first.as_str()))
    {
        return true;
    }
    if path.contains("crate::clouds") {
        return !path.contains("crate::clouds::Provider") || names_format_or_cloud(path);
    }
    IO.iter().any(|io| path.contains(io))
}

fn violations(file: &str, text: &str) -> Vec<(NamedPath, Rule)> {
    let name = file.rsplit('/').next().unwrap();
    if TEST_FILES.contains(&name) {
        return Vec::new();
    }
    let mut violations = Vec::new();
    for path in paths_in(file, text) {
        if let Some(rule) = broken_rule(file, &path) {
            violations.push((path, rule));
        }
    }
    violations
}

#[test]
fn the_source_keeps_the_import_rules() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files_read = 0;
    let mut messages = Vec::new();
    for entry in WalkDir::new(&src).sort_by_file_name() {
        let entry = entry.unwrap();
        let file = entry.path().strip_prefix(&src).unwrap().to_str().unwrap();
        if !file.ends_with(".rs") {
            continue;
        }
        files_read += 1;
        for (path, rule) in violations(file, &std::fs::read_to_string(entry.path()).unwrap()) {
            messages.push(format!("src/{file}:{}: {}: {rule}", path.line, path.segments.join("::")));
        }
    }
    assert!(files_read > 100, "only {files_read} files were found in {}", src.display());
    assert!(messages.is_empty(), "\n{}", messages.join("\n"));
}

#[test]
fn each_way_to_break_a_rule_is_caught() {
    use Rule::*;
    for (file, text, rule) in [
        ("compare/bind.rs", "use crate::kinds::aws::instance;", KindFolder),
        ("clouds/aws/mod.rs", "use crate::kinds::{template, aws::{fleet as f}};", KindFolder),
        ("formats/mod.rs", "use super::kinds::alibaba;", KindFolder),
        ("scan/mod.rs", "use crate::kinds; const A: FieldId = kinds::aws::instance::STATE;", KindFolder),
        ("report/text.rs", "fn f() { if format == Format::Terraform {} }", FormatOrCloud),
        ("report/text.rs", "use crate::model::Provider::*;", FormatOrCloud),
        ("model/scope.rs", "fn f<'a>(q: &'a str) { g('\"', \"\\\"//\", Provider::Alibaba) }", FormatOrCloud),
        ("cli/mod.rs", "use crate::formats::{self, ros};", FormatOrCloud),
        ("remote/cluster.rs", "use crate::clouds::aws;", FormatOrCloud),
        ("remote/s3.rs", "use crate::clouds::alibaba;", FormatOrCloud),
        ("formats/ros/mod.rs", "use crate::{clouds::Listed, model::Str};", FormatsAndClouds),
        ("clouds/aws/api.rs", "use super::super::super::formats;", FormatsAndClouds),
        ("model/time.rs", "fn now() -> Time { chrono::Utc::now() }", Io),
        ("model/mod.rs", "use std::{fmt, fs};", Io),
        ("compare/mod.rs", "use aws_sdk_ec2::Client;", Io),
        ("compare/mod.rs", "use crate::clouds::Session;", Io),
        ("compare/mod.rs", "fn f() { println!(\"here\"); }", Io),
        ("compare/mod.rs", "#[cfg(test)] mod examples; use crate::store::Store;", Io),
        ("compare/mod.rs", "#[cfg(test)] mod tests { fn f() {} } use tokio::fs;", Io),
    ] {
        let rules: Vec<Rule> = violations(file, text).into_iter().map(|(_, rule)| rule).collect();
        assert_eq!(rules, [rule], "{file}: {text}");
    }
}

#[test]
fn what_the_rules_allow_is_let_through() {
    for (file, text) in [
        ("kinds/aws/fleet/mod.rs", "use crate::{clouds::aws, formats::terraform, kinds::aws::instance};"),
        ("compare/bind.rs", "use crate::kinds::template; const K: ResourceKind = ResourceKind::Instance;"),
        ("formats/ros/mod.rs", "const P: Provider = Provider::Alibaba;"),
        ("remote/s3.rs", "use crate::clouds::aws::{self, S3};"),
        ("report/mod.rs", "fn f() { (Format::ALL, Provider::default(), ReportFormat::Terraform); }"),
        ("model/secret.rs", "use std::io::Read;"),
        ("model/mod.rs", "// Format::Ros\n/* std::fs */ const A: &str = r#\"a \" Provider::Aws\"#;"),
        ("model/mod.rs", "#[cfg(test)] mod tests { fn f() { g('}'); } use crate::kinds::aws; }"),
        ("compare/engine/tests.rs", "use crate::kinds::aws::instance;"),
    ] {
        assert_eq!(violations(file, text), [], "{file}: {text}");
    }
}

#[test]
fn a_violation_has_its_line() {
    let text = "// A comment.\nconst A: &str = \"two\nlines\";\nuse crate::kinds::{\n    aws,\n};";
    let lines: Vec<usize> = violations("scan/mod.rs", text).iter().map(|(path, _)| path.line).collect();
    assert_eq!(lines, [5]);
}
