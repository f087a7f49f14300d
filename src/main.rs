//! The `motes` command.

fn main() -> std::process::ExitCode {
    motes::main()
}

/// It keeps large blocks for reuse, so that copying a large state does not fault in every page anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
