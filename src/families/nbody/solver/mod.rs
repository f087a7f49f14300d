//! Gravity on a device: a way of summing forces, and an integrator.

mod direct;
mod hermite;
mod report;
mod state;
mod tree;

use std::cell::Cell;

use rayon::prelude::*;
pub use state::Scale;

use super::models::members;
use super::statistics::FEW;
use super::{Integrator, Method, Nbody, reference};
use crate::compute::{Buffer, Compute, Layout, Value, Work};
use crate::geometry::{Vec3, float4};
use crate::particles::Particle;
use crate::primitives::random::Draws;
use crate::solver::{
    Canvas, Clock, Coloring, Measures, Motion, Painter, Solver, SolverContext, Stir, Stride,
};
use crate::{Particles, Result};
use direct::Direct;
use hermite::Hermite;
use report::Report;
use state::{Real, State, Wanted};
use tree::Tree;

/// The most sub-intervals that a few bodies take in one launch, for the watchdog's sake.
const INTERVALS_PER_LAUNCH: usize = 1000;

/// Whether one work-group can keep up with the whole system.
fn is_few<R: Real>(state: &State<R>) -> bool {
    state.len() <= FEW
}

/// A body's position and mass in the scene's units.
fn unpack<R: Real>(scale: Scale, packed: [R; 4]) -> Particle {
    let (position, mass) = R::split(packed);
    Particle {
        position: scale.frame.leave(position),
        velocity: Vec3::zeros(),
        mass: mass * scale.mass,
    }
}

enum Forces<R> {
    Direct(Direct<R>),
    Tree(Box<Tree>),
}

pub struct NbodySolver<R> {
    nbody: Nbody,
    setting: SolverContext,
    state: State<R>,
    /// Each body's id. Empty unless tracers have been moved to the end.
    id: Buffer<u32>,
    sizes: Buffer<f32>,
    forces: Forces<R>,
    hermite: Option<Hermite<R>>,
    report: Report,
    /// The simulated time, which says where the device's coordinates have moved to.
    time: Cell<f64>,
}

impl<R: Real> NbodySolver<R> {
    pub fn declare(nbody: &Nbody, setting: &SolverContext, layout: &mut Layout) -> Self {
        let (state, tuning) = (State::declare(nbody, layout), setting.tuning);
        let count = state.len();
        Self {
            nbody: nbody.clone(),
            setting: setting.clone(),
            id: layout.state("id", if state.sources < count { count } else { 0 }),
            sizes: layout.scratch("sizes", nbody.bodies.len()),
            forces: match nbody.solver {
                Method::Tree => {
                    Forces::Tree(Tree::declare(layout, tuning, count, nbody.accuracy).into())
                }
                _ => Forces::Direct(Direct::declare(layout, tuning, &state)),
            },
            hermite: (nbody.integrator() == Integrator::Hermite)
                .then(|| Hermite::declare(layout, setting, count, nbody.tolerance)),
            report: Report::declare(layout, tuning, &state),
            time: Cell::new(0.0),
            state,
        }
    }

    fn find(&self, on: &Compute, wanted: Wanted) -> Result<()> {
        let state = &self.state;
        match &self.forces {
            Forces::Direct(direct) => direct.sum(on, state, wanted)?,
            Forces::Tree(tree) => tree.sum(on, state, wanted)?,
        }
        if self.nbody.potential.is_empty() {
            return Ok(());
        }
        let program = state.program_with_wells("nbody/wells.cl", wanted);
        on.launch(
            &program,
            "wells_add",
            state.each_body(),
            &[&state.external_potential, &state.bodies, &state.count(), &state.field],
        )
    }

