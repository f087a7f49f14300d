//! The names of the files that a run writes.

use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::formats::{Format, UNFINISHED};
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
/// The folder of the ranks' parts of the checkpoint, where those are files of their own.
pub const CHECKPOINT_PARTS: &str = "checkpoint-parts";

pub fn snapshot_stem(index: usize) -> String {
    format!("snapshot-{index:06}")
}

/// The stems of a state's files: its own, or one for each of so many `parts`.
pub fn part_stems(stem: &str, parts: usize) -> Vec<String> {
    if parts == 0 {
        vec![stem.into()]
    } else {
        (0..parts).map(|part| format!("{stem}.{part}")).collect()
    }
}

/// Where a rank writes its part of the checkpoint that has this serial number.
pub fn checkpoint_part(serial: u64, rank: usize) -> PathBuf {
    Path::new(CHECKPOINT_PARTS).join(format!("{serial}.{rank}.motes"))
}

/// The files in a run's `folder` that have such names, or that were on their way to having one.
pub fn checkpoint_parts_in(folder: &Path) -> Vec<PathBuf> {
    let is_part = |name: &String| {
        let numbers = name.strip_suffix(".motes").and_then(|it| it.split_once('.'));
        name.starts_with(UNFINISHED)
            || numbers.is_some_and(|(a, b)| a.parse::<u64>().and(b.parse::<u64>()).is_ok())
    };
    let entries = fs::read_dir(folder.join(CHECKPOINT_PARTS)).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(is_part);
    names.map(|name| Path::new(CHECKPOINT_PARTS).join(name)).collect()
}

/// What one run has written, or is going to.
#[derive(Clone, Debug)]
pub struct Contents {
    pub formats: Vec<Format>,
    /// What goes beside each state.
    pub meshes: Vec<MeshKind>,
    pub analyses: Vec<Analysis>,
    pub snapshots: usize,
    /// The most parts that any state is in, or 0 if each is one file.
    pub parts: usize,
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
        let stems =
            part_stems(stem, self.parts).into_iter().chain((self.parts > 0).then(|| stem.into()));
        let formats = self.formats.clone();
        let particles = stems.flat_map(move |stem| {
            formats
                .clone()
                .into_iter()
                .flat_map(Format::extensions)
                .map(move |it| format!("{stem}.{it}"))
        });
        let meshes = self.meshes.iter().map(|it| it.extension());
        let others = meshes
            .chain(self.analyses.iter().map(|it| it.extension()))
            .map(|it| format!("{stem}.{it}"));
        particles.chain(others.collect::<Vec<_>>()).map(PathBuf::from)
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

    /// Adds the snapshots that are in `folder`, whatever their formats.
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

    /// Adds any further snapshots that are in `folder`. A run that was killed may have written some after its
    /// last checkpoint.
    pub fn with_later_snapshots(mut self, folder: &Path) -> Self {
        while self.state(&snapshot_stem(self.snapshots)).any(|file| folder.join(file).exists()) {
            self.snapshots += 1;
        }
        self
    }
}
