//! What every integrator implements.

use crate::Result;
use crate::compute::Compute;
use crate::families::nbody::body_arrays::BodyArrays;
use crate::families::nbody::forces::Forces;
use crate::solver::{Clock, Stride};

/// The most sub-intervals that a few bodies take in one launch, for the watchdog's sake.
pub const INTERVALS_PER_LAUNCH: usize = 1000;

/// The bodies and the forces on them.
pub struct System<R> {
    pub bodies: BodyArrays<R>,
    pub forces: Forces<R>,
}

/// A way of moving the bodies through time. It knows no force by name.
pub trait Integrator<R>: Send {
    /// Puts any clock that it keeps on the device at `clock`.
    fn set_clock(&mut self, _on: &Compute, _system: &System<R>, _clock: Clock) -> Result<()> {
        Ok(())
    }

    /// Finds the accelerations, and whatever else it carries from one sub-interval to the next.
    fn refresh_rates(&mut self, on: &Compute, system: &System<R>) -> Result<()>;

    /// Submits some of `stride`, one sub-interval at least, without waiting for the device.
    fn advance(
        &mut self,
        on: &Compute,
        system: &System<R>,
        clock: &mut Clock,
        stride: Stride,
    ) -> Result<()>;

    /// Completes `clock` after `advance`, where only the device knows how far time has moved.
    fn settle(&self, _on: &Compute, _system: &System<R>, _clock: &mut Clock) -> Result<()> {
        Ok(())
    }
}
