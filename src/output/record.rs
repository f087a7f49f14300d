//! How far a run's files have been written. Its checkpoint holds this.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Schedule;
use super::contents::Contents;
use super::log::LogPosition;
use crate::scene::bundle::INPUTS;
use crate::simulation::Checkpoint;
use crate::solver::{Clock, Measures, has_reached};
use crate::{Error, Result, Scene};

#[derive(Serialize, Deserialize)]
pub struct RunRecord {
    pub schedule: Schedule,
    pub(super) logs: Vec<LogPosition>,
    /// The diagnostics at time 0.
    pub(super) first: Measures,
    /// The diagnostics just after the physics was last changed, if it has been.
    #[serde(default)]
    pub(super) after_change: Option<Measures>,
    /// Each snapshot's step and true time.
    pub(super) snapshots: Vec<(u64, f64)>,
    /// The copies of the input files, relative to the run's folder.
    #[serde(default)]
    pub(super) inputs: Vec<PathBuf>,
    /// Each time that the number of parts has changed: the index of the next snapshot, and the new number.
    #[serde(default)]
    pub(super) parts: Vec<(usize, usize)>,
    /// How many checkpoints the run has written.
    #[serde(default)]
    pub(super) saves: u64,
}

impl RunRecord {
    pub fn of(checkpoint: &Checkpoint) -> Result<Self> {
        serde_json::from_value(checkpoint.run().clone()).map_err(|_| {
            Error::input(
                "this checkpoint was not written by `motes run`, so it has no run to continue",
            )
        })
    }

    /// The diagnostics that a summary compares the last with.
    pub fn baseline(&self) -> &Measures {
        self.after_change.as_ref().unwrap_or(&self.first)
    }

    /// Changes the schedule from `clock` on: the period of the logs, and the period of the snapshots or their
    /// exact times. Whatever is not given stays as it is.
    pub fn reschedule(
        &mut self,
        scene: &Scene,
        clock: Clock,
        log_every: Option<f64>,
        (every, mut at): (Option<f64>, Vec<f64>),
    ) {
        let time = clock.time;
        let gauges_have_their_own = scene.family().gauge_period().flatten().is_some();
        for log in self.logs.iter_mut().filter(|log| !log.is_of_gauges() || !gauges_have_their_own)
        {
            log.period = log_every.unwrap_or(log.period);
        }
        let has_one_now = self
            .snapshots
            .last()
            .is_some_and(|&(_, last)| last == clock.simulated_time(&scene.time()));
        if let Some(every) = every {
            self.schedule.change_period(every, time, self.snapshots.len(), has_one_now);
        } else if !at.is_empty() {
            at.retain(|&due| !has_one_now || !has_reached(time, due));
            self.schedule.change_times(at, self.snapshots.len());
        }
    }

    /// How many parts the snapshot with this index is in, or 0 if it is one file.
    pub(super) fn parts_of(&self, index: usize) -> usize {
        self.parts.iter().rfind(|(first, _)| *first <= index).map_or(0, |(_, parts)| *parts)
    }

    /// What the run has written to `folder`.
    pub fn contents(&self, scene: &Scene, folder: &Path) -> Contents {
        // These files are deleted when the run is replaced, so a checkpoint must not be able to name any
        // outside `inputs`.
        let is_a_copy = |path: &&PathBuf| {
            path.starts_with(INPUTS)
                && path.components().all(|part| matches!(part, Component::Normal(_)))
        };
        let inputs = self.inputs.iter().filter(is_a_copy).cloned().collect();
        let contents = Contents {
            snapshots: self.snapshots.len(),
            parts: self.parts.iter().map(|(_, parts)| *parts).max().unwrap_or(0),
            inputs,
            ..self.schedule.contents(scene, 0.0)
        };
        if self.schedule.has_snapshots() { contents.with_later_snapshots(folder) } else { contents }
    }
}
