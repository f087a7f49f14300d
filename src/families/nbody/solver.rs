//! Gravity on a device: the bodies, the forces on them, and an integrator.

use rayon::prelude::*;

use super::body_arrays::BodyArrays;
use super::forces::{FieldPart, Forces};
use super::integrators::{self, Integrator, System};
use super::models::members;
use super::real::Real;
use super::reference;
use super::report::Report;
use super::table::{IntegratorChoice, Nbody};
use crate::compute::{Buffer, Compute, Layout, Value};
use crate::geometry::{Vec3, float4};
use crate::particles::units::{NUMBER, POTENTIAL};
use crate::particles::{PARTICLES, Scale, State, Table, TypedColumn};
use crate::primitives::random::Draws;
use crate::solver::{
    Canvas, Clock, Coloring, Interactive, Measures, Motion, Observables, Painter, Solver,
    SolverContext, Stride,
};
use crate::{Error, Particles, Result};

/// The portable state's table of what the forces remember.
const GRAVITY: &str = "gravity";

pub struct NbodySolver<R> {
    nbody: Nbody,
    seed: u64,
    system: System<R>,
    integrator: Box<dyn Integrator<R>>,
    /// How large each group's bodies are drawn.
    sizes: Buffer<f32>,
    report: Report,
    time: f64,
}

impl<R: Real> NbodySolver<R> {
    pub fn declare(nbody: &Nbody, context: &SolverContext, layout: &mut Layout) -> Self {
        let mut bodies = BodyArrays::declare(nbody, context.tuning, layout);
        let integrator = integrators::declare(nbody, context, &mut bodies, layout);
        let system =
            System { forces: Forces::declare(nbody, &bodies, context.tuning, layout), bodies };
        Self {
            nbody: nbody.clone(),
            seed: context.seed,
            integrator,
            sizes: layout.scratch("sizes", nbody.bodies.len()),
            report: Report::declare(layout, context.tuning, &system),
            system,
            time: 0.0,
        }
    }

    /// The device's units, with its origin where it has moved to by now.
    fn scale(&self) -> Scale {
        self.system.bodies.scale.after(self.time)
    }

    fn initial_bodies(&self) -> Table {
        let (mut groups, mut firsts) = (Vec::new(), vec![0]);
        for group in 0..self.nbody.bodies.len() {
            groups.push(members(self.nbody.initial(), group, self.seed, usize::MAX));
            firsts.push(firsts[group] + groups[group].len());
        }
        let (count, group_of) =
            (firsts[groups.len()], |id| firsts.partition_point(|&first| first <= id) - 1);
        let mut table = Table::of(count, |id| {
            let group = group_of(id);
            groups[group][id - firsts[group]]
        });
        table.set(TypedColumn::real("group", NUMBER, count, |id| group_of(id) as f64));
        self.nbody.statistics.labels.add_to(&mut table, &self.nbody.bodies, self.nbody.softening());
        table
    }

    /// Refuses bodies that the kernels would misread, and puts those with mass before the tracers.
    fn arranged(&self, table: Table) -> Result<Table> {
        let (mass, group, groups) =
            (table.column("mass")?, table.column("group")?, self.sizes.len() as f64);
        let rows = || (0..table.len()).into_par_iter();
        if !rows()
            .map(|row| group.get(row))
            .all(|group| group.fract() == 0.0 && (0.0..groups).contains(&group))
        {
            return Err(Error::input(format!(
                "a body's `group` must be a whole number below {groups}"
            )));
        }
        if rows().skip(self.system.bodies.sources).all(|row| mass.get(row) == 0.0) {
            return Ok(table);
        }
        let mut order: Vec<_> = (0..table.len() as u32).collect();
        order.par_sort_by_key(|&row| mass.get(row as usize) == 0.0);
        Ok(table.select(&order))
    }

    fn read(&self, on: &Compute) -> Result<Table> {
        self.system.bodies.store.read(on, &self.scale())
    }
}

impl<R: Real> Solver for NbodySolver<R> {
    fn exact_version(&self) -> u32 {
        1
    }

    fn has_exact_state(&self) -> bool {
        self.nbody.integrator() == IntegratorChoice::Leapfrog
    }

    fn prepare(&mut self, on: &Compute) -> Result<()> {
        let sizes: Vec<_> = self.nbody.bodies.iter().map(|group| group.size as f32).collect();
        on.write(&self.sizes, &sizes)?;
        self.system.forces.prepare(on)
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        self.load(on, State::of([(PARTICLES, self.initial_bodies())]), Clock::default())
    }

    fn state(&self, on: &Compute) -> Result<State> {
        let mut bodies = self.read(on)?;
        if self.system.forces.is_direct {
            bodies.remove("potential");
        }
        let memory = self.system.forces.memory().map(|store| store.read(on, &self.scale()));
        let memory = memory.transpose()?.map(|table| (GRAVITY, table));
        Ok(State::of([(PARTICLES, bodies)].into_iter().chain(memory)))
    }

