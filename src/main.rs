//! The `snowlink` command.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // By default, freed memory is kept for a second. In that time many batches of clicks, large
    // answers and password hashes come and go, and the process would hold them all.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 10);
    snowlink::cli::main()
}
