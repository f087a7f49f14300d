//! The `motes` command.

fn main() -> std::process::ExitCode {
    motes::main()
}