    fn leapfrog(&self, on: &Compute, intervals: usize, dt: f64) -> Result<()> {
        let (state, fault) = (&self.state, &self.setting.fault);
        let State { bodies, velocity, field, external_potential, .. } = state;
        let program = &state.program_with_wells("nbody/leapfrog.cl", Wanted::Acceleration);
        let (count, dt) = (&state.count(), &Value(R::of(dt / state.scale.time)));
        if is_few(state) && matches!(self.forces, Forces::Direct(_)) {
            let (sources, g, soft2) =
                (&Value(state.sources as u32), &Value(R::of(state.g)), &Value(state.soft2::<R>()));
            return (0..intervals).step_by(INTERVALS_PER_LAUNCH).try_for_each(|done| {
                let some = &Value(INTERVALS_PER_LAUNCH.min(intervals - done) as u32);
                on.launch(
                    program,
                    "leapfrog_few",
                    Work::Groups(1),
                    &[
                        bodies,
                        velocity,
                        field,
                        external_potential,
                        count,
                        sources,
                        g,
                        soft2,
                        dt,
                        some,
                        fault,
                    ],
                )
            });
        }
        (0..intervals).try_for_each(|_| {
            on.launch(
                program,
                "leapfrog_drift",
                state.each_body(),
                &[bodies, velocity, field, count, dt],
            )?;
            self.find(on, Wanted::Acceleration)?;
            on.launch(
                program,
                "leapfrog_kick",
                state.each_body(),
                &[bodies, velocity, field, count, dt, fault],
            )
        })
    }

    /// Acceleration and potential in the scene's units.
    fn field(&self, packed: [R; 4]) -> (Vec3, f64) {
        let ((acceleration, potential), scale) = (R::split(packed), self.state.scale);
        (acceleration * (scale.speed() / scale.time), potential * scale.speed().powi(2))
    }
}

impl<R: Real> Solver for NbodySolver<R> {
    fn prepare(&mut self, on: &Compute) -> Result<()> {
        let State { scale, g, external_potential, .. } = &self.state;
        let packed = self.nbody.potential.iter().map(|external| {
            let [radius, height] = external.scales().map(|length| length / scale.frame.length);
            let shape =
                Vec3::new(radius, height.max(R::LEAST_SOFTENING), external.is_halo().into());
            [
                R::four(
                    scale.frame.enter(external.position.into()),
                    g * external.strength() / scale.mass,
                ),
                R::four(shape, 0.0),
            ]
        });
        on.write(external_potential, &packed.collect::<Vec<_>>())?;
        on.write(
            &self.sizes,
            &self.nbody.bodies.iter().map(|group| group.size as f32).collect::<Vec<_>>(),
        )
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        let (state, scale) = (&self.state, self.state.scale);
        let (mut bodies, mut velocity) =
            (vec![[R::of(0.0); 4]; state.len()], vec![[R::of(0.0); 4]; state.len()]);
        let (mut id, mut next, mut ids) = (vec![0; self.id.len()], [0, state.sources], 0..);
        for group in 0..self.nbody.bodies.len() {
            for (body, own_id) in
                members(&self.nbody, group, self.setting.seed, usize::MAX).into_iter().zip(&mut ids)
            {
                let place = &mut next[usize::from(body.mass == 0.0)];
                bodies[*place] = R::four(scale.frame.enter(body.position), body.mass / scale.mass);
                velocity[*place] =
                    R::four((body.velocity - scale.velocity) / scale.speed(), group as f64);
                id.get_mut(*place).into_iter().for_each(|id| *id = own_id);
                *place += 1;
            }
        }
        on.write(&state.bodies, &bodies)?;
        on.write(&state.velocity, &velocity)?;
        on.write(&self.id, &id)?;
        if let Some(hermite) = &self.hermite {
            return hermite.evaluate(on, state);
        }
        if let Forces::Tree(tree) = &self.forces {
            tree.guess(on, state)?;
        }
        self.find(on, Wanted::Acceleration)
    }

    fn resume(&mut self, _on: &Compute, clock: Clock) -> Result<()> {
        self.time.set(clock.time);
        Ok(())
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        if let Some(hermite) = &mut self.hermite {
            return hermite.advance(on, &self.state, stride);
        }
        let leg = clock.take_for(self.state.len(), self.setting.time.fixed_dt(), stride);
        self.time.set(clock.time);
        self.leapfrog(on, leg.count as usize, leg.dt)
    }

