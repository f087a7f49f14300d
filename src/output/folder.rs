//! Which files in a folder are a run's, and keeping the others safe.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::formats::{UNFINISHED, write_whole};
use crate::{Error, Result, Scene};

pub const SCENE: &str = "scene.toml";
pub const DIAGNOSTICS: &str = "diagnostics.csv";

/// The first line of a `scene.toml` that Motes wrote, which tells it from a user's own.
const SIGNATURE: &str = "# The scene of this run, as Motes resolved it.";

fn is_own(name: &str) -> bool {
    [SCENE, DIAGNOSTICS, "final.csv"].contains(&name) || name.starts_with(UNFINISHED)
}

pub struct Folder {
    path: PathBuf,
}

impl Folder {
    /// Checks that a new run may use `path`. Nothing is made or removed yet.
    pub fn for_new_run(path: &Path, scene: &Scene, force: bool) -> Result<Self> {
        let (folder, shown) = (Self { path: path.into() }, path.display());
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
        match own.first() {
            Some(file) if !force => Err(Error::input(format!(
                "{shown} already holds a run ({} is there). Use --force to replace it",
                file.file_name().unwrap_or_default().display()
            ))),
            _ => Ok(folder),
        }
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
    pub(super) fn begin(&self, scene: &Scene) -> Result<()> {
        let text = scene.to_toml()?;
        fs::create_dir_all(&self.path).map_err(|cause| Error::writing(&self.path, cause))?;
        for file in self.own_files() {
            fs::remove_file(&file).map_err(|cause| Error::writing(&file, cause))?;
        }
        write_whole(&self.join(SCENE), |out| write!(out, "{SIGNATURE}\n{text}"))
    }
}
