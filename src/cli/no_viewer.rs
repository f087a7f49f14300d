//! What stands in for `motes view` and `motes render` in a build without the `viewer` feature.

use std::ffi::OsString;

use crate::{Error, Result};

pub const EXPLANATION: &str =
    "this Motes was built with --no-default-features, so it has no window and cannot draw";

#[derive(clap::Args)]
pub struct Args {
    #[arg(hide = true, allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

impl Args {
    /// The first argument, which may be a misspelt command.
    pub fn unknown_name(&self) -> Option<&str> {
        self.arguments.first()?.to_str()
    }
}

pub fn run(_args: Args) -> Result<()> {
    Err(Error::input(format!(
        "{EXPLANATION}. Use `motes run`, or build it again with the `viewer` feature"
    )))
}
