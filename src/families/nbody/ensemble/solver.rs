//! An ensemble on a device: the host for `cl/nbody/ensemble/ensemble.cl`.

use std::ops::Range;

use rayon::prelude::*;

use crate::compute::{Arg, Buffer, Compute, Layout, Program, Value, Work, kernel_structs};
use crate::families::nbody::device::{BodyArrays, FIELD_COLUMNS};
use crate::families::nbody::ensemble_table::Ensemble;
use crate::families::nbody::integrators::StepGrid;
use crate::families::nbody::models::members;
use crate::families::nbody::painting::{Painting, motion};
use crate::families::nbody::system::{Environment, Parameters};
use crate::families::nbody::table::{IntegratorChoice, Nbody};
use crate::numeric::quantile;
use crate::particles::units::{LENGTH, NUMBER};
use crate::particles::{PARTICLES, RADIUS, Record, Scalar, Scale, State, Table, TypedColumn};
use crate::primitives::ParticleStore;
use crate::solver::{
    Canvas, Clock, Interactive, Measures, Motion, Observables, Solver, SolverContext, Stir, Stride,
    measures, tidy,
};
use crate::text::grouped;
use crate::{Column, Particles, Result, ranks};

/// The portable state's table with a row for each member.
const MEMBERS: &str = "members";
/// In the order of the kernels' `outcome`.
const OUTCOMES: [&str; 4] = ["survived", "collision", "escape", "diverged"];
const SURVIVED: f64 = 0.0;
const DIVERGED: f64 = 3.0;
/// The most steps of one body that a launch gives a compute unit, since a desktop's driver kills long kernels.
const STEPS_PER_LAUNCH: usize = 1 << 21;
/// A run warns of members whose relative error in the energy is above this.
const MOST_ENERGY_ERROR: f64 = 1e-2;

kernel_structs! {
    struct Member<R> in "nbody/ensemble/member_state.cl" {
        outcome: R,
        time: R,
        first_energy: R,
        energy: R,
        growth: R,
        megno_area: R,
    }
}

impl Member<f64> {
    fn is_running(&self) -> bool {
        self.outcome == SURVIVED
    }

    fn has_diverged(&self) -> bool {
        self.outcome == DIVERGED
    }

    fn energy_error(&self) -> f64 {
        let error = (self.energy - self.first_energy) / self.first_energy.abs();
        if error.is_finite() { error } else { 0.0 }
    }

    fn megno(&self) -> f64 {
        if self.time > 0.0 { self.megno_area / self.time } else { 0.0 }
    }
}

pub struct EnsembleSolver {
    nbody: Nbody,
    ensemble: Ensemble,
    context: SolverContext,
    bodies: BodyArrays<f64>,
    environment: Environment<f64>,
    coordinates: Buffer<[f64; 16]>,
    store: ParticleStore,
    members: Buffer<Member<f64>>,
    painting: Painting,
    program: Program,
    clock: Clock,
}

impl EnsembleSolver {
    pub fn declare(
        nbody: &Nbody,
        ensemble: &Ensemble,
        context: &SolverContext,
        layout: &mut Layout,
    ) -> Self {
        let own = ranks::share(ensemble.members());
        let mut bodies = BodyArrays::declare(nbody, &context.time, context.tuning, layout);
        let mut store = ParticleStore::declare(layout, context.tuning, own.len());
        // These are in the device's own units, and only the kernels can use them.
        let record = |names: &[String]| {
            names
                .iter()
                .fold(Record::default(), |all, name| all.number(name, Scalar::Double, NUMBER))
        };
        let coordinates = record(&Vec::from_iter((0..16).map(|k| format!("coordinate_{k}"))));
        let member = record(
            &["outcome", "time", "first_energy", "energy", "growth", "megno_area"]
                .map(String::from),
        );
        let environment = Environment::declare(nbody, own.len(), context, layout);
        let program = environment
            .program(&bodies, "nbody/ensemble/ensemble.cl")
            .with("BODIES", nbody.initial().count() as u32)
            .with("PRIMARY", nbody.statistics.primary as u32)
            .with("MEGNO", ensemble.megno)
            .with("WISDOM_HOLMAN", nbody.integrator() == IntegratorChoice::WisdomHolman);
        Self {
            nbody: nbody.clone(),
            ensemble: ensemble.clone(),
            context: context.clone(),
            coordinates: bodies.store.optional_field(layout, "coordinates", coordinates),
            members: store.field(layout, "members", member),
            store,
            painting: Painting::declare(nbody, &bodies, layout),
            bodies,
            environment,
            program,
            clock: Clock::default(),
        }
    }

