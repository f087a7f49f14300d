//! Where stepping stops.

use crate::Scene;
use crate::solver::{Clock, has_reached};

/// Where stepping stops: at whichever of its limits comes first.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// A total number of sub-intervals.
    pub intervals: u64,
    /// The end of the first sub-interval at or after this time.
    pub pause: f64,
    /// Exactly this time.
    pub end: f64,
}

impl Goal {
    pub const NEVER: Self = Self { intervals: u64::MAX, pause: f64::INFINITY, end: f64::INFINITY };

    pub fn until(end: f64) -> Self {
        Self { pause: end, end, ..Self::NEVER }
    }

    pub fn after_steps(steps: u64, scene: &Scene, clock: Clock) -> Self {
        let more = steps.saturating_mul(scene.time().substeps.into());
        Self { intervals: clock.intervals.saturating_add(more).min(u64::MAX - 1), ..Self::NEVER }
    }

    /// The time at which this goal is met from `clock` or, where the step adapts, an estimate.
    pub fn likely_time(&self, scene: &Scene, clock: Clock) -> f64 {
        let left = self.intervals.saturating_sub(clock.intervals) as f64;
        self.end.min(clock.time + left * scene.family().usual_dt(&scene.time()))
    }

    /// The fraction of the way to this goal that a run has come, if it started at `from`.
    pub fn progress(&self, from: Clock, now: Clock) -> f64 {
        let by_count =
            (now.intervals - from.intervals) as f64 / (self.intervals - from.intervals) as f64;
        by_count.max((now.time - from.time) / (self.end - from.time)).min(1.0)
    }

    /// This goal, or an earlier pause on the way to it.
    pub fn pausing_at(self, time: f64) -> Self {
        Self { pause: self.pause.min(time), ..self }
    }

    /// This goal, or an exact stop on the way to it.
    pub fn ending_by(self, time: f64) -> Self {
        Self { end: self.end.min(time), ..self.pausing_at(time) }
    }

    /// This goal, or the end of the step that `clock` is in if that comes first.
    pub fn within_step(self, scene: &Scene, clock: Clock) -> Self {
        let step_end = (clock.intervals + 1).next_multiple_of(scene.time().substeps.into());
        Self { intervals: self.intervals.min(step_end), ..self }
    }

    pub fn is_met(&self, clock: Clock) -> bool {
        clock.is_stopped || clock.intervals >= self.intervals || has_reached(clock.time, self.pause)
    }
}
