//! Simulated time.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::rounded;

/// How time is cut up.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Time {
    /// The length of a sub-interval: one step of the integrator. Each family has its own default.
    #[schemars(extend("live" = true))]
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "time"))]
    pub dt: Option<f64>,
    /// Sub-intervals in a step. The viewer draws once a step; the trajectory does not depend on it.
    /// The default is 1, or 20 with the Hermite integrator.
    #[schemars(range(min = 1, max = 100_000))]
    #[serde(skip_serializing_if = "is_unset")]
    #[schemars(extend("live" = true))]
    pub substeps: u32,
    /// Whether time runs from 0 downwards, which only gravity allows. A negative `--until` sets this.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub backwards: bool,
}

/// `substeps` is 0 until the scene or its family gives it.
fn is_unset(substeps: &u32) -> bool {
    *substeps == 0
}

impl Time {
    /// A length of time, with the sign of the direction in which time runs.
    pub fn signed(&self, length: f64) -> f64 {
        if self.backwards { 0.0 - length } else { length }
    }
    /// The sub-interval of a resolved scene whose family has a fixed one.
    pub fn fixed_dt(&self) -> f64 {
        self.dt.expect("resolving a scene sets dt")
    }
}

/// The limits on how far a solver may go in one call. Times are those of `Clock::time`.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    /// No more sub-intervals than this.
    pub count: u32,
    /// It stops after the first sub-interval that ends at or after this time, without shortening it.
    pub pause: f64,
    /// A sub-interval that would pass this time is shortened to end exactly on it. It is never before
    /// `pause`.
    pub end: f64,
}

/// Times closer than this, relatively, differ only by rounding.
const SAME_TIME: f64 = 1e-13;

/// Whether `time` is at or after `target`, rounding aside.
pub fn has_reached(time: f64, target: f64) -> bool {
    time >= target * (1.0 - SAME_TIME)
}

/// Rounds a time to 15 digits, so that three times 0.1 is 0.3.
pub fn tidy(time: f64) -> f64 {
    rounded(time, 15)
}

/// How far a simulation has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    /// The sub-intervals taken so far.
    pub intervals: u64,
    /// The time that has elapsed since the `epoch`. It is never negative, even if time runs backwards. `simulated_time`
    /// gives the simulated time that users see.
    pub time: f64,
    /// The simulated time at the start, or at which a program last reversed its direction.
    #[serde(default)]
    pub epoch: f64,
    /// Whether something in the scene has ended the run.
    #[serde(default)]
    pub is_stopped: bool,
    /// Living particles, summed over the sub-intervals.
    pub updates: u64,
    /// A count of sub-intervals and the time at that count. Later times are this one plus a multiple of the
    /// sub-interval, so rounding errors do not add up. It moves only when a sub-interval is shortened or
    /// changes its length.
    origin: (u64, f64),
}

/// Consecutive sub-intervals of one length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EqualIntervals {
    pub count: u32,
    pub dt: f64,
}

/// One sub-interval.
#[derive(Clone, Copy, Debug)]
pub struct Tick {
    /// How many came before it.
    pub number: u64,
    /// When it starts.
    pub time: f64,
    pub dt: f64,
}

impl Clock {
    pub fn starting_at(epoch: f64) -> Self {
        Self { epoch, ..Self::default() }
    }

    /// Advances through `stride` one sub-interval at a time, for solvers whose kernels need each one's time.
    pub fn ticks(
        &mut self,
        particles: usize,
        dt: f64,
        stride: Stride,
    ) -> impl Iterator<Item = Tick> {
        (0..stride.count).map_while(move |done| {
            let (number, time) = (self.intervals, self.time);
            (done == 0 || !has_reached(time, stride.pause)).then(|| {
                let dt = self.take_for(particles, dt, Stride { count: 1, ..stride }).dt;
                Tick { number, time, dt }
            })
        })
    }

    /// The simulated time.
    pub fn simulated_time(&self, time: &Time) -> f64 {
        self.simulated_time_at(self.time, time)
    }

    /// The simulated time once this much has `elapsed` since the epoch.
    pub fn simulated_time_at(&self, elapsed: f64, time: &Time) -> f64 {
        let passed = time.signed(elapsed);
        if self.epoch == 0.0 { passed } else { tidy(self.epoch + passed) }
    }

