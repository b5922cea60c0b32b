//! What the fuzz targets share.

use fleetdrift::files::Input;

/// Keeps all work on the fuzzer's thread, so that an input always covers the same code.
pub fn one_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("there is no pool yet");
}

pub fn input(name: &str, bytes: &[u8]) -> Input {
    Input::Bytes(name.into(), bytes.into())
}
