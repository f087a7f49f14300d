//! The formats that a snapshot can be written in, and choosing the writer for each.

use std::borrow::Cow;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::atomic::{fill_atomically, write_atomically};
use super::extension::with_ending;
use super::snapshot::Snapshot;
use super::{gadget, headings, numpy, ply, table, tipsy, vtu};
use crate::{Error, Result};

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
    /// GADGET's, for h5py, pynbody and yt
    #[value(alias = "h5")]
    Hdf5,
}

impl Format {
    /// The extensions of its file, and of any that goes with it.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Csv => &["csv"],
            Self::Vtu => &["vtu"],
            Self::Ply => &["ply"],
            Self::Npz => &["npz"],
            Self::Tipsy => &["tipsy", "param", "tipsy.iord"],
            Self::Hdf5 => &["hdf5"],
        }
    }

    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        clap::ValueEnum::from_str(path.extension()?.to_str()?, true).ok()
    }

    /// The same, or an error that lists the extensions.
    pub fn for_writing(path: &Path) -> Result<Self> {
        let endings = ".csv, .npz, .hdf5, .tipsy, .vtu or .ply";
        Self::of(path).ok_or_else(|| {
            Error::input(format!("{}: the name must end in {endings}", path.display()))
        })
    }

    /// The file in this format that has this stem.
    pub fn file(self, stem: &Path) -> PathBuf {
        with_ending(stem, self.extensions()[0])
    }

    /// Every file that writing to `path` may make.
    pub fn files_at(self, path: &Path) -> Vec<PathBuf> {
        let companions =
            (self == Self::Tipsy).then(|| [tipsy::parameter_file(path), tipsy::id_file(path)]);
        [path.into()].into_iter().chain(companions.into_iter().flatten()).collect()
    }

    /// Notes of what a file in this format would not hold of `snapshot`.
    pub fn losses(self, snapshot: &Snapshot) -> Vec<String> {
        let (Snapshot { particles, arrays, physics, .. }, mut notes) = (snapshot, Vec::new());
        let columns = particles.columns.iter().map(|column| column.name.as_str());
        let columns = columns.filter(|name| self == Self::Tipsy && !tipsy::COLUMNS.contains(name));
        let arrays = arrays.iter().map(|(name, _)| name.as_str()).filter(|_| self != Self::Npz);
        let left_out: Vec<_> = columns.chain(arrays).collect();
        if !left_out.is_empty() {
            notes.push(format!("this format has no place for {}", headings::listed(&left_out)));
        }
        if self != Self::Hdf5 && (physics.box_size.is_some() || physics.cosmology.is_some()) {
            notes.push("this format has no place for the periodic box or the cosmology".into());
        }
        let system =
            physics.isolated().system.filter(|_| !matches!(self, Self::Hdf5 | Self::Tipsy));
        notes
            .extend(system.map(|system| format!("this format states no units. They are {system}")));
        notes
    }

    pub fn write(self, path: &Path, snapshot: &Snapshot) -> Result<()> {
        let visible = || snapshot.visible_part().map_or(Cow::Borrowed(snapshot), Cow::Owned);
        match self {
            Self::Csv => write_atomically(path, |out| table::write(out, snapshot)),
            Self::Vtu => write_atomically(path, |out| vtu::write(out, &visible())),
            Self::Ply => write_atomically(path, |out| ply::write(out, &visible())),
            Self::Npz => write_atomically(path, |out| numpy::write_npz(out, snapshot)),
            Self::Tipsy => write_tipsy(path, snapshot),
            Self::Hdf5 => fill_atomically(path, |file| {
                gadget::write(file.path(), snapshot).map_err(std::io::Error::other)
            }),
        }
    }
}

fn write_tipsy(path: &Path, snapshot: &Snapshot) -> Result<()> {
    let (parameters, id_file) =
        (tipsy::parameters(snapshot.physics.isolated()), tipsy::id_file(path));
    write_atomically(&tipsy::parameter_file(path), |out| out.write_all(parameters.as_bytes()))?;
    match tipsy::ids(snapshot) {
        Some(ids) => write_atomically(&id_file, |out| tipsy::write_ids(out, &ids))?,
        // One that is left from other particles would give these its ids.
        None => drop(std::fs::remove_file(id_file)),
    }
    write_atomically(path, |out| tipsy::write(out, snapshot))
}