    /// The same moment, as the start of a run in the other direction.
    pub fn reversed(&self, time: &Time) -> Self {
        Self {
            time: 0.0,
            epoch: self.simulated_time(time),
            is_stopped: false,
            origin: (self.intervals, 0.0),
            ..*self
        }
    }

    /// The time since which every sub-interval has had the same length, and how many there have been since.
    pub fn regular_intervals(&self) -> (f64, u64) {
        (self.origin.1, self.intervals - self.origin.0)
    }

    /// Counts whole sub-intervals from now on, as it must when their length changes.
    pub fn rebase(&mut self) {
        self.origin = (self.intervals, self.time);
    }

    /// Advances by as many sub-intervals of length `dt` as `stride` allows. If only a shortened one remains,
    /// it takes that instead, so all that it returns have one length.
    pub fn take(&mut self, dt: f64, stride: Stride) -> EqualIntervals {
        let (first, start) = self.origin;
        let done = self.intervals - first;
        let time_after = |more: u32| tidy(start + (done + u64::from(more)) as f64 * dt);
        let to_pause = ((stride.pause * (1.0 - SAME_TIME) - start) / dt).ceil() - done as f64;
        let mut equal = EqualIntervals { count: (to_pause as u32).clamp(1, stride.count), dt };
        let mut time = time_after(equal.count);
        if has_reached(time, stride.end) {
            if has_reached(stride.end, time) {
                // The end is a whole number of sub-intervals away.
            } else if equal.count > 1 {
                return self.take(dt, Stride { count: equal.count - 1, ..stride });
            } else {
                equal.dt = stride.end - self.time;
            }
            if time != stride.end {
                time = stride.end;
                self.origin = (self.intervals + u64::from(equal.count), time);
            }
        }
        self.intervals += u64::from(equal.count);
        self.time = time;
        equal
    }

    /// As `take`, for a solver that always has this many particles.
    pub fn take_for(&mut self, particles: usize, dt: f64, stride: Stride) -> EqualIntervals {
        let equal = self.take(dt, stride);
        self.updates += u64::from(equal.count) * particles as u64;
        equal
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn until(clock: &mut Clock, dt: f64, count: u32, end: f64) -> Vec<EqualIntervals> {
        let mut taken = Vec::new();
        while !has_reached(clock.time, end) {
            taken.push(clock.take(dt, Stride { count, pause: end, end }));
        }
        taken
    }

    #[test]
    fn an_end_between_sub_intervals_shortens_only_the_last() {
        let mut clock = Clock::default();
        let taken = until(&mut clock, 0.25, 4, 1.625);
        let equal = |count, dt| EqualIntervals { count, dt };
        assert_eq!(taken, [equal(4, 0.25), equal(2, 0.25), equal(1, 0.125)]);
        assert_eq!((clock.intervals, clock.time), (7, 1.625));
        assert_eq!(until(&mut clock, 0.25, 4, 2.125), [equal(2, 0.25)]);
    }

    #[test]
    fn an_end_on_the_grid_adds_no_sliver() {
        for end in [0.3, 0.7, 6.32591398, std::f64::consts::TAU, 1e-9, 3.15576e16] {
            for parts in [3, 7, 10, 1000] {
                let (mut clock, dt) = (Clock::default(), end / f64::from(parts));
                assert!(until(&mut clock, dt, 4, end).iter().all(|equal| equal.dt == dt));
                assert_eq!((clock.intervals, clock.time), (parts as u64, end));
            }
        }
    }

    #[test]
    fn a_pause_falls_on_the_first_whole_sub_interval_at_or_after_it() {
        for (pause, time) in [(0.25, 0.3), (0.3, 0.3), (0.1 + 0.2, 0.3), (0.30001, 0.4)] {
            let mut clock = Clock::default();
            clock.take(0.1, Stride { count: 100, pause, end: f64::INFINITY });
            assert_eq!(clock.time, time);
        }
    }

    #[test]
    fn time_does_not_drift() {
        let mut clock = Clock::default();
        for _ in 0..10_000 {
            clock.take(1e-4, Stride { count: 60, pause: f64::INFINITY, end: f64::INFINITY });
        }
        assert_eq!(clock.time, 60.0);
    }
}
