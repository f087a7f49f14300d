//! Leapfrog with individual steps or an expanding box: the host for `cl/nbody/integrators/block_leapfrog.cl`.

use super::integrator::{Integrator, StepGrid};
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Value, Work, kernel_structs};
use crate::families::nbody::cosmology::Background;
use crate::families::nbody::device::{BodyArrays, Real};
use crate::families::nbody::forces::{FieldPart, Targets};
use crate::families::nbody::system::System;
use crate::families::nbody::table::{Nbody, Steps};
use crate::particles::units::NUMBER;
use crate::particles::{Record, Scalar};
use crate::primitives::{ParticleStore, Reduce};
use crate::solver::{Clock, SolverContext, Stride};
use crate::text::brief;
use crate::{Error, Result, ranks};

/// How many lengths of step there are, and the shortest steps in the longest, as in the kernels.
const LEVELS: usize = 24;
const TICKS: u32 = 1 << (LEVELS - 1);
/// The most rounds that are submitted between readings of the schedule, and between sorts of the bodies.
const ROUNDS: usize = 16;
/// The bodies are sorted afresh sooner once this part of them has been due, since the walks then cost more than that.
const DUE_BETWEEN_SORTS: f64 = 0.1;
/// The most that the logarithm of the scale factor grows in a step.
const MOST_EXPANSION: f64 = 0.025;
/// The farthest that a typical body moves between kicks of the long-range force, as a part of that force's scale.
const MOST_DISPLACEMENT: f64 = 0.25;

kernel_structs! {
    struct Span<R> in "nbody/integrators/block_leapfrog.cl" {
        start: R,
        length: R,
        hubble: R,
        omega_matter: R,
        omega_lambda: R,
        scale_factor: R,
        softening: R,
        accuracy: R,
    }

    struct Schedule<R> in "nbody/integrators/block_leapfrog.cl" {
        now: u32,
        deepest: u32,
        time_factor: R,
        fading: R,
        drifted: [R; LEVELS],
        drift: [R; LEVELS],
        closing: [R; LEVELS],
        opening: [R; LEVELS],
        census: [u32; LEVELS],
    }
}

/// The universe that a box is in.
struct Expansion {
    /// With Hubble's constant in the device's units.
    background: Background,
    record: ParticleStore,
    integral: Buffer<f64>,
}

pub struct BlockLeapfrog<R> {
    dt: f64,
    accuracy: f64,
    /// Of all the bodies, in the device's units.
    mass: f64,
    expansion: Option<Expansion>,
    schedule: Buffer<Schedule<R>>,
    kinetic: Reduce,
    fault: Buffer<u32>,
    program: Program,
}

impl<R: Real> BlockLeapfrog<R> {
    pub fn declare(
        nbody: &Nbody,
        context: &SolverContext,
        bodies: &BodyArrays<R>,
        layout: &mut Layout,
    ) -> Self {
        let expansion = nbody.background().map(|background| {
            let mut record = ParticleStore::declare(layout, context.tuning, 1);
            let integral = record.field(
                layout,
                "integral",
                Record::default().number("integral", Scalar::Double, NUMBER),
            );
            Expansion {
                background: Background {
                    hubble: background.hubble * bodies.scale.time,
                    ..background
                },
                record,
                integral,
            }
        });
        Self {
            dt: context.time.fixed_dt(),
            accuracy: nbody.step_accuracy.unwrap_or(0.01),
            mass: nbody.statistics.mass / bodies.scale.mass,
            schedule: layout.scratch("block.schedule", 1),
            kinetic: Reduce::declare(layout, context.tuning, bodies.len(), 1, 0),
            fault: context.fault.clone(),
            program: bodies
                .program("nbody/integrators/block_leapfrog.cl")
                .with("COMOVING", expansion.is_some())
                .with("SHARED_STEP", nbody.steps != Some(Steps::Individual)),
            expansion,
        }
    }

    fn kinetic_energy(&self, on: &Compute, bodies: &BodyArrays<R>) -> Result<f64> {
        let arguments: [&dyn Arg; 4] =
            [&bodies.position_mass, &bodies.velocity, &bodies.count(), &self.kinetic.partials];
        on.launch(&self.program, "block_leapfrog_kinetic", self.kinetic.work(), &arguments)?;
        self.kinetic.read(on).map(|[energy]| energy)
    }

    /// The longest time between kicks of a box's long-range force, for bodies with this kinetic energy.
    fn longest_for_mesh(&self, bodies: &BodyArrays<R>, kinetic: f64) -> f64 {
        let speed = (2.0 * kinetic / self.mass).sqrt();
        bodies
            .split
            .filter(|_| speed.is_normal())
            .map_or(f64::INFINITY, |split| MOST_DISPLACEMENT * split.scale() / speed)
    }

    /// One longest step in a space that does not expand.
    fn span(&self, bodies: &BodyArrays<R>, start: f64, length: f64) -> Span<R> {
        let [start, length, softening, accuracy, one] =
            [start, length, bodies.softening, self.accuracy, 1.0].map(R::of);
        Span {
            start,
            length,
            hubble: one,
            omega_matter: one,
            omega_lambda: one,
            scale_factor: one,
            softening,
            accuracy,
        }
    }

    /// Gives every rank the shortest step of any, so that they all take the same rounds.
    fn share_deepest_level(&self, on: &Compute) -> Result<()> {
        if !ranks::is_divided() {
            return Ok(());
        }
        let own = on.read(&self.schedule)?[0];
        on.write(
            &self.schedule,
            &[Schedule { deepest: ranks::max(own.deepest.into()) as u32, ..own }],
        )
    }

