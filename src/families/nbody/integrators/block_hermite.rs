//! Hermite's scheme with individual block steps, and pairs integrated apart: the host for
//! `cl/nbody/integrators/block_hermite.cl`.

use super::integrator::{Integrator, StepGrid};
use crate::Result;
use crate::compute::{
    Arg, Buffer, Compute, DeviceKind, Layout, Program, Value, Variant, Work, kernel_structs,
};
use crate::families::nbody::device::{BodyArrays, Real};
use crate::families::nbody::system::System;
use crate::families::nbody::table::Nbody;
use crate::solver::{Clock, SolverContext, Stride};

/// The ticks in a sub-interval, as in the kernels.
const END: u64 = 1 << 58;
/// Up to this many bodies, a CPU is faster on one core than with two launches for each block.
const MOST_IN_ONE_GROUP: usize = 2048;
/// How many arrays the kernels' `Sources` has, with those that `block_lanes.cl` adds after them.
const SOURCE_ARRAYS: usize = 23;

kernel_structs! {
    struct BlockBody<R> in "nbody/integrators/block_state.cl" {
        acceleration: [R; 4],
        jerk: [R; 4],
        tick: u64,
        level: u32,
        pairing: u32,
        partner: i32,
        contact: i32,
        padding: u64,
    }

    struct Block in "nbody/integrators/block_state.cl" {
        now: u64,
        deepest: u32,
        due: u32,
    }

    struct BlockInterval<R> in "nbody/integrators/block_state.cl" {
        start: R,
        length: R,
        fraction: R,
        has_pairs: R,
    }
}

pub struct BlockHermite<R> {
    dt: f64,
    /// The square root of Aarseth's parameter.
    fraction: f64,
    has_pairs: bool,
    is_in_one_group: bool,
    own: Buffer<BlockBody<R>>,
    sources: Buffer<R>,
    due: Buffer<u32>,
    blocks: Buffer<Block>,
    /// The total at the start of a sub-interval, in an isolated system whose bodies collide.
    momentum: Option<Buffer<[R; 4]>>,
    /// How many blocks the last sub-interval was given. It decides how soon the host asks whether the next has ended, and no result.
    last_blocks: usize,
}

impl<R: Real> BlockHermite<R> {
    pub fn declare(
        nbody: &Nbody,
        context: &SolverContext,
        bodies: &BodyArrays<R>,
        layout: &mut Layout,
    ) -> Self {
        // A cluster's orbits are chaotic, so its steps need only keep its statistics right.
        let looseness = if nbody.statistics.is_few_body { 3.0 } else { 25.0 };
        let is_isolated = nbody.potential.is_empty() && !nbody.has_extra_forces();
        Self {
            momentum: (is_isolated && nbody.collisions.is_some())
                .then(|| layout.scratch("block.momentum", 1)),
            dt: context.time.fixed_dt(),
            fraction: (looseness * nbody.tolerance.powf(0.25)).min(0.3),
            has_pairs: nbody.softening_range()[1] == 0.0 && !nbody.has_extra_forces(),
            is_in_one_group: context.tuning.variant == Variant::Cpu
                && bodies.len() <= MOST_IN_ONE_GROUP,
            own: layout.scratch("block.bodies", bodies.len()),
            sources: layout
                .scratch("block.sources", SOURCE_ARRAYS * bodies.sources().next_multiple_of(8)),
            due: layout.scratch("block.due", bodies.len()),
            blocks: layout.scratch("block.blocks", 2),
            last_blocks: 0,
        }
    }

    /// Takes the sub-interval with this `number` in the grid. Only the device knows how many blocks it has.
    fn take_interval(
        &mut self,
        on: &Compute,
        system: &System<R>,
        program: &Program,
        grid: StepGrid,
        number: usize,
    ) -> Result<()> {
        let [start, length, fraction, has_pairs] =
            [grid.time_after(number), grid.dt, self.fraction, self.has_pairs.into()].map(R::of);
        let interval = Value(BlockInterval { start, length, fraction, has_pairs });
        let common: [&dyn Arg; 5] = [&self.own, &self.sources, &self.due, &self.blocks, &interval];
        let launch = |kernel, work, own: usize| {
            system.launch(
                on,
                number,
                (program, kernel),
                work,
                &[&common[..], &[&Value(own as u32)]].concat(),
            )
        };
        let count = system.bodies.len();
        system.launch(
            on,
            number,
            (program, "block_begin"),
            Work::Items(count.next_multiple_of(8)),
            &common,
        )?;
        let keep_momentum = |is_after: u32| {
            self.momentum.iter().try_for_each(|noted| {
                let kernel = (program, "block_keep_momentum");
                system.launch(on, number, kernel, Work::Items(1), &[noted, &Value(is_after)])
            })
        };
        keep_momentum(0)?;
        let (mut given, groups) = (0, Work::Groups(count.min(2 * on.tuning.units)));

        while given == 0 || on.read(&self.blocks)?.iter().all(|block| block.now <= END) {
            let turns = if given == 0 { self.last_blocks * 2 / 3 } else { given / 8 }
                .clamp(16, 4096)
                .next_multiple_of(2);
            if self.is_in_one_group {
                launch("block_steps", Work::Groups(1), 1 << 14)?;
            } else {
                (0..turns).try_for_each(|turn| {
                    launch("block_predict", Work::Items(count), turn % 2)?;
                    launch("block_correct", groups, turn % 2)
                })?;
            }
            given += turns;
        }
        keep_momentum(1)?;
        self.last_blocks = given;
        Ok(())
    }
}

impl<R: Real> Integrator<R> for BlockHermite<R> {
    fn keeps_field(&self) -> bool {
        false
    }

    fn refresh_rates(&self, _on: &Compute, _system: &System<R>) -> Result<()> {
        Ok(())
    }

    fn advance(
        &mut self,
        on: &Compute,
        system: &mut System<R>,
        clock: &mut Clock,
        stride: Stride,
    ) -> Result<()> {
        let grid = StepGrid::take(clock, &system.bodies, self.dt, stride);
        let program = system
            .program("nbody/integrators/block_hermite.cl")
            .with("ONE_ITEM", on.device.kind() == DeviceKind::Cpu)
            .with("IN_ONE_GROUP", self.is_in_one_group);
        (0..grid.count).try_for_each(|done| {
            self.take_interval(on, system, &program, grid, done)?;
            system.bodies.time = grid.time_after(done + 1);
            system.remove_escapers(on, done, grid.dt)
        })
    }
}
