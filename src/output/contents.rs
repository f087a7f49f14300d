//! The names of the files that a run writes.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::formats::Format;
use crate::solver::{Analysis, MeshKind};

pub const SCENE: &str = "scene.toml";
pub const DIAGNOSTICS: &str = "diagnostics.csv";
pub const GAUGES: &str = "gauges.csv";
pub const EVENTS: &str = "events.csv";
pub const ENSEMBLE: &str = "ensemble.csv";
pub const SOLIDS: &str = "solids.stl";
pub const CHECKPOINT: &str = "checkpoint.motes";
/// The snapshots' true times, as a table and for ParaView.
pub const TIMES: &str = "times.csv";
pub const SERIES: &str = "series.pvd";
pub const FINAL: &str = "final";

pub fn snapshot_stem(index: usize) -> String {
    format!("snapshot-{index:06}")
}

/// What one run has written, or is going to.
#[derive(Clone, Debug)]
pub struct Contents {
    pub formats: Vec<Format>,
    /// What goes beside each state.
    pub meshes: Vec<MeshKind>,
    pub analyses: Vec<Analysis>,
    pub snapshots: usize,
    pub has_gauges: bool,
    pub has_events: bool,
    pub is_ensemble: bool,
    pub has_solids: bool,
    /// The copies of its input files.
    pub inputs: Vec<PathBuf>,
}

impl Contents {
    /// The files of the state with this stem.
    pub fn state(&self, stem: &str) -> impl Iterator<Item = PathBuf> + use<> {
        let extensions = self.formats.clone().into_iter().flat_map(Format::extensions);
        let extensions =
            extensions.copied().chain(self.meshes.clone().into_iter().map(MeshKind::extension));
        let extensions =
            extensions.chain(self.analyses.clone().into_iter().map(Analysis::extension));
        let stem = PathBuf::from(stem);
        extensions.map(move |extension| stem.with_extension(extension))
    }

    /// Every file, relative to the run's folder. The checkpoint is last.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let has_snapshots = self.snapshots > 0;
        let named = [
            (SCENE, true),
            (DIAGNOSTICS, true),
            (GAUGES, self.has_gauges),
            (EVENTS, self.has_events),
            (ENSEMBLE, self.is_ensemble),
            (SOLIDS, self.has_solids),
            (TIMES, has_snapshots),
            (SERIES, has_snapshots && self.formats.contains(&Format::Vtu)),
            (CHECKPOINT, true),
        ];
        let stems = (0..self.snapshots).map(snapshot_stem).chain([FINAL.into()]);
        let named =
            named.into_iter().filter(|(_, is_written)| *is_written).map(|(name, _)| name.into());
        stems.flat_map(|stem| self.state(&stem)).chain(self.inputs.iter().cloned()).chain(named)
    }

    /// Counts in the series of snapshots in `folder`, whatever their formats.
    pub fn with_any_snapshots(mut self, folder: &Path) -> Self {
        let first = folder.join(snapshot_stem(0));
        for &format in Format::value_variants().iter().filter(|_| folder.join(TIMES).exists()) {
            if format.extensions().iter().any(|extension| first.with_extension(extension).exists())
            {
                self.formats.push(format);
            }
        }
        self.with_later_snapshots(folder)
    }

    /// Counts in the snapshots that follow on from these in `folder`, as those do that a run wrote
    /// after its last checkpoint.
    pub fn with_later_snapshots(mut self, folder: &Path) -> Self {
        while self.state(&snapshot_stem(self.snapshots)).any(|file| folder.join(file).exists()) {
            self.snapshots += 1;
        }
        self
    }
}
