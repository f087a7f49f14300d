//! What Motes writes: a run's folder, charts and videos.

pub mod chart;
mod contents;
pub mod ensemble_map;
mod folder;
mod log;
mod plotting;
mod record;
mod recorder;
mod results;
mod schedule;
pub mod structure_chart;
mod video;
mod writer;

use std::path::{Path, PathBuf};

pub use folder::{Folder, NewFolder};
pub use record::RunRecord;
pub use recorder::Recorder;
pub use results::RunFolder;
pub use schedule::{Schedule, usual_parts_above};
pub use video::{Medium, Video};

/// The checkpoint that `path` means, if it is a run's folder or a checkpoint itself.
pub fn checkpoint_at(path: &Path) -> Option<PathBuf> {
    match path.is_dir() {
        true => Some(path.join(contents::CHECKPOINT)),
        false => (path.extension()? == "motes").then(|| path.into()),
    }
}