    fn scale(&self) -> Scale {
        self.bodies.scale.after(self.context.time.signed(self.clock.time))
    }

    /// The members of all the ranks.
    fn all_members(&self, on: &Compute) -> Result<Vec<Member<f64>>> {
        Ok(ranks::all_gather(&on.read(&self.members)?).0)
    }

    /// Gives `work` the first `count` of this rank's members.
    fn with_members<T: Send>(
        &self,
        count: usize,
        work: impl Fn(Nbody, u64) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.nbody.with_members(
            (&self.ensemble, self.context.seed),
            ranks::share(self.ensemble.members()).into_par_iter().take(count),
            |own, seed| Ok(work(own, seed)),
        )
    }

    fn launch(&self, on: &Compute, kernel: &'static str, own: &[&dyn Arg]) -> Result<()> {
        // A program with other forces has one member in each item, and its spare items return at once.
        let has_lanes = on.tuning.lanes() > 1
            && !self.nbody.has_extra_forces()
            && self.nbody.potential.is_empty();
        let items = self.members.len().div_ceil(if has_lanes { 8 } else { 1 });
        let common: [&dyn Arg; 3] =
            [&self.coordinates, &self.members, &Value(self.nbody.bodies.len() as u32)];
        let work = Work::Warps(items.div_ceil(on.tuning.warp()));
        self.environment.launch(
            on,
            (&self.bodies, 0),
            (&self.program, kernel),
            work,
            &[&common, own].concat(),
        )
    }
}

impl Solver for EnsembleSolver {
    fn exact_version(&self) -> u32 {
        1
    }

    fn has_exact_state(&self) -> bool {
        true
    }

    fn share_of(&self, table: &str, rows: usize) -> Option<Range<usize>> {
        Some(if table == MEMBERS { ranks::share(rows) } else { self.nbody.own_ids() })
    }

    fn compile(&mut self, on: &Compute, _warnings: &mut Vec<String>) -> Result<()> {
        if self.nbody.force.is_some() { on.check(&self.program) } else { Ok(()) }
    }

    fn prepare(&mut self, on: &Compute) -> Result<()> {
        let affects_only_the_start = |key: &str| {
            key == "seed"
                || key.starts_with("nbody.bodies.")
                    && !key.ends_with("_time")
                    && !key.ends_with("beta")
        };
        let differ = !self.ensemble.vary.iter().all(|it| affects_only_the_start(&it.key));
        let (count, scale) = (self.members.len(), self.bodies.scale);
        let each = self
            .with_members(if differ { count } else { 1 }, |own, _| Parameters::of(&own, &scale))?;
        self.environment.prepare(on, each.iter().cycle().take(count))?;
        self.painting.prepare(on)
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        let each = self.with_members(self.members.len(), |own, seed| {
            let groups = (0..own.bodies.len()).flat_map(|group| {
                members(own.initial(), group, seed, usize::MAX)
                    .into_iter()
                    .map(move |body| (body, group))
            });
            groups.zip(own.radii()).collect::<Vec<_>>()
        })?;
        let all = each.concat();
        let mut table = Table::of(all.len(), |id| all[id].0.0);
        table.set(TypedColumn::real("group", NUMBER, all.len(), |id| all[id].0.1 as f64));
        table.set(TypedColumn::new(RADIUS, LENGTH, Scalar::Double, all.len(), |id| all[id].1));
        self.bodies.store.write(on, &table.with_wide_ids(), &self.scale())?;
        self.store.fill_up(on)?;
        self.refresh_rates(on)
    }

    fn state(&self, on: &Compute) -> Result<State> {
        let mut bodies = self.bodies.store.read(on, &self.scale())?;
        FIELD_COLUMNS.into_iter().for_each(|name| bodies.remove(name));
        Ok(State::of([(PARTICLES, bodies), (MEMBERS, self.store.read(on, &self.scale())?)]))
    }

    fn load(&mut self, on: &Compute, mut state: State, clock: Clock) -> Result<()> {
        self.resume(on, clock)?;
        let bodies = std::mem::take(state.table_mut(PARTICLES)?).with_wide_ids();
        self.bodies.store.write(on, &bodies, &self.scale())?;
        self.store.write(on, state.table(MEMBERS)?, &self.scale())
    }

    /// Every member starts afresh from where its bodies are.
    fn refresh_rates(&mut self, on: &Compute) -> Result<()> {
        self.launch(on, "ensemble_start", &[&Value(self.bodies.time)])
    }

