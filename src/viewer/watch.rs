//! Noticing when a scene's files are saved.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::origin::Origin;
use crate::Scene;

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
