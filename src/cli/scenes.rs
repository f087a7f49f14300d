//! `motes scenes`

use super::terminal::{print_json, print_table};
use crate::Result;
use crate::scene::listing;

#[derive(clap::Args)]
pub struct Args {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let entries = listing::entries()?;
    if args.json {
        return print_json(&entries);
    }
    print_table(
        entries
            .into_iter()
            .map(|entry| [entry.name.into(), entry.family.into(), entry.description]),
    )
}
