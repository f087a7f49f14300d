//! Where the viewer's scene came from, so that it can be loaded again.

use std::path::PathBuf;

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
    pub fn limit_count_on_cpu(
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
