//! The times at which a run writes.

use serde::{Deserialize, Serialize};

use super::contents::Contents;
use crate::formats::Format;
use crate::solver::{MeshKind, has_reached, tidy};
use crate::text::{brief, rounded};
use crate::{Error, Result, Scene, ranks};

/// About how many rows a log has by default.
const USUAL_ROWS: f64 = 250.0;

/// Snapshots are numbered with six digits.
const MOST_SNAPSHOTS: usize = 1_000_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Schedule {
    /// The period with which a new log starts. From then on, each log keeps its own.
    #[serde(skip)]
    pub log_every: f64,
    /// The time between snapshots, if there are any.
    pub every: Option<f64>,
    /// Or else the exact times of the snapshots, in order.
    #[serde(default)]
    pub at: Vec<f64>,
    /// The snapshot with index `i` is due at `(i + skipped) * every`, or at `at[i + skipped]`. This is 0
    /// until `motes resume` changes the schedule.
    #[serde(default)]
    pub skipped: i64,
    pub formats: Vec<Format>,
    /// A divided run with more particles than this writes each state and checkpoint in parts.
    #[serde(default = "usual_parts_above")]
    pub parts_above: usize,
}

pub const fn usual_parts_above() -> usize {
    2_000_000
}

/// How many multiples of `period`, 0 among them, are not after `time`.
fn multiples_reached(period: f64, time: f64) -> f64 {
    let near = (time / period).round();
    if has_reached(time, near * period) { near + 1.0 } else { near }
}

impl Schedule {
    /// The time between rows that gives a run of this `duration` a few hundred: whole steps, unless
    /// there are few.
    pub fn usual_log_every(scene: &Scene, duration: f64) -> f64 {
        let step = scene.usual_step();
        let every = step * (duration / step / USUAL_ROWS).round().max(1.0);
        if scene.time().dt.is_some() { tidy(every) } else { rounded(every, 2) }
    }

    /// How many parts this run writes a state of `scene` in, or 0 for single files.
    pub fn parts(&self, scene: &Scene) -> usize {
        if ranks::is_divided() && scene.count() > self.parts_above { ranks::count() } else { 0 }
    }

    /// How many snapshots have fallen due by `time`.
    pub fn snapshots_by(&self, time: f64) -> usize {
        let listed = self.at.partition_point(|&due| has_reached(time, due)) as f64;
        let reached = self.every.map_or(listed, |every| multiples_reached(every, time));
        (reached - self.skipped as f64) as usize
    }

    /// When the snapshot with this index is due.
    pub fn snapshot_time(&self, index: usize) -> f64 {
        let place = index as f64 + self.skipped as f64;
        let listed = self.at.get(place as usize).copied();
        self.every.map(|every| every * place).or(listed).unwrap_or(f64::INFINITY)
    }

    /// Whether a sub-interval is shortened to end at each snapshot's time.
    pub fn is_exact(&self) -> bool {
        !self.at.is_empty()
    }

    pub fn has_snapshots(&self) -> bool {
        self.every.is_some() || self.is_exact()
    }

    /// Puts the snapshots from this `index` on at these times, in order.
    pub(super) fn change_times(&mut self, at: Vec<f64>, index: usize) {
        (self.every, self.at, self.skipped) = (None, at, -(index as i64));
    }

    /// Puts the next snapshot, which has this `index`, at the first multiple of `every` from `time` on.
    pub(super) fn change_period(&mut self, every: f64, time: f64, index: usize, has_one_now: bool) {
        let reached = multiples_reached(every, time);
        let is_due_now = has_reached((reached - 1.0) * every, time) && !has_one_now;
        self.at.clear();
        (self.every, self.skipped) =
            (Some(every), (reached - f64::from(is_due_now) - index as f64) as i64);
    }

    /// What a run of `scene` writes by the time `end`, apart from the copies of its inputs.
    pub(super) fn contents(&self, scene: &Scene, end: f64) -> Contents {
        Contents {
            formats: self.formats.clone(),
            meshes: scene.family().meshes(),
            analyses: scene.family().analyses(),
            snapshots: self.snapshots_by(end),
            parts: self.parts(scene),
            has_gauges: scene.family().gauge_period().is_some(),
            has_events: scene.family().has_events(),
            is_ensemble: scene.document().ensemble.is_some(),
            has_solids: scene.document().sph.is_some(),
            inputs: Vec::new(),
        }
    }

    /// Refuses a run to `end` that would write too many snapshots, or that could not write its surface.
    pub fn require_sensible(&self, scene: &Scene, end: f64) -> Result<()> {
        if self.parts(scene) > 0 && scene.family().meshes().contains(&MeshKind::Surface) {
            return Err(Error::input(
                "sph.export_surface needs all the water on one rank, and this run is written in parts; leave it out, or raise --parts-above",
            ));
        } else if self.snapshots_by(end) <= MOST_SNAPSHOTS {
            return Ok(());
        }
        let least = brief(1.001 * end / MOST_SNAPSHOTS as f64);
        Err(Error::input(format!(
            "a run writes at most a million snapshots; --every must be {least} or more"
        )))
    }
}

/// When the first row after `time` is due, in a log with this `period`.
pub fn next_row(period: f64, time: f64) -> f64 {
    // However short the period, the next row waits for another sub-interval.
    let due = multiples_reached(period, time) * period;
    if due.is_finite() && !has_reached(time, due) { due } else { time * (1.0 + 1e-12) }
}
