//! Kick-drift-kick leapfrog: the host for `cl/nbody/integrators/leapfrog.cl`.

use super::integrator::{INTERVALS_PER_LAUNCH, Integrator, System};
use crate::Result;
use crate::compute::{Arg, Buffer, Compute, Value, Work};
use crate::families::nbody::bodies::FEW;
use crate::families::nbody::body_arrays::BodyArrays;
use crate::families::nbody::forces::FieldPart;
use crate::families::nbody::real::Real;
use crate::solver::{Clock, SolverContext, Stride};

pub struct Leapfrog {
    dt: f64,
    fault: Buffer<u32>,
}

impl Leapfrog {
    pub fn new(context: &SolverContext) -> Self {
        Self { dt: context.time.fixed_dt(), fault: context.fault.clone() }
    }
}

impl<R: Real> Integrator<R> for Leapfrog {
    fn refresh_rates(&mut self, on: &Compute, system: &System<R>) -> Result<()> {
        system.forces.apply_afresh(on, &system.bodies)
    }

    fn advance(
        &mut self,
        on: &Compute,
        System { bodies, forces }: &System<R>,
        clock: &mut Clock,
        stride: Stride,
    ) -> Result<()> {
        let BodyArrays { position_mass, velocity, field, scale, .. } = bodies;
        let equal = clock.take_for(bodies.len(), self.dt, stride);
        let (count, dt, fault) =
            (&bodies.count(), &Value(R::of(equal.dt / scale.time)), &self.fault);
        let program = &forces.inline_program(bodies, "nbody/integrators/leapfrog.cl");
        let intervals = equal.count as usize;
        if bodies.len() <= FEW && forces.is_direct {
            return (0..intervals).step_by(INTERVALS_PER_LAUNCH).try_for_each(|done| {
                let some = &Value(INTERVALS_PER_LAUNCH.min(intervals - done) as u32);
                let own: [&dyn Arg; 7] = [position_mass, velocity, field, count, dt, some, fault];
                on.launch(
                    program,
                    "leapfrog_few",
                    Work::Groups(1),
                    &[&forces.inline_arguments()[..], &own].concat(),
                )
            });
        }
        (0..intervals).try_for_each(|_| {
            on.launch(
                program,
                "leapfrog_drift",
                bodies.each_body(),
                &[position_mass, velocity, field, count, dt],
            )?;
            forces.apply(on, bodies, FieldPart::Acceleration)?;
            on.launch(
                program,
                "leapfrog_kick",
                bodies.each_body(),
                &[position_mass, velocity, field, count, dt, fault],
            )
        })
    }
}
