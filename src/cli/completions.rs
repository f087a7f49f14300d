//! `iter completions`

use clap::CommandFactory;

use super::Cli;
use super::terminal::print;
use crate::Result;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "motes", &mut script);
    print(String::from_utf8_lossy(&script))
}
