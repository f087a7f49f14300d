//! The constants, potentials and log of events that kernels get with the bodies: the host for `cl/nbody/system.cl`.

use crate::Result;
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Value, Work, kernel_structs};
use crate::families::nbody::device::{BodyArrays, EventLog, Real};
use crate::families::nbody::forces::{FieldPart, PackedPotential, Shapes, pack_potentials};
use crate::families::nbody::table::{MOST_PARAMETERS, Nbody};
use crate::particles::Scale;
use crate::particles::units::{GRAVITATIONAL_CONSTANT, LIGHT_SPEED, SPEED};
use crate::solver::SolverContext;

kernel_structs! {
    struct Constants<R> in "nbody/system.cl" {
        origin: [R; 4],
        boost: [R; 4],
        length: R,
        time: R,
        mass: R,
        g: R,
        soft2: R,
        inverse_c: R,
        oblateness: R,
        escape2: R,
        restitution: R,
        padding: [R; 3],
        parameters: [R; MOST_PARAMETERS],
    }

    struct Counts in "nbody/system.cl" {
        count: u32,
        sources: u32,
        primary: u32,
        interval: u32,
    }
}

/// One system's numbers, in the device's units.
pub struct Parameters<R> {
    constants: Constants<R>,
    potentials: Vec<PackedPotential<R>>,
    /// For each group: β, and the rates of migration and of the two dampings.
    group_forces: Vec<[R; 4]>,
}

impl<R: Real> Parameters<R> {
    pub fn of(nbody: &Nbody, scale: &Scale) -> Self {
        let length = scale.frame.length;
        let light = nbody.system().map_or(f64::INFINITY, |system| LIGHT_SPEED / system.size(SPEED));
        let given = nbody.force.as_ref().map_or(&[][..], |force| &force.parameters);
        let constants = Constants {
            origin: scale.frame.origin.push(0.0).data.0[0].map(R::of),
            boost: (scale.velocity / scale.speed()).push(0.0).data.0[0].map(R::of),
            length: R::of(length),
            time: R::of(scale.time),
            mass: R::of(scale.mass),
            g: R::of(nbody.g() / scale.unit(GRAVITATIONAL_CONSTANT)),
            soft2: R::of((nbody.softening() / length).max(R::LEAST_SOFTENING).powi(2)),
            inverse_c: R::of(scale.speed() / light),
            oblateness: R::of(
                nbody.oblateness.map_or(0.0, |it| it.j2 * (it.radius / length).powi(2)),
            ),
            escape2: R::of((nbody.escape_radius.unwrap_or(f64::INFINITY) / length).powi(2)),
            restitution: R::of(nbody.restitution.unwrap_or(1.0)),
            padding: [R::of(0.0); 3],
            parameters: std::array::from_fn(|k| R::of(given.get(k).copied().unwrap_or(0.0))),
        };
        let group_forces = nbody.bodies.iter().map(|group| {
            let [beta, times @ ..] = group.extra_forces();
            let [migration, damping, tilt] =
                times.map(|time| time.map_or(0.0, |time| scale.time / time));
            [beta.unwrap_or(0.0), migration, damping, tilt].map(R::of)
        });
        Self {
            constants,
            potentials: pack_potentials(nbody, scale),
            group_forces: group_forces.collect(),
        }
    }
}

pub struct Environment<R> {
    constants: Buffer<Constants<R>>,
    potentials: Buffer<PackedPotential<R>>,
    group_forces: Buffer<[R; 4]>,
    pub log: EventLog<R>,
    pub fault: Buffer<u32>,
    nbody: Nbody,
}

impl<R: Real> Environment<R> {
    /// With room for the parameters of this many `systems`.
    pub fn declare(
        nbody: &Nbody,
        systems: usize,
        context: &SolverContext,
        layout: &mut Layout,
    ) -> Self {
        Self {
            constants: layout.scratch("constants", systems),
            potentials: layout.scratch("system potentials", systems * Shapes::of(nbody).count),
            group_forces: layout.scratch("group forces", systems * nbody.bodies.len()),
            log: EventLog::declare(nbody, layout),
            fault: context.fault.clone(),
            nbody: nbody.clone(),
        }
    }

    pub fn prepare<'a>(
        &self,
        on: &Compute,
        systems: impl Iterator<Item = &'a Parameters<R>> + Clone,
    ) -> Result<()> {
        let each = || systems.clone();
        on.write(&self.constants, &Vec::from_iter(each().map(|it| it.constants)))?;
        on.write(
            &self.potentials,
            &Vec::from_iter(each().flat_map(|it| it.potentials.iter().copied())),
        )?;
        on.write(
            &self.group_forces,
            &Vec::from_iter(each().flat_map(|it| it.group_forces.iter().copied())),
        )?;
        self.log.clear(on, false)
    }

    /// The form of a file that includes `system.cl`.
    pub fn program(&self, bodies: &BodyArrays<R>, file: &'static str) -> Program {
        let nbody = &self.nbody;
        Shapes::of(nbody)
            .define(bodies.program(file), FieldPart::Acceleration)
            .with("COLLISIONS", nbody.collisions.map_or(0, |kind| kind as u32 + 1))
            .with("ESCAPES", nbody.escape_radius.is_some())
            .with("EXTRAS", nbody.has_extra_forces())
            .with("RELATIVITY", nbody.relativity)
            .with("OBLATENESS", nbody.oblateness.is_some())
            .with("GROUP_FORCES", nbody.has_group_forces())
            .with("USER_FORCE", nbody.force.is_some())
            .including(nbody.user_file.clone())
    }

    /// Launches a kernel that takes `SYSTEM_ARGUMENTS` and then its `own`. It starts at the sub-interval
    /// with the number `interval` in its stride.
    pub fn launch(
        &self,
        on: &Compute,
        (bodies, interval): (&BodyArrays<R>, usize),
        (program, kernel): (&Program, &'static str),
        work: Work,
        own: &[&dyn Arg],
    ) -> Result<()> {
        let BodyArrays { position_mass, velocity, radius, softenings, ids, .. } = bodies;
        let [count, sources, primary, interval] =
            [bodies.len(), bodies.sources(), bodies.primary, interval].map(|it| it as u32);
        let counts = &Value(Counts { count, sources, primary, interval });
        let Self { constants, potentials, group_forces, log, fault, .. } = self;
        let common: [&dyn Arg; 12] = [
            position_mass,
            velocity,
            radius,
            softenings,
            ids,
            constants,
            potentials,
            group_forces,
            &log.counter,
            &log.events,
            fault,
            counts,
        ];
        on.launch(program, kernel, work, &[&common, own].concat())
    }
}
