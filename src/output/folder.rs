//! Which files in a folder are a run's, and keeping the others safe.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::formats::{Format, UNFINISHED, mesh, write_whole};
use crate::scene::copy::SIGNATURE;
use crate::{Error, Result, Scene};

pub const SCENE: &str = "scene.toml";
pub const DIAGNOSTICS: &str = "diagnostics.csv";
pub const GAUGES: &str = "gauges.csv";
const SOLIDS: &str = "solids.stl";
pub const CHECKPOINT: &str = "checkpoint.motes";
/// The snapshots' true times, as a table and for ParaView.
pub const TIMES: &str = "times.csv";
pub const SERIES: &str = "series.pvd";
pub const FINAL: &str = "final";

pub fn snapshot_stem(index: usize) -> String {
    format!("snapshot-{index:06}")
}

fn is_own(name: &str) -> bool {
    let is_state = |(stem, extension): (&str, &str)| {
        let index = stem.strip_prefix("snapshot-").and_then(|index| index.parse().ok());
        (stem == FINAL || index.is_some_and(|index| snapshot_stem(index) == stem))
            && Format::EXTENSIONS.contains(&extension)
    };
    [SCENE, DIAGNOSTICS, GAUGES, SOLIDS, CHECKPOINT, TIMES, SERIES].contains(&name)
        || name.starts_with(UNFINISHED)
        || name.split_once('.').is_some_and(is_state)
}

pub struct Folder {
    path: PathBuf,
    /// Held while the run lasts.
    lock: Option<File>,
}

impl Folder {
    /// Checks that a new run may use `path`. Nothing is made or removed yet.
    pub fn for_new_run(path: &Path, scene: &Scene, force: bool) -> Result<Self> {
        let (folder, shown) = (Self { path: path.into(), lock: None }, path.display());
        let refuse = |why: String| Err(Error::input(why + "; choose another folder with -o"));
        if path.exists() && !path.is_dir() {
            return refuse(format!("{shown} is a file"));
        }
        let own = folder.own_files();
        let is_signed =
            fs::read_to_string(folder.join(SCENE)).is_ok_and(|text| text.starts_with(SIGNATURE));
        let inputs: Vec<_> = scene.family().files().iter().flat_map(fs::canonicalize).collect();
        if let Some(file) =
            own.iter().find(|file| fs::canonicalize(file).is_ok_and(|f| inputs.contains(&f)))
        {
            return refuse(format!("the run would overwrite its own input, {}", file.display()));
        }
        if folder.join(SCENE).exists() && !is_signed {
            return refuse(format!(
                "{shown} has a {SCENE} that Motes did not write, and a run would replace it"
            ));
        }
        let Some(file) = own.first().filter(|_| !force) else { return Ok(folder) };
        Err(Error::input(match is_signed {
            true => format!(
                "{shown} already holds a run. Continue it with `motes resume`, or replace it with --force"
            ),
            false => format!(
                "{} has a name that a run uses. Choose another folder, or remove it with --force",
                file.display()
            ),
        }))
    }

    /// Takes over the folder of a run that has stopped.
    pub fn for_resuming(path: &Path) -> Result<Self> {
        let mut folder = Self { path: path.into(), lock: None };
        folder.take_lock()?;
        Ok(folder)
    }

    /// Keeps two runs from writing to one folder, on systems that can lock one.
    fn take_lock(&mut self) -> Result<()> {
        self.lock = File::open(&self.path).ok();
        match self.lock.as_ref().map(File::try_lock) {
            Some(Err(TryLockError::WouldBlock)) => Err(Error::input(format!(
                "another Motes is still running in {}",
                self.path.display()
            ))),
            _ => Ok(()),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes the run's files whose names `is_wanted` picks, the checkpoint first.
    pub(super) fn remove(&self, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        let files = self.own_files();
        let mut picked = files
            .iter()
            .filter(|file| is_wanted(&file.file_name().unwrap_or_default().to_string_lossy()));
        picked
            .try_for_each(|file| fs::remove_file(file).map_err(|cause| Error::writing(file, cause)))
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.join(name)
    }

    fn own_files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        let own = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_own));
        let mut files: Vec<_> = own.map(|entry| entry.path()).collect();
        files.sort();
        files
    }

    /// Makes the folder, clears an earlier run out of it, and saves the scene there.
    pub(super) fn begin(&mut self, scene: &Scene) -> Result<()> {
        let text = scene.to_toml()?;
        fs::create_dir_all(&self.path).map_err(|cause| Error::writing(&self.path, cause))?;
        self.take_lock()?;
        self.remove(|_| true)?;
        let solids = scene.family().solids();
        if !solids.is_empty() {
            write_whole(&self.join(SOLIDS), |out| mesh::write_stl(out, &solids))?;
        }
        write_whole(&self.join(SCENE), |out| write!(out, "{SIGNATURE}\n{text}"))
    }
}