    fn take_longest_step(&self, on: &Compute, system: &System<R>, span: Span<R>) -> Result<()> {
        let (Self { program, schedule, fault, .. }, System { bodies, forces, .. }) = (self, system);
        let BodyArrays {
            position_mass, velocity, field, softenings, long_range, levels, due, ..
        } = bodies;
        levels.resize(bodies.len());
        let (span, count, work) = (&Value(span), &bodies.count(), bodies.each_body());
        let move_on = |is_first: bool, is_last: bool| {
            let [is_first, is_last] = &[is_first, is_last].map(|it| Value(u32::from(it)));
            on.launch(
                program,
                "block_leapfrog_schedule",
                Work::Items(1),
                &[span, is_first, is_last, schedule, due],
            )
        };
        let kick = || {
            let arguments: [&dyn Arg; 11] = [
                span,
                schedule,
                levels,
                due,
                count,
                position_mass,
                softenings,
                field,
                long_range,
                velocity,
                fault,
            ];
            on.launch(program, "block_leapfrog_kick", work, &arguments)?;
            self.share_deepest_level(on)
        };
        let round = |targets| {
            move_on(false, targets == Targets::All)?;
            on.launch(
                program,
                "block_leapfrog_drift",
                work,
                &[schedule, levels, due, count, velocity, position_mass],
            )?;
            forces.apply_to(on, bodies, FieldPart::Acceleration, targets).and_then(|()| kick())
        };
        move_on(true, false).and_then(|()| kick())?;
        loop {
            let Schedule { now, deepest, census, .. } = on.read(schedule)?[0];
            let (shortest, mut unsorted) = (TICKS >> deepest, f64::INFINITY);
            if now + shortest == TICKS {
                return round(Targets::All);
            }
            let counted_from = |level: usize| f64::from(census[level..].iter().sum::<u32>());
            // These are the rounds that there will be if no step changes. The device decides the real ones.
            for tick in (now + shortest..TICKS).step_by(shortest as usize).take(ROUNDS) {
                let level = LEVELS - 1 - tick.trailing_zeros() as usize;
                let part_due = counted_from(level) / counted_from(0);
                unsorted += part_due;
                let sorts = unsorted >= DUE_BETWEEN_SORTS;
                unsorted = if sorts { 0.0 } else { unsorted };
                round(Targets::Due { sorts, expected: (part_due * bodies.len() as f64) as usize })?;
            }
        }
    }

    /// Takes an expanding box from one scale factor to another.
    fn expand(
        &self,
        on: &Compute,
        system: &System<R>,
        expansion: &Expansion,
        [mut a, end]: [f64; 2],
    ) -> Result<()> {
        let (Expansion { background, .. }, bodies) = (expansion, &system.bodies);
        if let Some(last) = background.turning_point().filter(|&last| end > last) {
            return Err(Error::input(format!(
                "this universe stops expanding soon after the scale factor {}, and cannot be followed further",
                brief(last)
            )));
        }
        let (mut kinetic, mut integral) =
            (self.kinetic_energy(on, bodies)?, on.read(&expansion.integral)?[0]);
        let energy = bodies.scale.mass * bodies.scale.speed().powi(2);
        while a < end {
            let hubble = background.hubble_at(a);
            let longest = MOST_EXPANSION.min(self.longest_for_mesh(bodies, kinetic) * a * hubble);
            let steps = ((end / a).ln() / longest).ceil();
            let next = if steps > 1.0 { a * (end / a).powf(1.0 / steps) } else { end };
            let [omega_matter, omega_lambda] = background.omegas_at(a).map(R::of);
            let still = self.span(bodies, 0.0, (next / a).ln());
            self.take_longest_step(
                on,
                system,
                Span {
                    hubble: R::of(hubble),
                    omega_matter,
                    omega_lambda,
                    scale_factor: R::of(a),
                    ..still
                },
            )?;
            let before = std::mem::replace(&mut kinetic, self.kinetic_energy(on, bodies)?);
            (integral, a) = (integral + energy * (before + kinetic) / 2.0 * (next - a), next);
        }
        on.write(&expansion.integral, &[integral])
    }
}

impl<R: Real> Integrator<R> for BlockLeapfrog<R> {
    fn expansion_record(&self) -> Option<&ParticleStore> {
        self.expansion.as_ref().map(|it| &it.record)
    }

    fn refresh_rates(&self, on: &Compute, system: &System<R>) -> Result<()> {
        system.forces.apply_afresh(on, &system.bodies)
    }

    fn advance(
        &mut self,
        on: &Compute,
        system: &mut System<R>,
        clock: &mut Clock,
        stride: Stride,
    ) -> Result<()> {
        let (before, stride) = (clock.epoch + clock.time, Stride { count: 1, ..stride });
        let StepGrid { dt, .. } = StepGrid::take(clock, &system.bodies, self.dt, stride);
        if let Some(expansion) = &self.expansion {
            return self.expand(on, system, expansion, [before, clock.epoch + clock.time]);
        }
        let kinetic =
            system.bodies.split.map(|_| self.kinetic_energy(on, &system.bodies)).transpose()?;
        let steps =
            (dt / self.longest_for_mesh(&system.bodies, kinetic.unwrap_or(0.0))).ceil().max(1.0);
        (0..steps as usize).try_for_each(|_| {
            let span = self.span(&system.bodies, system.bodies.time, dt / steps);
            system.bodies.time += dt / steps;
            self.take_longest_step(on, system, span)
        })
    }
}
