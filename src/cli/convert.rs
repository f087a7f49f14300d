//! `motes convert`

use std::path::PathBuf;

use super::terminal::{note, print};
use crate::families::nbody::Units;
use crate::formats::{self, Format, Keep, Physics, Request};
use crate::text::grouped;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// A table, or a NumPy, Tipsy or GADGET file
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write, whose name ends in .csv, .npz, .hdf5, .tipsy, .vtu or .ply
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// The units to write in. A file that states none is taken to be in them [default: the file's own]
    #[arg(long, value_enum)]
    units: Option<Units>,
    /// A table's columns in order, where its header does not say
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    columns: Vec<String>,
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(Args { input, output, units, columns, force }: Args) -> Result<()> {
    let format = Format::for_writing(&output)?;
    if let Some(taken) = format.files_at(&output).iter().find(|file| !force && file.exists()) {
        return Err(Error::input(format!(
            "{} exists; give --force to replace it",
            taken.display()
        )));
    }
    let physics = units.map_or(Physics::default(), Units::physics);
    let request =
        Request { physics, columns: &columns, keep: Keep::Everything, ..Request::default() };
    let mut notes = Vec::new();
    let snapshot = formats::read(&input, request, &mut notes)?;
    notes.into_iter().chain(format.losses(&snapshot)).for_each(note);
    format.write(&output, &snapshot)?;
    let count = grouped(snapshot.particles.len() as u64);
    print(format!("Wrote {}, with {count} particles", output.display()))
}
