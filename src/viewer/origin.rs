//! Where the viewer's scene came from, and noticing when its files are saved.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::scene::catalogue;
use crate::simulation::Checkpoint;
use crate::text::{grouped, rounded};
use crate::{Device, DeviceKind, Overrides, Result, Scene, output};

/// A built-in name, a file or a run's folder, with the command line's changes to it.
#[derive(Clone)]
pub struct Origin {
    pub path: PathBuf,
    pub overrides: Overrides,
}

impl Origin {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), overrides: Overrides::default() }
    }

    pub fn is_built_in(&self) -> bool {
        self.path.to_str().and_then(catalogue::text).is_some()
    }

    pub fn checkpoint(&self) -> Option<PathBuf> {
        output::checkpoint_at(&self.path).filter(|_| !self.is_built_in())
    }

    pub fn load(&self) -> Result<Scene> {
        match self.checkpoint() {
            Some(path) => Checkpoint::open(&path)?.scene(&self.overrides),
            None => Scene::load_with(&self.path, &self.overrides),
        }
    }

    /// Lowers the count on a CPU, unless it was asked for or the scene cannot be scaled.
    pub fn kept_interactive(
        &self,
        scene: Scene,
        device: &Device,
        notes: &mut Vec<String>,
    ) -> Scene {
        let affordable =
            scene.family().interactive_count(device.compute_units as usize, &scene.time());
        let affordable = rounded(affordable.max(1000) as f64, 2) as usize;
        let is_chosen = self.overrides.has_count() || self.checkpoint().is_some();
        if is_chosen || device.kind != DeviceKind::Cpu || scene.count() <= affordable {
            return scene;
        }
        let smaller = Some(&scene).filter(|scene| scene.family().rescales_unasked());
        let Some(smaller) = smaller.and_then(|scene| scene.with_count(affordable).ok()) else {
            return scene;
        };
        let (fewer, all) = (grouped(smaller.count() as u64), grouped(scene.count() as u64));
        notes.push(format!("lowered the count from {all} to {fewer} to stay interactive on a CPU; -n overrides this"));
        smaller
    }
}

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// A scene's file, its kernels and its data. Looking by name, and not by handle, also catches editors that
/// save by replacing the file.
#[derive(Default)]
pub struct Watch {
    /// Each file, as it was loaded and as it was last seen.
    files: Vec<(PathBuf, Stamp, Stamp)>,
}

impl Watch {
    pub fn new(origin: &Origin, scene: &Scene) -> Self {
        let own = (!origin.is_built_in() && origin.checkpoint().is_none()).then_some(&*origin.path);
        // A checkpoint's state does not follow from its files.
        let files = scene.family().files().into_iter().filter(|_| origin.checkpoint().is_none());
        let paths = files.chain(own).filter(|path| path.is_file());
        Self { files: paths.map(|path| (path.into(), stamp(path), stamp(path))).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Whether a file has changed, and has then stayed the same since the last look.
    pub fn was_saved(&mut self) -> bool {
        let settled = self.files.iter_mut().map(|(path, loaded, seen)| {
            let now = stamp(path);
            let is_settled = std::mem::replace(seen, now) == now && now.is_some();
            is_settled && std::mem::replace(loaded, now) != now
        });
        settled.filter(|&is_saved| is_saved).count() > 0
    }

    /// Also watches the files of this scene. Those that it knows keep their history, so that a save
    /// during a reload is not missed.
    pub fn extend(&mut self, origin: &Origin, scene: &Scene) {
        let mut found = Self::new(origin, scene).files;
        found.retain(|(path, ..)| self.files.iter().all(|(known, ..)| known != path));
        self.files.extend(found);
    }
}
