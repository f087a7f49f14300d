//! What every integrator implements.

use crate::Result;
use crate::compute::Compute;
use crate::families::nbody::device::{BodyArrays, Real};
use crate::families::nbody::system::System;
use crate::primitives::ParticleStore;
use crate::solver::{Clock, Stride};

/// The most sub-intervals that a few bodies take in one launch, since a desktop's driver kills long kernels.
pub const INTERVALS_PER_LAUNCH: usize = 1000;

/// Some equal sub-intervals, in the device's units. The one with the number `n` begins at
/// `start + (first + n) * dt`, which does not depend on how they are grouped into strides.
#[derive(Clone, Copy)]
pub struct StepGrid {
    pub start: f64,
    pub first: f64,
    pub dt: f64,
    pub count: usize,
}

impl StepGrid {
    /// Moves `clock` on by as much of `stride` as has one length, where whole sub-intervals are `dt` long.
    pub fn take<R: Real>(
        clock: &mut Clock,
        bodies: &BodyArrays<R>,
        dt: f64,
        stride: Stride,
    ) -> Self {
        let ((start, first), equal) =
            (clock.regular_intervals(), clock.take_for(bodies.total_count, dt, stride));
        let (start, first) =
            if equal.dt == dt { (start, first as f64) } else { (start + first as f64 * dt, 0.0) };
        Self {
            start: bodies.time_at(clock, start),
            first,
            dt: bodies.duration(equal.dt),
            count: equal.count as usize,
        }
    }

    pub fn time_after(&self, done: usize) -> f64 {
        self.start + (self.first + done as f64) * self.dt
    }

    /// Parts of no more than `most` sub-intervals, each with how many come before it.
    pub fn parts(self, most: usize) -> impl Iterator<Item = (usize, Self)> {
        (0..self.count).step_by(most).map(move |done| {
            (
                done,
                Self {
                    first: self.first + done as f64,
                    count: most.min(self.count - done),
                    ..self
                },
            )
        })
    }
}

/// A way of moving the bodies through time. It knows no force by name.
pub trait Integrator<R>: Send {
    /// Puts any clock that it keeps on the device at `clock`.
    fn set_clock(&mut self, _on: &Compute, _system: &System<R>, _clock: Clock) -> Result<()> {
        Ok(())
    }

    /// Whether it leaves the bodies' accelerations in their field.
    fn keeps_field(&self) -> bool {
        true
    }

    /// Whether it takes many sub-intervals in a launch, which then costs little.
    fn prefers_long_strides(&self) -> bool {
        false
    }

    /// In an expanding box, one row whose `integral` is that of the kinetic energy over the scale factor.
    fn expansion_record(&self) -> Option<&ParticleStore> {
        None
    }

    /// Finds the accelerations, and whatever else it carries from one sub-interval to the next.
    fn refresh_rates(&self, on: &Compute, system: &System<R>) -> Result<()>;

    /// Submits some of `stride`, one sub-interval at least. It waits for the device only to learn what to submit.
    fn advance(
        &mut self,
        on: &Compute,
        system: &mut System<R>,
        clock: &mut Clock,
        stride: Stride,
    ) -> Result<()>;

    /// Completes `clock` after `advance`, where only the device knows how far time has moved.
    fn settle(&self, _on: &Compute, _system: &System<R>, _clock: &mut Clock) -> Result<()> {
        Ok(())
    }
}