    fn load(&mut self, on: &Compute, mut state: State, clock: Clock) -> Result<()> {
        let mut table = self.arranged(std::mem::take(state.table_mut(PARTICLES)?))?;
        let lacks_potential = table.find("ax").is_some() && table.find("potential").is_none();
        if lacks_potential {
            table.set(TypedColumn::real("potential", POTENTIAL, table.len(), |_| 0.0));
        }
        self.time = clock.time;
        let System { bodies, forces } = &self.system;
        bodies.store.write(on, &table, &self.scale())?;
        match (forces.memory(), state.table(GRAVITY)) {
            (Some(store), Ok(table)) => store.write(on, table, &self.scale())?,
            (Some(store), Err(_)) => store.fill_up(on)?,
            (None, _) => {}
        }
        self.integrator.set_clock(on, &self.system, clock)?;
        if !bodies.store.has_every_field_in(&table) {
            self.refresh_rates(on)
        } else if lacks_potential && !forces.is_direct {
            forces.apply(on, bodies, FieldPart::Potential)
        } else {
            Ok(())
        }
    }

    fn refresh_rates(&mut self, on: &Compute) -> Result<()> {
        self.integrator.refresh_rates(on, &self.system)
    }

    fn resume(&mut self, _on: &Compute, clock: Clock) -> Result<()> {
        self.time = clock.time;
        Ok(())
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        self.integrator.advance(on, &self.system, clock, stride)?;
        self.resume(on, *clock)
    }

    fn settle(&mut self, on: &Compute, clock: &mut Clock) -> Result<()> {
        self.integrator.settle(on, &self.system, clock)?;
        self.resume(on, *clock)
    }
}

impl<R: Real> Observables for NbodySolver<R> {
    fn particles(&self, on: &Compute) -> Result<Particles> {
        self.system.forces.find_potentials(on, &self.system.bodies)?;
        let table = self.read(on)?;
        let own = ["ax", "ay", "az", "potential", "group"].into_iter();
        let own: Vec<_> = own.chain(self.nbody.statistics.labels.columns()).collect();
        let mut bodies = table.particles(&table.rows_by_id(), &own)?;
        // The device keeps it in the spare part of a vector of reals.
        bodies.columns.iter_mut().for_each(|column| column.is_whole |= column.name == "group");
        Ok(bodies)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        self.system.forces.find_potentials(on, &self.system.bodies)?;
        self.report.measures(on, &self.nbody, &self.system, self.time)
    }

    fn interactions(&self) -> Option<f64> {
        let System { bodies, forces } = &self.system;
        forces.is_direct.then(|| bodies.len() as f64 * bodies.sources as f64)
    }

    fn force_errors(&self, on: &Compute) -> Result<Option<Vec<f64>>> {
        if self.system.forces.is_direct {
            return Ok(None);
        }
        let table = self.read(on)?;
        let found = table.particles(&table.rows_by_id(), &["ax", "ay", "az"])?;
        let (bodies, nbody): (Vec<_>, _) = (found.iter().collect(), &self.nbody);
        let sample = if bodies.len() <= 20_000_000 { 1024 } else { 128 };
        let draw = |k| (Draws::new(0, 0, k).uniform() * bodies.len() as f64) as usize;
        let sample: Vec<_> = (0..sample).map(draw).collect();
        let exact = sample
            .par_chunks(8)
            .flat_map_iter(|some| reference::fields_at(nbody, &bodies, some).into_iter().zip(some));
        let errors = exact.map(|(exact, &body)| {
            let exact = exact.acceleration;
            let miss = Vec3::from_fn(|axis, _| found.columns[axis].values[body]) - exact;
            miss.norm() / exact.norm().max(f64::MIN_POSITIVE)
        });
        Ok(Some(errors.collect()))
    }
}

impl<R: Real> Interactive for NbodySolver<R> {
    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        let (BodyArrays { position_mass, velocity, .. }, scale) =
            (&self.system.bodies, self.scale());
        let Coloring { quantity, frame, .. } = canvas.coloring;
        let unit = [scale.speed(), 1.0, scale.frame.length][quantity];
        let centre = Value(float4(scale.frame.enter(frame.origin), 0.0));
        let frame_velocity = Value(float4(scale.velocity / scale.speed(), 0.0));
        let by = Painter {
            program: &self.report.program,
            kernel: "nbody_paint",
            frame: scale.frame,
            unit,
        };
        canvas.paint(
            on,
            by,
            position_mass.len(),
            &[position_mass, velocity, &self.sizes, &centre, &frame_velocity],
        )
    }

    fn motion(&self) -> Motion {
        let BodyArrays { position_mass, velocity, .. } = &self.system.bodies;
        Motion {
            position: position_mass.cast(),
            velocity: velocity.cast(),
            is_double: R::IS_DOUBLE,
            scale: self.scale(),
        }
    }
}
