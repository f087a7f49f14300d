//! One file for each file format.

pub mod built_in;
pub mod checkpoint;
mod columns;
mod extension;
pub mod flam3;
pub mod headings;
pub mod mesh;
mod numpy;
pub mod picture;
mod ply;
mod reading;
pub mod series;
mod snapshot;
pub mod table;
mod tipsy;
pub mod video;
pub mod vtu;
mod whole;

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

pub use extension::has_extension;
use reading::naming;
pub use reading::{Array, Physics, Request};
use serde::{Deserialize, Serialize};
pub use snapshot::{COLOR, Snapshot};
pub use whole::{UNFINISHED, unfinished_beside, write_whole};

use crate::{Error, Particles, Result};

/// Reads a particle file of any kind. `notes` gets anything that was assumed or passed over.
pub fn read(path: &Path, request: Request, notes: &mut Vec<String>) -> Result<Particles> {
    let unreadable = |cause| Error::reading(path, cause);
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    let mut source = BufReader::with_capacity(1 << 16, file);
    let start = source.fill_buf().map_err(unreadable)?;
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let mut own_notes = Vec::new();
    // Tipsy files go by many extensions and often by none, so the content decides first.
    let particles = if start.starts_with(checkpoint::MAGIC) {
        Err("this is a checkpoint; give its folder to `motes resume` or `motes view`".into())
    } else if start.starts_with(numpy::MAGIC) || extension == "npy" {
        numpy::read_npy(source, size, request, &mut own_notes)
    } else if extension == "npz" {
        numpy::read_npz(source, request, &mut own_notes)
    } else if tipsy::begins(start) || extension == "tipsy" {
        if !request.columns.is_empty() {
            return Err(Error::reading(path, "a Tipsy file has its own layout; remove `columns`"));
        }
        let parameters =
            companion(path).map(|file| built_in::read_text(&file, 1 << 20)).transpose()?;
        tipsy::read(source, size, parameters.as_deref(), request.physics, &mut own_notes)
    } else {
        table::read(source, request, &mut own_notes)
    };
    naming(path, particles, own_notes, notes)
}

/// The largest file that `read_array` takes.
const LARGEST_ARRAY: u64 = 4 << 30;

/// Reads a `.npy` array, a table's columns that `pick` chooses, or a picture as rows of RGBA from 0 to 1.
pub fn read_array(path: &Path, pick: &dyn table::Pick, notes: &mut Vec<String>) -> Result<Array> {
    let mut own_notes = Vec::new();
    let bytes = built_in::read(path, LARGEST_ARRAY)?;
    let array = match () {
        () if has_extension(path, &["npy"]) => numpy::read_array(&bytes),
        () if picture::is_picture(path) => picture::read(&bytes),
        () => table::read_matrix(&*bytes, pick, &mut own_notes),
    };
    naming(path, array, own_notes, notes)
}

/// The files that a scene means by `path`: those of a numbered series, or else itself and any
/// that belongs with it.
pub fn files_of(path: &Path) -> Vec<PathBuf> {
    series::members(path)
        .unwrap_or_else(|| [path.into()].into_iter().chain(companion(path)).collect())
}

/// The file beside `path` that belongs with it, if there is one.
fn companion(path: &Path) -> Option<PathBuf> {
    Some(tipsy::parameter_file(path)).filter(|companion| companion.is_file())
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// A text table
    Csv,
    /// For ParaView, with a .pvd time series
    Vtu,
    /// For Blender and splashsurf
    Ply,
    /// NumPy arrays, one for each column
    Npz,
    /// For pynbody and yt, with a .param file
    Tipsy,
}

impl Format {
    /// The extensions of its file, and of any that goes with it.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Csv => &["csv"],
            Self::Vtu => &["vtu"],
            Self::Ply => &["ply"],
            Self::Npz => &["npz"],
            Self::Tipsy => &["tipsy", "param"],
        }
    }

    /// Writes `snapshot` to `stem` with this format's extension.
    pub fn write(self, stem: &Path, snapshot: &Snapshot) -> Result<()> {
        let path = stem.with_extension(self.extensions()[0]);
        if self == Self::Tipsy {
            let parameters = tipsy::parameters(snapshot.physics);
            write_whole(&tipsy::parameter_file(&path), |out| out.write_all(parameters.as_bytes()))?;
        }
        write_whole(&path, |out| match self {
            Self::Csv => table::write(out, snapshot),
            Self::Vtu => vtu::write(out, snapshot.visible_part().as_ref().unwrap_or(snapshot)),
            Self::Ply => ply::write(out, snapshot.visible_part().as_ref().unwrap_or(snapshot)),
            Self::Npz => numpy::write_npz(out, snapshot),
            Self::Tipsy => tipsy::write(out, snapshot),
        })
    }
}

#[cfg(test)]
mod tests;
