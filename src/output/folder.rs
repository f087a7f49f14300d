//! Claiming a folder for a run, without harming any file that the run did not write. In a divided run, the
//! first rank does this for all of them.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::contents::{CHECKPOINT, Contents, DIAGNOSTICS, SCENE, SOLIDS, checkpoint_parts_in};
use super::{RunRecord, Schedule};
use crate::formats::{UNFINISHED, mesh, write_atomically};
use crate::scene::bundle::Bundle;
use crate::scene::copy::SIGNATURE;
use crate::simulation::Checkpoint;
use crate::{Error, Overrides, Result, Scene, ranks};

pub struct Folder {
    path: PathBuf,
    /// Held while the run lasts.
    lock: Option<File>,
}

/// A folder that a new run may use. Nothing in it has been made or removed yet.
pub struct NewFolder {
    folder: Folder,
    bundle: Bundle,
    /// The files of the earlier run in this folder, which will be removed.
    replaced: Vec<PathBuf>,
    /// The copies of input files that are the new run's.
    pub(super) inputs: Vec<PathBuf>,
}

impl NewFolder {
    /// `end` is the time that the run is likely to reach.
    pub fn check(
        path: &Path,
        scene: &Scene,
        schedule: &Schedule,
        end: f64,
        force: bool,
    ) -> Result<Self> {
        let (folder, shown) = (Folder { path: path.into(), lock: None }, path.display());
        let refuse = |why: String| Err(Error::input(why + "; choose another folder with -o"));
        if !ranks::is_first() {
            return Ok(Self {
                folder,
                bundle: Bundle::plan(scene, path),
                replaced: Vec::new(),
                inputs: Vec::new(),
            });
        }
        if path.exists() && !path.is_dir() {
            return refuse(format!("{shown} is a file"));
        }
        let is_signed =
            fs::read_to_string(folder.join(SCENE)).is_ok_and(|text| text.starts_with(SIGNATURE));
        if folder.has(SCENE) && !is_signed {
            return refuse(format!(
                "{shown} has a {SCENE} that Motes did not write, and a run would replace it"
            ));
        }
        let bundle = Bundle::plan(scene, path);
        let (in_place, copied): (Vec<_>, Vec<_>) =
            bundle.inputs.iter().partition(|input| input.is_in_place);
        let inputs = copied.iter().map(|input| input.place.clone()).collect();
        let mut planned = Contents { inputs, ..schedule.contents(scene, end) };
        // Without its checkpoint, a run is taken to be like the new one, but for its snapshots.
        let former = folder
            .run_contents()
            .or_else(|| is_signed.then(|| planned.clone().with_any_snapshots(path)));
        let mut replaced: Vec<_> = former.iter().flat_map(Contents::files).collect();
        replaced.extend(former.iter().flat_map(|_| checkpoint_parts_in(path)));

        for input in in_place {
            if former.as_ref().is_some_and(|former| former.inputs.contains(&input.place)) {
                replaced.retain(|file| *file != input.place);
                planned.inputs.push(input.place.clone());
            } else if replaced
                .iter()
                .cloned()
                .chain(planned.files())
                .any(|file| file == input.place)
            {
                let file = folder.join(&input.place);
                return refuse(format!(
                    "the run would overwrite its own input, {}",
                    file.display()
                ));
            }
        }
        if former.is_some() && !force {
            return Err(Error::input(format!(
                "{shown} already holds a run. Continue it with `motes resume`, or replace it with --force"
            )));
        }
        folder.require_room_for(&planned, former.as_ref())?;
        Ok(Self { folder, bundle, replaced, inputs: planned.inputs })
    }

    /// Makes the folder, clears an earlier run out of it, and saves the scene and its files there.
    /// Returns the folder, and the scene as it was saved.
    pub(super) fn begin(self, scene: &Scene) -> Result<(Folder, String)> {
        let Self { mut folder, bundle, replaced, .. } = self;
        let text = bundle.to_toml(scene)?;
        if !ranks::is_first() {
            return Ok((folder, text));
        }
        fs::create_dir_all(&folder.path).map_err(|cause| Error::writing(&folder.path, cause))?;
        folder.take_lock()?;
        folder.remove(replaced.into_iter().filter(|file| file != Path::new(SCENE)))?;
        write_atomically(&folder.join(SCENE), |out| write!(out, "{SIGNATURE}\n{text}"))?;
        // A pipe cannot be read a second time.
        for input in
            bundle.inputs.iter().filter(|input| !input.is_in_place && input.source.is_file())
        {
            let copy = folder.join(&input.place);
            fs::create_dir_all(copy.parent().unwrap_or(&copy))
                .map_err(|cause| Error::writing(&copy, cause))?;
            write_atomically(&copy, |out| {
                io::copy(&mut File::open(&input.source)?, out).map(drop)
            })?;
        }
        let solids = scene.family().solids();
        if !solids.is_empty() {
            write_atomically(&folder.join(SOLIDS), |out| mesh::write_stl(out, &solids))?;
        }
        Ok((folder, text))
    }
}