    fn resume(&mut self, _on: &Compute, clock: Clock) -> Result<()> {
        (self.clock, self.bodies.time) = (clock, self.bodies.time_at(&clock, clock.time));
        Ok(())
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        let grid = StepGrid::take(clock, &self.bodies, self.context.time.fixed_dt(), stride);
        let effort = if self.nbody.integrator() == IntegratorChoice::WisdomHolman { 1 } else { 30 };
        let most = (STEPS_PER_LAUNCH * on.tuning.units / (effort * self.bodies.len().max(1)))
            .clamp(1, 20_000 / effort);
        grid.parts(most).try_for_each(|(_, part)| {
            self.launch(
                on,
                "ensemble_step",
                &[
                    &Value(part.start),
                    &Value(part.first),
                    &Value(part.dt),
                    &Value(part.count as u32),
                ],
            )
        })?;
        self.resume(on, *clock)
    }

    fn prefers_long_strides(&self) -> bool {
        true
    }

    fn needs_restart_to_change(&self, key: &str) -> bool {
        self.ensemble.vary.iter().any(|it| it.key == key)
    }
}

impl Observables for EnsembleSolver {
    fn particles(&self, on: &Compute) -> Result<Particles> {
        let mut bodies =
            self.nbody.particles_in(self.bodies.store.read(on, &self.scale())?, &[])?;
        let each = (ranks::total(bodies.len()) / self.ensemble.members()) as u32;
        bodies
            .columns
            .push(Column::whole("member", bodies.id.iter().map(|id| (id / each).into()).collect()));
        Ok(bodies)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        let members = self.all_members(on)?;
        let running = members.iter().filter(|it| it.is_running()).count();
        let error = quantile(members.iter().map(|it| it.energy_error().abs()), 0.5);
        let megno = self
            .ensemble
            .megno
            .then(|| ("median_megno", quantile(members.iter().map(Member::megno), 0.5)));
        Ok(measures(
            [("running", running as f64), ("median_energy_error", error)].into_iter().chain(megno),
        ))
    }

    fn ensemble(&self, on: &Compute) -> Result<Option<Vec<Column>>> {
        let (members, Self { ensemble, context, .. }) = (self.all_members(on)?, self);
        let each = |value: &dyn Fn(&Member<f64>) -> f64| members.iter().map(value).collect();
        let varied = ensemble.vary.iter().enumerate().map(|(index, it)| {
            Column::new(
                &it.key,
                (0..members.len())
                    .map(|member| ensemble.value(index, member, context.seed))
                    .collect(),
            )
        });
        let (now, unit) = (self.clock.simulated_time(&context.time), self.bodies.scale.time);
        let results = [
            Column::new(
                "time",
                each(&|it| if it.is_running() { now } else { tidy(it.time * unit) }),
            ),
            Column::of_words("outcome", each(&|it| it.outcome), &OUTCOMES),
            Column::new("energy_error", each(&Member::energy_error)),
        ];
        let megno = ensemble.megno.then(|| Column::new("megno", each(&Member::megno)));
        let numbers =
            Column::whole("member", (0..members.len()).map(|member| member as f64).collect());
        Ok(Some([numbers].into_iter().chain(varied).chain(results).chain(megno).collect()))
    }

    fn work(&self, on: &Compute) -> Result<f64> {
        Ok(on.read(&self.members)?.iter().filter(|it| it.is_running()).count() as f64)
    }

    fn warnings(&self, on: &Compute) -> Result<Vec<String>> {
        let members = self.all_members(on)?;
        let count = |is: fn(&&Member<f64>) -> bool| {
            Some(members.iter().filter(is).count() as u64).filter(|&it| it > 0).map(grouped)
        };
        let doubtful = count(|it| it.energy_error().abs() > MOST_ENERGY_ERROR).filter(|_| self.nbody.conserves_energy()).map(|count| {
            format!("the energy of {count} members is out by over 1%, as `energy_error` shows; shorten --dt, or set nbody.integrator=hermite")
        });
        let diverged = count(|it| it.has_diverged()).map(|count| {
            format!("{count} members diverged, since two of their points met; give the bodies radii and set nbody.collisions")
        });
        Ok(doubtful.into_iter().chain(diverged).collect())
    }
}

impl Interactive for EnsembleSolver {
    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        self.painting.paint(on, canvas, &self.bodies, self.scale())
    }

    fn motion(&self) -> Motion {
        motion(&self.bodies, self.scale())
    }

    /// The mouse does nothing, since a push would change the members' results.
    fn stir(&self, _on: &Compute, _stir: &Stir) -> Result<()> {
        Ok(())
    }
}