    fn settle(&self, on: &Compute, clock: &mut Clock) -> Result<()> {
        self.hermite.iter().try_for_each(|hermite| hermite.settle(on, &self.state, clock))?;
        self.time.set(clock.time);
        Ok(())
    }

    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        let State { bodies, velocity, scale, .. } = &self.state;
        let Coloring { quantity, frame, .. } = canvas.coloring;
        let (program, unit) =
            (&self.report.program, [scale.speed(), 1.0, scale.frame.length][quantity]);
        let own_frame = scale.frame_at(self.time.get());
        let centre = Value(float4(own_frame.enter(frame.origin), 0.0));
        let frame_velocity = Value(float4(scale.velocity / scale.speed(), 0.0));
        let by = Painter { program, kernel: "nbody_paint", frame: own_frame, unit };
        canvas.paint(
            on,
            by,
            bodies.len(),
            &[bodies, velocity, &self.sizes, &centre, &frame_velocity],
        )
    }

    fn motion(&self) -> Motion {
        let State { bodies, velocity, scale, .. } = &self.state;
        Motion {
            position: bodies.cast(),
            velocity: velocity.cast(),
            is_double: size_of::<R>() == 8,
            frame: scale.frame,
            speed: scale.speed(),
        }
    }

    fn stir(&self, on: &Compute, stir: &Stir) -> Result<()> {
        let eye = stir.eye - self.state.scale.velocity * self.time.get();
        self.motion().stir(on, &Stir { eye, ..*stir })
    }

    fn particles(&self, on: &Compute) -> Result<Particles> {
        self.find(on, Wanted::Potential)?;
        let state = &self.state;
        let (bodies, velocity, field) =
            (on.read(&state.bodies)?, on.read(&state.velocity)?, on.read(&state.field)?);
        let mut places: Vec<_> = (0..state.len()).collect();
        on.read(&self.id)?
            .into_iter()
            .enumerate()
            .for_each(|(place, id)| places[id as usize] = place);
        let mut particles = Particles::with_columns(&["ax", "ay", "az", "potential", "group"]);
        let scale = Scale { frame: state.scale.frame_at(self.time.get()), ..state.scale };
        for (id, place) in (0..).zip(places) {
            let ((v, group), (a, potential)) =
                (R::split(velocity[place]), self.field(field[place]));
            let body = Particle {
                velocity: v * scale.speed() + scale.velocity,
                ..unpack(scale, bodies[place])
            };
            particles.push(id, body, &[a.x, a.y, a.z, potential, group]);
        }
        Ok(particles)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        self.find(on, Wanted::Potential)?;
        self.report.measures(on, &self.nbody, &self.state, self.time.get())
    }

    fn interactions(&self) -> Option<f64> {
        matches!(self.forces, Forces::Direct(_))
            .then(|| self.state.len() as f64 * self.state.sources as f64)
    }

    fn force_errors(&self, on: &Compute) -> Result<Option<Vec<f64>>> {
        if matches!(self.forces, Forces::Direct(_)) {
            return Ok(None);
        }
        let scale = self.state.scale;
        let bodies: Vec<_> =
            on.read(&self.state.bodies)?.into_par_iter().map(|body| unpack(scale, body)).collect();
        let field = on.read(&self.state.field)?;
        let sample = if bodies.len() <= 20_000_000 { 1024 } else { 128 };
        let chosen =
            (0..sample).map(|k| (Draws::new(0, 0, k).uniform() * bodies.len() as f64) as usize);
        let chosen: Vec<_> = chosen.map(|body| (body, self.field(field[body]).0)).collect();
        let nbody = &self.nbody;
        let errors = chosen.into_par_iter().map(|(body, found)| {
            let exact = reference::field_at(nbody, &bodies, body).acceleration;
            (found - exact).norm() / exact.norm().max(f64::MIN_POSITIVE)
        });
        Ok(Some(errors.collect()))
    }
}
