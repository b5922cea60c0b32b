//! Modules on disk: which files count, overrides, how far reads reach, and what counts as a change.

use std::sync::Arc;

use fleetdrift::formats::terraform::files::{Checkout, Module, Reading};
use fleetdrift::formats::terraform::hcl::Body;

use super::syntax::outline;
use crate::support::binary::Sandbox;

fn module_of(files: &[(&str, &str)]) -> Arc<Module> {
    let sandbox = Sandbox::offline();
    for (name, text) in files {
        sandbox.write(name, text);
    }
    Checkout::new(&sandbox.path("")).reading().module(&sandbox.path(""))
}

fn blocks(module: &Module) -> String {
    outline(&Body { arguments: Vec::new(), blocks: module.blocks.clone() }).join("\n")
}

/// Each without its folder.
fn errors(module: &Module) -> Vec<String> {
    let folder = regex::Regex::new(r"/\S*/").unwrap();
    module.errors.iter().map(|error| folder.replace_all(&error.to_string(), "").into()).collect()
}

#[test]
fn a_module_is_its_folders_code_and_opentofus_files_hide_terraforms() {
    let module = module_of(&[
        ("a.tf", "hidden {}"),
        ("a.tofu", "a {}"),
        ("a.tf.json", r#"{"variable": {"json": {}}}"#),
        ("b.tf", "b {}"),
        (".c.tf", "hidden {}"),
        ("b.tf~", "backup {}"),
        ("b.tftest.hcl", "run {}"),
        ("inner.tf/d.tf", "inner {}"),
    ]);
    assert_eq!((blocks(&module).as_str(), errors(&module)), ("1 variable json\n1 a\n1 b", vec![]));
}

#[test]
fn a_broken_file_spoils_no_other_and_a_repeated_name_is_an_error() {
    let module = module_of(&[("a.tf", "\nbroken {"), ("b.tf", "module m {}"), ("c.tf", "\n\nmodule m {}")]);
    assert_eq!(blocks(&module), "1 module m\n3 module m");
    let wanted = ["a.tf:2: this `{` is never closed", "c.tf:3: module m is also declared at b.tf:1; keep one"];
    assert_eq!(errors(&module), wanted);
}

#[test]
fn overrides_apply_last_and_in_the_order_of_their_names() {
    let base = r#"resource a b {
  kept = 1
  size = 1
  dynamic disk {}
  other {}
  lifecycle {
    ignore_changes  = ["kept"]
    prevent_destroy = true
  }
}
provider aws { alias = "b" }
locals { a = 1 }
locals { b = 1 }
terraform {
  cloud {}
}"#;
    let first = "resource a b {\n size = 2\n disk { a = 1 }\n lifecycle { ignore_changes = [] }\n}\n\
        locals { b = 2 }\nprovider aws { region = 1 }\nterraform {\n backend local {}\n}\nmodule absent {}";
    let last = r#"{"resource": {"a": {"b": {"size": 3, "lifecycle": {"prevent_destroy": false}}}}}"#;
    let module = module_of(&[("a_override.tf", first), ("override.tf.json", last), ("z.tf", base)]);
    let wanted = r#"1 resource a.b
  2 kept = 1
  1 size = 3
  5 other
  6 lifecycle
    7 ignore_changes = ["kept"]
    1 prevent_destroy = false
  3 disk
    3 a = 1
11 provider aws
  11 alias = "b"
12 locals
  12 a = 1
  6 b = 2
14 terraform
  9 backend local
7 provider aws
  7 region = 1"#;
    assert_eq!(blocks(&module), wanted);
    assert_eq!(errors(&module), ["a_override.tf:11: no other file has the block that this one overrides"]);
}

