//! Particle files.

mod columns;
pub mod table;
mod whole;

use std::fs::File;
use std::path::Path;

pub use columns::Mass;
pub use whole::{UNFINISHED, write_whole};

use crate::{Error, Particles, Result};

/// Reads a particle file. `notes` gets anything that was assumed or passed over.
pub fn read(path: &Path, mass: Mass, notes: &mut Vec<String>) -> Result<Particles> {
    let file = File::open(path).map_err(|cause| Error::reading(path, cause))?;
    let mut own_notes = Vec::new();
    let particles = table::read(file, mass, &mut own_notes);
    notes.extend(own_notes.into_iter().map(|note| format!("{}: {note}", path.display())));
    particles.map_err(|why| Error::input(format!("{}: {why}", path.display())))
}
