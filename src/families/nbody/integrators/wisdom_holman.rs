//! The map of Wisdom and Holman, with close encounters: the host for `wisdom_holman.cl` and `tracers.cl`
//! in `cl/nbody/integrators`.

use super::integrator::{Integrator, StepGrid};
use crate::Result;
use crate::compute::{Buffer, Compute, DeviceKind, Layout, Program, Value, Work, kernel_structs};
use crate::families::nbody::device::{BodyArrays, Real};
use crate::families::nbody::system::System;
use crate::particles::Record;
use crate::particles::units::{LENGTH, NUMBER, SPEED};
use crate::solver::{Clock, SolverContext, Stride};

/// The most pairs that one launch gives a compute unit, since a desktop's driver kills long kernels.
const PAIRS_PER_LAUNCH: usize = 1 << 23;
/// The most waypoints that the planets leave for the tracers in one launch.
const MOST_WAYPOINTS: usize = 1 << 14;
/// How many arrays of real and of whole numbers `planets_in` in `planets.cl` lays out.
const REAL_ARRAYS: usize = 28;
const WHOLE_ARRAYS: usize = 3;

kernel_structs! {
    struct Centre<R> in "nbody/integrators/planet_state.cl" {
        position: [R; 4],
        velocity: [R; 4],
        gm: R,
        radius: R,
        padding: [R; 2],
        planets: u32,
        listed: u32,
        rest: [u32; 6],
    }

    struct MapSteps<R> in "nbody/integrators/planet_state.cl" {
        start: R,
        dt: R,
        first: R,
        usual_dt: R,
        count: u32,
        is_last: u32,
    }
}

pub struct WisdomHolman<R> {
    dt: f64,
    steps_per_launch: usize,
    mapped_position: Buffer<[R; 4]>,
    mapped_velocity: Buffer<[R; 4]>,
    centre: Buffer<Centre<R>>,
    reals: Buffer<R>,
    wholes: Buffer<i32>,
    /// Three vectors for each waypoint.
    path: Buffer<[R; 12]>,
}

impl<R: Real> WisdomHolman<R> {
    pub fn declare(
        context: &SolverContext,
        bodies: &mut BodyArrays<R>,
        layout: &mut Layout,
    ) -> Self {
        let (sources, tracers) = (bodies.sources(), bodies.len() - bodies.sources());
        let pairs =
            (sources * sources + 400).max(tracers * (sources + 4) / (4 * context.tuning.units));
        let room = if tracers > 0 { MOST_WAYPOINTS / sources } else { usize::MAX };
        let steps_per_launch = (PAIRS_PER_LAUNCH / pairs).min(room).max(1);
        // The last number of each is in the device's own units, and only the kernels can use it.
        let mut mapped = |names, dimension, last| {
            let record = Record::default().vector(names, R::SCALAR, dimension).number(
                last,
                R::SCALAR,
                NUMBER,
            );
            bodies.store.optional_field(layout, last, record)
        };
        Self {
            dt: context.time.fixed_dt(),
            steps_per_launch,
            mapped_position: mapped(["mapped_x", "mapped_y", "mapped_z"], LENGTH, "inverse_reach"),
            mapped_velocity: mapped(["mapped_vx", "mapped_vy", "mapped_vz"], SPEED, "mapped_dt"),
            centre: layout.scratch("map.centre", 1),
            reals: layout.scratch("map.reals", REAL_ARRAYS * sources.next_multiple_of(8)),
            wholes: layout.scratch("map.wholes", WHOLE_ARRAYS * sources.next_multiple_of(8)),
            path: layout.scratch(
                "map.path",
                if tracers > 0 { (steps_per_launch + 1) * sources } else { 0 },
            ),
        }
    }

    fn program(&self, on: &Compute, system: &System<R>) -> Program {
        system
            .program("nbody/integrators/wisdom_holman.cl")
            .with("ONE_ITEM", on.device.kind() == DeviceKind::Cpu)
            .with("TRACERS", self.path.len() > 0)
    }
}

impl<R: Real> Integrator<R> for WisdomHolman<R> {
    fn keeps_field(&self) -> bool {
        false
    }

    fn prefers_long_strides(&self) -> bool {
        true
    }

    fn refresh_rates(&self, on: &Compute, system: &System<R>) -> Result<()> {
        let bodies = &system.bodies;
        on.launch(
            &self.program(on, system),
            "map_forget",
            bodies.each_body(),
            &[&self.mapped_velocity, &bodies.count()],
        )
    }

    fn advance(
        &mut self,
        on: &Compute,
        system: &mut System<R>,
        clock: &mut Clock,
        stride: Stride,
    ) -> Result<()> {
        let Self { mapped_position, mapped_velocity, centre, reals, wholes, path, .. } = &*self;
        let (bodies, grid) =
            (&system.bodies, StepGrid::take(clock, &system.bodies, self.dt, stride));
        let (planets, tracers) =
            (&self.program(on, system), &system.program("nbody/integrators/tracers.cl"));
        grid.parts(self.steps_per_launch).try_for_each(|(done, part)| {
            let [start, dt, first, usual_dt] =
                [part.start, part.dt, part.first, bodies.duration(self.dt)].map(R::of);
            let is_last = (done + part.count == grid.count).into();
            let steps =
                &Value(MapSteps { start, dt, first, usual_dt, count: part.count as u32, is_last });
            system.launch(
                on,
                done,
                (planets, "planets_step"),
                Work::Groups(1),
                &[mapped_position, mapped_velocity, centre, reals, wholes, path, steps],
            )?;
            match bodies.len() - bodies.sources() {
                0 => Ok(()),
                count => system.launch(
                    on,
                    done,
                    (tracers, "tracers_step"),
                    Work::Warps(count.div_ceil(on.tuning.warp())),
                    &[mapped_position, mapped_velocity, centre, wholes, path, steps],
                ),
            }
        })
    }
}