#[test]
#[cfg(unix)]
fn reads_reach_the_repositorys_root_and_no_further() {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::offline();
    for name in ["outside/a.tf", "repo/.git/config", "repo/shared/boot.sh", "repo/app/terraform.tfstate"] {
        sandbox.write(name, "a {}");
    }
    symlink(sandbox.path("outside"), sandbox.path("repo/app/out")).unwrap();
    symlink("../../outside/a.tf", sandbox.path("repo/app/linked.tf")).unwrap();
    symlink("terraform.tfstate", sandbox.path("repo/app/innocent")).unwrap();
    assert!(sandbox.program("mkfifo").arg("repo/app/pipe.tf").status().unwrap().success());
    std::fs::File::create(sandbox.path("repo/app/large")).unwrap().set_len((16 << 20) + 1).unwrap();
    let checkout = Checkout::new(&sandbox.path("repo/app"));
    let reading = checkout.reading();
    let file = |path: &str| reading.file(&checkout.folder().join(path));

    assert_eq!(&*file("../shared/boot.sh").unwrap(), b"a {}");
    for (path, words) in [
        ("../../outside/a.tf", "outside the repository"),
        ("../../outside/absent", "outside the repository"),
        (sandbox.path("outside/a.tf").to_str().unwrap(), "outside the repository"),
        ("out/a.tf", "outside the repository"),
        ("../.git/config", "Git's own files"),
        ("innocent", "a state"),
        ("pipe.tf", "not a regular file"),
        ("large", "limit of 16 MiB"),
    ] {
        assert!(file(path).unwrap_err().reason.contains(words), "{path}");
    }
    let module = reading.module(&checkout.folder());
    assert_eq!((module.blocks.len(), module.errors.len()), (0, 2));
    assert_eq!(
        errors(&reading.module(&checkout.folder().join("out"))),
        ["out: cannot be read: it is outside the repository"]
    );
    let absent = reading.module(&checkout.folder().join("absent"));
    assert!(!absent.has_files && absent.errors.is_empty());
}

#[test]
fn a_reading_is_changed_by_what_it_read_or_looked_for_and_by_nothing_else() {
    let sandbox = Sandbox::offline();
    sandbox.write("app/main.tf", "a {}").write("app/boot.sh", "one");
    let checkout = Checkout::new(&sandbox.path(""));
    let read = || -> (Reading, Arc<Module>) {
        checkout.refresh();
        let reading = checkout.reading();
        let module = reading.module(&sandbox.path("app"));
        for name in ["app/boot.sh", "app/later.sh"] {
            let _ = reading.file(&sandbox.path(name));
        }
        (reading, module)
    };
    for (name, text, is_change, is_parsed_again) in [
        ("app/README.md", "words", false, false),
        ("app/main.tf", "a {}", false, false),
        ("app/main.tf", "b {}", true, true),
        ("app/more.tf", "", true, true),
        ("app/boot.sh", "two", true, false),
        ("app/later.sh", "", true, false),
    ] {
        let (reading, module) = read();
        sandbox.write(name, text);
        assert_eq!((!reading.is_unchanged(), !Arc::ptr_eq(&module, &read().1)), (is_change, is_parsed_again), "{name}");
    }
}

#[test]
#[cfg(unix)]
fn a_checkout_follows_a_symlink_that_is_moved() {
    let sandbox = Sandbox::offline();
    sandbox.write("one/main.tf", "one {}").write("two/main.tf", "two {}");
    std::os::unix::fs::symlink("one", sandbox.path("current")).unwrap();
    let checkout = Checkout::new(&sandbox.path("current"));
    let reading = checkout.reading();
    assert_eq!(blocks(&reading.module(&checkout.folder())), "1 one");

    std::fs::remove_file(sandbox.path("current")).unwrap();
    std::os::unix::fs::symlink("two", sandbox.path("current")).unwrap();
    assert!(!reading.is_unchanged());
    checkout.refresh();
    let module = checkout.reading().module(&checkout.folder());
    assert_eq!(blocks(&module), "1 two");
    assert_eq!(&*module.blocks[0].at.file, sandbox.path("current/main.tf").to_str().unwrap());
}
