//! The fourth-order Hermite scheme of Makino and Aarseth (PASJ 44, 1992): the host for
//! `cl/nbody/integrators/hermite.cl`.

use bytemuck::Zeroable;

use super::integrator::{INTERVALS_PER_LAUNCH, Integrator};
use crate::Result;
use crate::compute::{Arg, Buffer, Compute, Layout, Value, Work, kernel_structs};
use crate::families::nbody::device::{BodyArrays, Real};
use crate::families::nbody::forces::pairs_per_launch;
use crate::families::nbody::initial_conditions::FEW;
use crate::families::nbody::system::System;
use crate::particles::Record;
use crate::solver::{Clock, SolverContext, Stride, has_reached};

/// Single precision cannot use a finer tolerance: rounding would outweigh it.
const FINEST_IN_SINGLE: f64 = 1e-6;

kernel_structs! {
    struct StepLimits<R> in "nbody/integrators/hermite.cl" {
        pause: [R; 2],
        end: [R; 2],
        longest: R,
        fraction: R,
    }

    struct Timer<R> in "nbody/integrators/hermite.cl" {
        time: [R; 2],
        dt: R,
        padding: R,
        intervals: u64,
        is_paused: u64,
    }
}

/// A time in the device's units as the sum of two numbers, which doubles its digits.
fn high_and_low<R: Real>(time: f64) -> [R; 2] {
    let time = time.min(1e30);
    [R::of(time), R::of(time - R::of(time).into())]
}

pub struct Hermite<R> {
    longest_dt: f64,
    tolerance: f64,
    /// The pause and the end of the last stride.
    limits: [f64; 2],
    /// The device's time when its timer shows 0.
    epoch: f64,
    jerk: Buffer<[R; 4]>,
    predicted_position_mass: Buffer<[R; 4]>,
    predicted_velocity: Buffer<[R; 4]>,
    timer: Buffer<Timer<R>>,
    fault: Buffer<u32>,
}

impl<R: Real> Hermite<R> {
    pub fn declare(
        context: &SolverContext,
        tolerance: f64,
        bodies: &mut BodyArrays<R>,
        layout: &mut Layout,
    ) -> Self {
        let jerk = Record::default().vector(["jerk_x", "jerk_y", "jerk_z"], R::SCALAR, [1, 0, -3]);
        let jerk = jerk.number("squared_rate", R::SCALAR, [0, 0, -2]);
        Self {
            longest_dt: context.time.fixed_dt(),
            tolerance: if R::IS_DOUBLE { tolerance } else { tolerance.max(FINEST_IN_SINGLE) },
            limits: [f64::INFINITY; 2],
            epoch: 0.0,
            jerk: bodies.store.optional_field(layout, "jerk", jerk),
            predicted_position_mass: layout.scratch("predicted_position_mass", bodies.len()),
            predicted_velocity: layout.scratch("predicted_velocity", bodies.len()),
            timer: layout.state("timer", 1),
            fault: context.fault.clone(),
        }
    }

    /// Launches a kernel that takes `HERMITE_ARGUMENTS` and then the numbers `own`.
    fn launch(
        &self,
        on: &Compute,
        System { bodies, forces, .. }: &System<R>,
        kernel: &'static str,
        work: Work,
        own: &[usize],
    ) -> Result<()> {
        let BodyArrays { position_mass, velocity, field, .. } = bodies;
        let [pause, end] = self.limits.map(|time| high_and_low(bodies.duration(time)));
        let (longest, fraction) =
            (R::of(bodies.duration(self.longest_dt)), R::of(self.tolerance.powf(0.25)));
        let (limits, count) = (Value(StepLimits { pause, end, longest, fraction }), bodies.count());
        let own: Vec<_> = own.iter().map(|&number| Value(number as u32)).collect();
        let common: [&dyn Arg; 10] = [
            position_mass,
            velocity,
            field,
            &self.jerk,
            &self.predicted_position_mass,
            &self.predicted_velocity,
            &count,
            &self.timer,
            &limits,
            &self.fault,
        ];
        let own = own.iter().map(|number| number as &dyn Arg);
        let arguments: Vec<_> = common.into_iter().chain(own).collect();
        let program = forces.inline_program(bodies, "nbody/integrators/hermite.cl");
        forces.launch_inline(on, (&program, kernel), work, self.epoch, &arguments)
    }

    /// Moves every body across the timer's sub-interval.
    fn predict_and_correct(&self, on: &Compute, system: &System<R>) -> Result<()> {
        let (count, sources) = (system.bodies.len(), system.bodies.sources().max(1));
        self.launch(on, system, "hermite_predict", Work::Items(count), &[])?;
        // A pair costs about four times leapfrog's. Whole work-groups keep launches from overlapping.
        let stretch =
            (pairs_per_launch::<R>(on.tuning) / (4 * sources)).max(1).next_multiple_of(1024);
        (0..count).step_by(stretch).try_for_each(|first| {
            self.launch(
                on,
                system,
                "hermite_correct",
                Work::Items(stretch.min(count - first)),
                &[first],
            )
        })
    }
}

impl<R: Real> Integrator<R> for Hermite<R> {
    fn set_clock(&mut self, on: &Compute, system: &System<R>, clock: Clock) -> Result<()> {
        let time = high_and_low(system.bodies.duration(clock.time));
        self.epoch = system.bodies.time_at(&clock, 0.0);
        on.write(&self.timer, &[Timer { time, intervals: clock.intervals, ..Timer::zeroed() }])
    }

    /// A sub-interval of no length finds the rates, and changes nothing else.
    fn refresh_rates(&self, on: &Compute, system: &System<R>) -> Result<()> {
        let timer = on.read(&self.timer)?[0];
        on.write(&self.timer, &[Timer { dt: R::of(0.0), is_paused: 0, ..timer }])?;
        self.predict_and_correct(on, system)
    }

    /// The device stops at the pause by itself, and the rest of the stride does nothing.
    fn advance(
        &mut self,
        on: &Compute,
        system: &mut System<R>,
        clock: &mut Clock,
        stride: Stride,
    ) -> Result<()> {
        self.epoch = system.bodies.time_at(clock, 0.0);
        self.limits = [stride.pause, stride.end];
        let count = stride.count as usize;
        if system.bodies.len() <= FEW {
            return (0..count).step_by(INTERVALS_PER_LAUNCH).try_for_each(|done| {
                let own = [INTERVALS_PER_LAUNCH.min(count - done), (done == 0).into()];
                self.launch(on, system, "hermite_few", Work::Groups(1), &own)
            });
        }
        (0..count).try_for_each(|done| {
            self.launch(on, system, "hermite_tick", Work::Items(1), &[(done == 0).into()])?;
            self.predict_and_correct(on, system)
        })
    }

    fn settle(&self, on: &Compute, system: &System<R>, clock: &mut Clock) -> Result<()> {
        let Timer { time: [high, low], intervals, .. } = on.read(&self.timer)?[0];
        let (time, end) =
            ((high.into() + low.into()) * system.bodies.scale.time.abs(), self.limits[1]);
        clock.time = if has_reached(time, end) { end } else { time };
        (clock.intervals, clock.updates) = (intervals, intervals * system.bodies.len() as u64);
        Ok(())
    }
}
