//! Input past a limit is refused by name under a memory cap, and input just inside it is read.

mod specs;
mod templates;

use std::os::unix::fs::symlink;

use crate::support::binary::{Run, Sandbox};

const CAP_MIB: usize = 768;
/// A file that is named must hold a document in one of the formats.
const A_MANIFEST: &str = "\n---\n{apiVersion: v1, kind: ConfigMap}";

/// The cap is on writable memory, since the allocator reserves more addresses than it uses. That includes stacks, so
/// the number of threads is fixed.
fn capped_at(mib: usize, sandbox: &Sandbox, arguments: &str) -> Run {
    let script = format!("ulimit -d {} && exec \"$0\" {arguments}", mib << 10);
    let threads = [("RAYON_NUM_THREADS", "2"), ("TOKIO_WORKER_THREADS", "2")];
    Run::of(sandbox.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_fleetdrift")]).envs(threads))
}

fn capped(sandbox: &Sandbox, arguments: &str) -> Run {
    capped_at(CAP_MIB, sandbox, arguments)
}

fn validate(text: &str) -> Run {
    capped(Sandbox::offline().write("in.yaml", text), "validate in.yaml")
}

#[track_caller]
fn passes(run: Run, words: &str) {
    let last = run.stdout.lines().last();
    assert!(
        run.code == 0 && run.stdout.contains(words),
        "wanted {words:?}: {} {last:?} {:.2000}",
        run.code,
        run.stderr
    );
}

/// With commas between them.
fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(", ")
}

/// `inner`, wrapped so many times.
fn nested(levels: usize, inner: &str, wrap: impl Fn(&str) -> String) -> String {
    (0..levels).fold(inner.to_owned(), |inner, _| wrap(&inner))
}

#[test]
fn the_cap_bites() {
    capped_at(256, &Sandbox::offline(), "validate /dev/zero").refused(&["out of memory"]);
}

#[test]
fn a_file_or_a_stream_has_a_size_limit() {
    let sandbox = Sandbox::offline();
    std::fs::File::create(sandbox.path("huge.yaml")).unwrap().set_len((512 << 20) + 1).unwrap();
    for command in ["validate huge.yaml", "spec diff huge.yaml huge.yaml", "check --live huge.yaml"] {
        capped_at(256, &sandbox, command).refused(&["limit of 512 MiB"]);
    }
    // A stream does not tell its size, so it is held until it passes the limit.
    capped_at(2560, &sandbox, "validate - < /dev/zero").refused(&["limit of 512 MiB"]);
}

#[test]
fn nesting_has_a_limit() {
    let lists = |levels| format!("{}{}", "[".repeat(levels), "]".repeat(levels));
    passes(validate(&(lists(100) + A_MANIFEST)), "0 errors");
    for deep in [lists(101), lists(1_000_000), "- ".repeat(1_000_000), "{a: ".repeat(1_000_000)] {
        validate(&deep).refused(&["nested more than 100 levels"]);
    }
    let by_alias = each(200, |n| format!("a{0}: &a{0} [*a{n}]", n + 1));
    validate(&format!("{{a0: &a0 x, {by_alias}}}")).refused(&["nested more than 100 levels"]);
    let sandbox = Sandbox::offline();
    sandbox.write("deep.json", format!("{{\"a\": {}}}", lists(1_000_000)));
    capped(&sandbox, "spec diff deep.json deep.json").refused(&["nested more than 127 levels"]);
}

#[test]
fn aliases_have_a_limit_however_large_their_document() {
    let doubling =
        |levels| format!("{{a0: &a0 x, {}}}", each(levels, |n| format!("a{0}: &a{0} [*a{n}, *a{n}]", n + 1)));
    passes(validate(&(doubling(9) + A_MANIFEST)), "0 errors");
    let long_text = format!("[&a {}, {}]", "x".repeat(100_000), each(20_000, |_| "*a".into()));
    for bomb in [doubling(10), doubling(60), long_text] {
        validate(&bomb).refused(&["aliases expand to more than 8 values for each byte"]);
    }
    validate(&format!("#{}\n{}", " ".repeat(8 << 20), doubling(60))).refused(&["4000000 in all"]);
}

#[test]
fn links_between_folders_do_not_multiply_the_walk() {
    let sandbox = Sandbox::offline();
    sandbox.write("30/web.yaml", "Resources: {Web: {Type: AWS::EC2::Instance}}");
    for level in 0..30 {
        std::fs::create_dir(sandbox.path(&level.to_string())).unwrap();
        for name in ["a", "b"] {
            symlink(sandbox.path(&(level + 1).to_string()), sandbox.path(&format!("{level}/{name}"))).unwrap();
        }
    }
    passes(capped(&sandbox, "validate 0"), "1 resource,");
}
