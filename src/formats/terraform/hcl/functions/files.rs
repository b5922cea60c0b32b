//! Functions of files and paths.
//!
//! A file that is absent here may be present where Terraform runs, as when Git ignores it. So its absence is never an
//! error or a `false`, but unknown.

use std::sync::Arc;

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::super::Value;
use super::super::stop::{Outcome, error, unsure};
use super::super::syntax::parse_template;
use super::encodings::{base64, hex_digest};
use super::{Call, Function, function, partial};
use crate::document::{Str, Unknown};

pub const FUNCTIONS: &[Function] = &[
    function("basename", 1..=1, basename),
    function("dirname", 1..=1, dirname),
    function("file", 1..=1, |call| Ok(text_of_file(call)?.into())),
    function("filebase64", 1..=1, |call| Ok(base64(read(call)?))),
    function("filebase64sha256", 1..=1, |call| Ok(base64(Sha256::digest(read(call)?)))),
    function("filebase64sha512", 1..=1, |call| Ok(base64(Sha512::digest(read(call)?)))),
    function("fileexists", 1..=1, |call| read(call).map(|_| Value::Bool(true))),
    function("filemd5", 1..=1, |call| Ok(hex_digest::<Md5>(read(call)?))),
    function("filesha1", 1..=1, |call| Ok(hex_digest::<Sha1>(read(call)?))),
    function("filesha256", 1..=1, |call| Ok(hex_digest::<Sha256>(read(call)?))),
    function("filesha512", 1..=1, |call| Ok(hex_digest::<Sha512>(read(call)?))),
    partial("templatefile", 2..=2, |call| render(text_of_file(call)?, call)),
    partial("templatestring", 2..=2, |call| render(call.text(0)?, call)),
];

fn read(call: &Call) -> Outcome<Arc<[u8]>> {
    /// Asking the file system takes as long as so many steps.
    const STEPS_TO_OPEN: usize = 50;
    call.budget.reserve(STEPS_TO_OPEN, 0)?;
    let bytes = call.evaluator.scope.read_file(&call.text(0)?)?;
    call.budget.reserve(0, bytes.len())?;
    Ok(bytes)
}

fn text_of_file(call: &Call) -> Outcome<Str> {
    Str::from_utf8(read(call)?).or(error("a file is not UTF-8"))
}

fn render(text: Str, call: &Call) -> Outcome {
    let variables = call.map(1)?;
    let template = {
        let mut templates = call.budget.compiled.templates.borrow_mut();
        let parsed = templates.entry(text).or_insert_with_key(|text| {
            call.budget.reserve(text.len(), 0)?;
            parse_template(text, 1).map_err(|error| {
                Unknown::from(format!("line {} of the template is not valid: {}", error.line, error.message)).into()
            })
        });
        parsed.clone()?
    };
    call.evaluator.render(&template, variables)
}

fn basename(call: &Call) -> Outcome {
    let path = call.text(0)?;
    match path.trim_end_matches('/').rsplit('/').next() {
        Some(name) if !name.is_empty() && !path.contains('\\') => Ok(name.into()),
        _ => unsure("basename() of this path"),
    }
}

fn dirname(call: &Call) -> Outcome {
    let path = call.text(0)?;
    let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
    let is_clean = folder.strip_prefix('/').unwrap_or(folder).split('/').all(|name| !["", ".", ".."].contains(&name));
    if path.contains('\\') || !(is_clean || folder == ".") {
        return unsure("dirname() of this path");
    }
    Ok(folder.into())
}
