//! The `eggladder` program.

fn main() -> std::process::ExitCode {
    eggladder::cli::main()
}
