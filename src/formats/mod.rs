//! One file for each file format.

pub mod bed;
pub mod built_in;
pub mod checkpoint;
mod columns;
mod extension;
mod extras;
pub mod flam3;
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
mod whole;

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use extension::has_extension;
pub use gadget::physics_of as gadget_physics;
use numpy::LARGEST_ARRAY;
pub use physics::{Cosmology, Physics};
use reading::naming;
pub use reading::{Array, Keep, Request};
use serde::{Deserialize, Serialize};
pub use snapshot::{COLOR, Snapshot};
pub use whole::{UNFINISHED, unfinished_beside, write_whole};

use crate::{Error, Result, ranks};

/// Reads a particle file of any kind. `notes` gets anything that was assumed or passed over.
pub fn read(path: &Path, request: Request, notes: &mut Vec<String>) -> Result<Snapshot> {
    read_with(path, request, |count| 0..count, notes).map(|(snapshot, _)| snapshot)
}

/// The same for this rank's run of its particles. Only from a GADGET snapshot does it read no more than those.
pub fn read_share(path: &Path, request: Request, notes: &mut Vec<String>) -> Result<Snapshot> {
    let (snapshot, is_cut) = read_with(path, request, ranks::share, notes)?;
    if !ranks::is_divided() {
        return Ok(snapshot);
    }
    let Snapshot { particles, .. } = &snapshot;
    let own = if is_cut {
        particles.like_the_other_ranks()
    } else {
        particles.select(&Vec::from_iter(ranks::share(particles.len())))
    };
    Ok(Snapshot { particles: own, ..snapshot })
}

/// Also says whether the reader has taken only the `share`.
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
    naming(path, snapshot, own_notes, notes).map(|snapshot| (snapshot, is_cut))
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
    naming(path, array, own_notes, notes)
}

/// The files that a scene means by `path`: those of a numbered series or of a snapshot in parts, or
/// else itself and any that belong with it.
pub fn files_of(path: &Path) -> Vec<PathBuf> {
    let whole =
        || [path.into()].into_iter().chain(companions(path).into_iter().flatten()).collect();
    series::members(path).or_else(|| gadget::files_of(path)).unwrap_or_else(whole)
}

/// A `stem`, which may have dots of its own, with an extension after it.
pub fn with_ending(stem: &Path, extension: &str) -> PathBuf {
    let mut name = stem.as_os_str().to_owned();
    name.extend([".", extension].map(std::ffi::OsStr::new));
    name.into()
}

/// The files of parameters and of ids beside `path`, where they exist.
fn companions(path: &Path) -> [Option<PathBuf>; 2] {
    [tipsy::parameter_file(path), tipsy::id_file(path)].map(|file| file.is_file().then_some(file))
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
            Self::Csv => write_whole(path, |out| table::write(out, snapshot)),
            Self::Vtu => write_whole(path, |out| vtu::write(out, &visible())),
            Self::Ply => write_whole(path, |out| ply::write(out, &visible())),
            Self::Npz => write_whole(path, |out| numpy::write_npz(out, snapshot)),
            Self::Tipsy => write_tipsy(path, snapshot),
            Self::Hdf5 => whole::fill_whole(path, |file| {
                gadget::write(file.path(), snapshot).map_err(std::io::Error::other)
            }),
        }
    }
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
            .require_sound()
            .map_err(|why| Error::input(format!("cannot write the particles: {why}")))?;
        Format::for_writing(path.as_ref())?.write(path.as_ref(), self)
    }
}

fn write_tipsy(path: &Path, snapshot: &Snapshot) -> Result<()> {
    let (parameters, id_file) =
        (tipsy::parameters(snapshot.physics.isolated()), tipsy::id_file(path));
    write_whole(&tipsy::parameter_file(path), |out| out.write_all(parameters.as_bytes()))?;
    match tipsy::ids(snapshot) {
        Some(ids) => write_whole(&id_file, |out| tipsy::write_ids(out, &ids))?,
        // One that is left from other particles would give these its ids.
        None => drop(std::fs::remove_file(id_file)),
    }
    write_whole(path, |out| tipsy::write(out, snapshot))
}

#[cfg(test)]
mod tests;
