//! `motes completions`

use super::terminal::print;
use crate::Result;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "motes", &mut script);
    print(String::from_utf8_lossy(&script))
}
