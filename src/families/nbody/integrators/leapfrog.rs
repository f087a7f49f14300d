//! Kick-drift-kick leapfrog: the host for `cl/nbody/integrators/leapfrog.cl`.

use super::integrator::{INTERVALS_PER_LAUNCH, Integrator, StepGrid};
use crate::compute::{Arg, Buffer, Compute, Value, Work};
use crate::families::nbody::device::{BodyArrays, Real};
use crate::families::nbody::initial_conditions::FEW;
use crate::families::nbody::system::System;
use crate::solver::{Clock, SolverContext, Stride};
use crate::{Result, ranks};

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
    fn refresh_rates(&self, on: &Compute, system: &System<R>) -> Result<()> {
        system.forces.apply_afresh(on, &system.bodies)?;
        system.add_extra(on, 0.0)
    }

    fn advance(
        &mut self,
        on: &Compute,
        system: &mut System<R>,
        clock: &mut Clock,
        stride: Stride,
    ) -> Result<()> {
        let (System { bodies, forces, .. }, fault) = (&*system, &self.fault);
        let grid = StepGrid::take(clock, bodies, self.dt, stride);
        let BodyArrays { position_mass, velocity, field, .. } = bodies;
        let [position_mass, velocity, field] = &[position_mass, velocity, field].map(Buffer::clone);
        let (count, dt, work) = (&bodies.count(), &Value(R::of(grid.dt)), bodies.each_body());
        let program = &forces.inline_program(bodies, "nbody/integrators/leapfrog.cl");
        if bodies.len() <= FEW
            && !ranks::is_divided()
            && forces.is_direct
            && system.is_plain()
            && forces.is_steady
            && bodies.split.is_none()
        {
            return grid.parts(INTERVALS_PER_LAUNCH).try_for_each(|(_, part)| {
                let own: [&dyn Arg; 7] =
                    [position_mass, velocity, field, count, dt, &Value(part.count as u32), fault];
                forces.launch_inline(on, (program, "leapfrog_few"), Work::Groups(1), 0.0, &own)
            });
        }
        (0..grid.count).try_for_each(|done| {
            on.launch(
                program,
                "leapfrog_drift",
                work,
                &[position_mass, velocity, field, count, dt],
            )?;
            system.bodies.time = grid.time_after(done + 1);
            system.collide_along_straight_paths(on, done, grid.dt)?;
            system.remove_escapers(on, done, grid.dt)?;
            system.accelerate(on, grid.dt / 2.0)?;
            on.launch(
                program,
                "leapfrog_kick",
                work,
                &[position_mass, velocity, field, count, dt, fault],
            )
        })
    }
}
