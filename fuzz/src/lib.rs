//! The modules that read input. They are included by path, since depending on fleetdrift would build the AWS SDK with
//! instrumentation.

#[path = "../../src/declared/mod.rs"]
pub mod declared;
#[path = "../../src/document/mod.rs"]
pub mod document;
#[path = "../../src/files.rs"]
pub mod files;
#[path = "../../src/model/mod.rs"]
pub mod model;
#[path = "../../src/shape/mod.rs"]
pub mod shape;
#[path = "../../src/spec/mod.rs"]
pub mod spec;

/// Keeps all work on the fuzzer's thread, so that an input always covers the same code.
pub fn one_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("there is no pool yet");
}

pub fn input(name: &str, bytes: &[u8]) -> files::Input {
    files::Input::Bytes(name.into(), bytes.into())
}
