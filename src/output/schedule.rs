//! The times at which a run writes.

use serde::{Deserialize, Serialize};

use crate::Scene;
use crate::solver::{has_reached, tidy};
use crate::text::rounded;

/// About how many rows a log has by default.
const USUAL_ROWS: f64 = 250.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Schedule {
    pub log_every: f64,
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
        let step = scene.longest_step();
        let every = step * (duration / step / USUAL_ROWS).round().max(1.0);
        if scene.time().dt.is_some() { tidy(every) } else { rounded(every, 2) }
    }

    /// When the first row after `time` is due.
    pub fn next_row(&self, time: f64) -> f64 {
        // However short the period, the next row waits for another sub-interval.
        (multiples_reached(self.log_every, time) * self.log_every).max(time * (1.0 + 1e-12))
    }
}
