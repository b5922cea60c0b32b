//! The `fleetdrift` binary.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // A scan frees much on other threads than made it. Giving that back at once saves a quarter of the peak memory, for
    // a tenth more time.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    mimalloc::option_set(mimalloc::sys::mi_option_page_full_retain, 0);
    fleetdrift::cli::main()
}
