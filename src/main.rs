//! The `eggladder` program.

/// Unlike the system's allocator, this can be told to return free memory, which the server does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    eggladder::cli::main()
}
