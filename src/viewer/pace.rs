//! When the next step is due, how long it is, and what frames have cost.

use std::time::{Duration, Instant};

use crate::Scene;
use crate::render::Quality;

/// The seconds past which a step would be felt if drawing had to wait for it.
pub const SLOW: f64 = 0.05;

/// What a scene asks of the viewer's timing.
#[derive(Clone, Copy)]
pub struct Timing {
    /// The least seconds from one step to the next.
    period: f64,
    /// The most sub-intervals in a second.
    rate: f64,
    substeps: u32,
    /// The seconds that a step may take, if its length adapts.
    budget: Option<f64>,
}

impl Timing {
    /// `is_fixed` says that the user chose `time.substeps`.
    pub fn of(scene: &Scene, is_fixed: bool, quality: Quality) -> Self {
        let (view, substeps) = (&scene.document().view, scene.time().substeps);
        // Where drawing is slow and shares the cores, a short budget would leave a step no time.
        let least = if quality == Quality::Fast { 45.0 } else { 0.0 };
        Self {
            period: 1.0 / view.pace,
            rate: scene.time_rate() / scene.usual_step() * f64::from(substeps),
            substeps,
            budget: view.frame_budget.filter(|_| !is_fixed).map(|ms| ms.max(least) / 1e3),
        }
    }
}

pub struct Pacer {
    timing: Timing,
    /// Sub-intervals in the next step, before rounding.
    length: f64,
    due: Instant,
    /// Whether the last step was slow, or none has been timed yet.
    pub may_be_slow: bool,
}

impl Pacer {
    pub fn new(timing: Timing) -> Self {
        Self { timing, length: timing.substeps.into(), due: Instant::now(), may_be_slow: true }
    }

    pub fn due(&self) -> Instant {
        self.due
    }

    /// The sub-intervals in a step that starts `now`.
    pub fn begin(&mut self, now: Instant) -> u32 {
        let count = self.length.round();
        let period =
            Duration::from_secs_f64((count / self.timing.rate).clamp(self.timing.period, 3600.0));
        // One late step shortens the wait for the next, but the viewer never hurries to catch up on many.
        self.due = (self.due + period).max(now);
        count as u32
    }

    /// Adapts the length of the next step. `seconds` is what the last step took, and `frame` is the time from
    /// its start until the next could start.
    pub fn took(&mut self, seconds: f64, frame: f64) {
        self.may_be_slow = seconds > SLOW;
        let Timing { period, rate, budget: Some(budget), .. } = self.timing else { return };
        let wanted = (rate * frame.max(period)).ceil();
        self.length = (self.length * (budget / seconds).clamp(0.25, 4.0).powf(0.35))
            .min(wanted)
            .clamp(1.0, 1e5);
    }
}

/// Seconds, smoothed over the last few frames.
#[derive(Clone, Copy, Default)]
pub struct Costs {
    pub frame: f64,
    pub simulation: f64,
    pub drawing: f64,
}

/// Updates a moving average of durations, which follows the last half second or so.
pub fn smooth(mean: &mut f64, seconds: f64) {
    *mean += (seconds - *mean) * if *mean == 0.0 { 1.0 } else { (2.0 * seconds).clamp(0.05, 1.0) };
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Overrides;

    /// Sub-intervals in a step and in a second, on a device that takes `cost` seconds for each.
    fn settled(keys: &[(&str, f64)], cost: f64) -> (u32, f64) {
        let overrides = keys
            .iter()
            .fold(Overrides::default().count(10), |all, (key, value)| all.set(key, value));
        let scene = Scene::load_with("flock", &overrides).unwrap();
        let mut pacer = Pacer::new(Timing::of(&scene, false, Quality::Full));
        let (start, mut count, mut total) = (pacer.due(), 0, 0);
        let mut now = start;
        for _ in 0..2000 {
            count = pacer.begin(now);
            let seconds = 0.002 + f64::from(count) * cost;
            pacer.took(seconds, seconds);
            (now, total) =
                ((now + Duration::from_secs_f64(seconds)).max(pacer.due()), total + count);
        }
        (count, f64::from(total) / (now - start).as_secs_f64())
    }

    #[test]
    fn a_fast_device_keeps_to_the_pace_and_to_the_time_rate() {
        assert!((settled(&[], 1e-6).1 - 60.0).abs() < 0.1);
        // The sub-interval is 0.05.
        assert!((settled(&[("view.time_rate", 1.0)], 1e-6).1 - 20.0).abs() < 0.1);
        let (count, rate) =
            settled(&[("view.time_rate", 100.0), ("view.frame_budget", 30.0)], 1e-6);
        assert!(count == 34 && (rate - 2000.0).abs() < 20.0, "{count} {rate}");
    }

    #[test]
    fn steps_grow_or_shrink_to_fill_the_frame_budget() {
        let keys = [("view.time_rate", 1e4), ("view.frame_budget", 30.0), ("time.substeps", 10.0)];
        assert_eq!([1e-3, 7e-3, 1.0].map(|cost| settled(&keys, cost).0), [28, 4, 1]);
    }
}
