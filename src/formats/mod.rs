//! File formats, each in a file or folder of its own. This file chooses the reader for a path.

mod atomic;
pub mod bed;
pub mod built_in;
mod capacity;
pub mod checkpoint;
mod columns;
mod extension;
mod extras;
pub mod flam3;
mod format;
mod gadget;
pub mod headings;
pub mod mesh;
pub mod named_columns;
mod numpy;
mod physics;
pub mod picture;
mod ply;
mod reading;
pub mod series;
mod snapshot;
pub mod table;
mod tipsy;
pub mod video;
pub mod vtu;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use atomic::{UNFINISHED, unfinished_beside, write_atomically};
pub use extension::has_extension;
pub use format::Format;
pub use gadget::physics_of as gadget_physics;
use numpy::LARGEST_ARRAY;
pub use physics::{Cosmology, Physics};
use reading::attribute_to_file;
pub use reading::{Array, Keep, Request};
pub use snapshot::{COLOR, Snapshot};

use crate::{Error, Result, ranks};

/// Reads a particle file of any kind. `notes` gets anything that was assumed or passed over.
pub fn read(path: &Path, request: Request, notes: &mut Vec<String>) -> Result<Snapshot> {
    read_with(path, request, |count| 0..count, notes).map(|(snapshot, _)| snapshot)
}

/// Reads this rank's share of a particle file. Of a GADGET snapshot only that share is read; any other file
/// is read whole and then cut.
pub fn read_share(path: &Path, request: Request, notes: &mut Vec<String>) -> Result<Snapshot> {
    let (snapshot, is_cut) = read_with(path, request, ranks::share, notes)?;
    if !ranks::is_divided() {
        return Ok(snapshot);
    }
    let Snapshot { particles, .. } = &snapshot;
    let own = if is_cut {
        particles.consistent_across_ranks()
    } else {
        particles.select(&Vec::from_iter(ranks::share(particles.len())))
    };
    Ok(Snapshot { particles: own, ..snapshot })
}

/// Chooses the reader. The flag says whether it has read only the rows that `share` picks.
fn read_with(
    path: &Path,
    request: Request,
    share: fn(usize) -> Range<usize>,
    notes: &mut Vec<String>,
) -> Result<(Snapshot, bool)> {
    let unreadable = |cause| Error::reading(path, cause);
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    let mut source = BufReader::with_capacity(1 << 16, file);
    let start = source.fill_buf().map_err(unreadable)?;
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let (mut own_notes, mut is_cut) = (Vec::new(), false);
    let as_asked = |particles| Snapshot::of(particles, request.physics);
    let own_layout = |name: &str| match request.columns {
        [] => Ok(()),
        _ => {
            Err(Error::reading(path, format!("a {name} file has its own layout; remove `columns`")))
        }
    };
    // Tipsy's and GADGET's files go by many extensions and often by none, so the content decides first.
    let snapshot = if start.starts_with(checkpoint::MAGIC) {
        Err("this is a checkpoint; give its folder to `motes resume` or `motes view`".into())
    } else if start.starts_with(numpy::MAGIC) || extension == "npy" {
        numpy::read_npy(source, size, request, &mut own_notes).map(as_asked)
    } else if extension == "npz" {
        numpy::read_npz(source, request, &mut own_notes)
    } else if gadget::begins(start) || Format::of(path) == Some(Format::Hdf5) {
        own_layout("GADGET")?;
        is_cut = true;
        gadget::read(path, request, share, &mut own_notes)
    } else if tipsy::begins(start) || extension == "tipsy" {
        own_layout("Tipsy")?;
        tipsy::read(source, size, &tipsy_companions(path)?, request, &mut own_notes)
    } else if let Some(Format::Vtu | Format::Ply) = Format::of(path) {
        Err("Motes writes this format for drawing, and does not read it; use csv, npz, hdf5 or tipsy".into())
    } else {
        table::read(source, request, &mut own_notes).map(as_asked)
    };
    attribute_to_file(path, snapshot, own_notes, notes).map(|snapshot| (snapshot, is_cut))
}

fn tipsy_companions(path: &Path) -> Result<tipsy::Companions> {
    let [parameters, ids] = companions(path);
    Ok(tipsy::Companions {
        parameters: parameters.map(|file| built_in::read_text(&file, 1 << 20)).transpose()?,
        ids: ids.map(|file| built_in::read(&file, LARGEST_ARRAY).map(Into::into)).transpose()?,
    })
}

/// Reads a `.npy` array, a table's columns that `pick` chooses, or a picture as rows of RGBA from 0 to 1.
pub fn read_array(path: &Path, pick: &dyn table::Pick, notes: &mut Vec<String>) -> Result<Array> {
    let mut own_notes = Vec::new();
    let bytes = built_in::read(path, LARGEST_ARRAY)?;
    let array = match () {
        () if has_extension(path, &["npy"]) => numpy::read_array(&bytes),
        () if picture::is_picture(path) => picture::read(&bytes),
        () => table::read_matrix(&*bytes, pick, &mut own_notes),
    };
    attribute_to_file(path, array, own_notes, notes)
}

/// The files that a scene means by `path`: those of a numbered series or of a snapshot in parts, or
/// else itself and any that belong with it.
pub fn files_of(path: &Path) -> Vec<PathBuf> {
    let whole =
        || [path.into()].into_iter().chain(companions(path).into_iter().flatten()).collect();
    series::members(path).or_else(|| gadget::files_of(path)).unwrap_or_else(whole)
}

/// The files of parameters and of ids beside `path`, where they exist.
fn companions(path: &Path) -> [Option<PathBuf>; 2] {
    [tipsy::parameter_file(path), tipsy::id_file(path)].map(|file| file.is_file().then_some(file))
}

impl Snapshot {
    /// Reads a table, or a NumPy, Tipsy or GADGET file, with its numbers as they stand. `notes` gets
    /// anything that was assumed or passed over.
    pub fn read(path: impl AsRef<Path>, notes: &mut Vec<String>) -> Result<Self> {
        read(path.as_ref(), Request { keep: Keep::Everything, ..Request::default() }, notes)
    }

    /// Writes the format that the file's extension names, in place of any file that is there.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        self.particles
            .require_valid()
            .map_err(|why| Error::input(format!("cannot write the particles: {why}")))?;
        Format::for_writing(path.as_ref())?.write(path.as_ref(), self)
    }
}

#[cfg(test)]
mod tests;
