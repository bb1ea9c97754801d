//! The `snowlink` command.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // By default, freed memory is kept for a second, which is as long as a batch of clicks lives:
    // the process would hold two.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 100);
    snowlink::cli::main()
}
