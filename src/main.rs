//! The `rastrum` command.

fn main() -> std::process::ExitCode {
    rastrum::cli::main()
}
