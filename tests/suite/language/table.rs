//! The expressions in `tests/data/expressions.txt`, with the answers that the real Terraform gave.

use fleetdrift::formats::terraform::hcl;

use super::scope::{TestScope, terraforms_answers};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/expressions.txt");

struct Table {
    lines: Vec<String>,
    rows: Vec<Row>,
    /// Declares a variable for each row that has a type.
    code: String,
}

struct Row {
    index: usize,
    written: String,
    expression: String,
    answer: String,
    is_unknown_to_us: bool,
}

fn table() -> Table {
    let lines = Vec::from_iter(std::fs::read_to_string(PATH).unwrap().lines().map(String::from));
    let mut rows = Vec::new();
    let mut code = String::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
        let (written, answer) = line.split_once("  ⇒").unwrap_or((line, ""));
        let mut expression = written.replace('⏎', "\n").replace('␍', "\r");
        if let Some((value, constraint)) = expression.split_once(" ∷ ") {
            code += &format!("variable \"row{index}\" {{\ndefault = {value}\ntype = {constraint}\n}}\n");
            expression = format!("var.row{index}");
        }
        let is_unknown_to_us = answer.starts_with('?');
        let answer = answer.trim_start_matches('?').trim_start().into();
        rows.push(Row { index, written: written.into(), expression, answer, is_unknown_to_us });
    }
    Table { lines, rows, code }
}

#[test]
fn each_expression_has_terraforms_answer_or_is_listed_as_unknown() {
    let table = table();
    let mut scope = TestScope::new(&table.code);
    let mut wrong = Vec::new();
    for row in &table.rows {
        let ours = scope.answer(&row.expression);
        let wanted = if row.is_unknown_to_us { None } else { Some(&row.answer) };
        if ours.as_ref() != wanted {
            wrong.push(format!("{}\n    we give {}", table.lines[row.index], ours.as_deref().unwrap_or("unknown")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_function_is_in_the_table() {
    let table = table();
    for name in hcl::function_names() {
        let call = regex::Regex::new(&format!(r"\b{name}\(")).unwrap();
        assert!(table.rows.iter().any(|row| call.is_match(&row.expression)), "{name}");
    }
}

#[test]
fn the_docs_list_the_functions_that_are_evaluated_and_no_others() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/terraform-expressions.md");
    let page = std::fs::read_to_string(page).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Of |")).take_while(|line| line.starts_with('|'));
    let mut listed = Vec::from_iter(rows.flat_map(|row| row.split('`').skip(1).step_by(2)));
    listed.sort_unstable();
    assert_eq!(listed, hcl::function_names());
}

#[test]
#[ignore = "needs Terraform"]
fn the_answers_are_terraforms() {
    let mut table = table();
    let expressions = Vec::from_iter(table.rows.iter().map(|row| row.expression.clone()));
    let answers = terraforms_answers(&table.code, &expressions);
    let is_blessed = std::env::var_os("BLESS").is_some();
    for (row, answer) in table.rows.iter().zip(answers) {
        assert!(is_blessed || answer == row.answer, "Terraform gives {answer} for {}", row.written);
        let sign = if row.is_unknown_to_us { "⇒?" } else { "⇒" };
        table.lines[row.index] = format!("{}  {sign} {answer}", row.written);
    }
    if is_blessed {
        std::fs::write(PATH, table.lines.join("\n") + "\n").unwrap();
    }
}