impl Folder {
    /// Takes over the folder of the checkpoint at `path`, whose run has stopped.
    pub fn for_resuming(path: &Path) -> Result<Self> {
        let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
        let mut folder = Self { path: parent.unwrap_or(".".as_ref()).into(), lock: None };
        folder.take_lock()?;
        Ok(folder)
    }

    /// Refuses to continue the checkpoint at `path` here if the files here are another run's.
    pub fn require_run_of(
        &self,
        path: &Path,
        checkpoint: &Checkpoint,
        record: &RunRecord,
    ) -> Result<()> {
        let diagnostics = record.logs.iter().find(|log| !log.is_of_gauges());
        let logs_agree =
            diagnostics.is_none_or(|log| log.agrees_with(&self.join(DIAGNOSTICS), &record.first));
        let is_same_run = |own: Checkpoint| {
            own.scene_text() == checkpoint.scene_text()
                && RunRecord::of(&own).is_ok_and(|own| own.first == record.first)
        };
        let is_at_home = path.ends_with(CHECKPOINT)
            || if self.has(CHECKPOINT) {
                Checkpoint::open(&self.join(CHECKPOINT)).is_ok_and(is_same_run)
            } else {
                let contents =
                    record.contents(&checkpoint.scene(&Overrides::default())?, &self.path);
                self.has(DIAGNOSTICS) || !contents.files().any(|file| self.has(file))
            };
        if logs_agree && is_at_home || !ranks::is_first() {
            return Ok(());
        }
        Err(Error::input(format!(
            "{} is from a different run than the other files in {}, and continuing it there would overwrite them. Move it to an empty folder, and resume it there",
            path.display(),
            self.path.display()
        )))
    }

    /// Refuses to write `planned` over files that are not among the `former` run's.
    pub(super) fn require_room_for(
        &self,
        planned: &Contents,
        former: Option<&Contents>,
    ) -> Result<()> {
        let former: HashSet<_> = former.into_iter().flat_map(Contents::files).collect();
        match planned
            .files()
            .find(|file| ranks::is_first() && !former.contains(file) && self.has(file))
        {
            Some(file) => Err(Error::input(format!(
                "the run would overwrite {}, which no run here wrote. Move that file, or use another folder",
                self.join(file).display()
            ))),
            None => Ok(()),
        }
    }

    /// What the run here has written, by its checkpoint.
    fn run_contents(&self) -> Option<Contents> {
        let checkpoint = Checkpoint::open(&self.join(CHECKPOINT)).ok()?;
        let scene = checkpoint.scene(&Overrides::default()).ok()?;
        Some(RunRecord::of(&checkpoint).ok()?.contents(&scene, &self.path))
    }

    /// Keeps two runs from writing to one folder, on systems that can lock one.
    fn take_lock(&mut self) -> Result<()> {
        self.lock = File::open(&self.path).ok().filter(|_| ranks::is_first());
        match self.lock.as_ref().map(File::try_lock) {
            Some(Err(TryLockError::WouldBlock)) => Err(Error::input(format!(
                "another Motes is still running in {}",
                self.path.display()
            ))),
            _ => Ok(()),
        }
    }

    /// Waits until the first rank has made it, and refuses it if another cannot see it.
    pub(super) fn require_shared(&self) -> Result<()> {
        ranks::barrier();
        if self.path.is_dir() {
            return Ok(());
        }
        Err(Error::input(format!(
            "rank {} cannot see {}; the ranks need a folder that they share",
            ranks::rank(),
            self.path.display()
        )))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.join(name)
    }

    fn has(&self, name: impl AsRef<Path>) -> bool {
        self.join(name).symlink_metadata().is_ok()
    }

    /// Removes these files, any that a killed run left unfinished, and the folders that this empties.
    pub(super) fn remove(&self, files: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        if !ranks::is_first() {
            return Ok(());
        }
        let names =
            fs::read_dir(&self.path).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let unfinished = names.filter(|name| name.to_string_lossy().starts_with(UNFINISHED));
        for file in unfinished.map(PathBuf::from).chain(files).filter(|file| self.has(file)) {
            fs::remove_file(self.join(&file))
                .map_err(|cause| Error::writing(&self.join(&file), cause))?;
            let parents = file.ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty());
            // This fails, rightly, for a folder that holds anything else.
            parents.for_each(|parent| drop(fs::remove_dir(self.join(parent))));
        }
        Ok(())
    }
}
