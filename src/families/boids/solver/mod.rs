//! The host for the kernels in `cl/boids`.

mod observables;

use std::f64::consts::PI;

use bytemuck::Zeroable;
use rayon::prelude::*;

use crate::compute::{Buffer, Compute, Layout, Program, Value, Work, kernel_structs};
use crate::families::boids::influences::MOST_PREDATORS;
use crate::families::boids::table::{Boids, Noise};
use crate::families::colliders::PackedCollider;
use crate::geometry::{Domain, Float3, Float4, Vec3, float3};
use crate::particles::units::{ACCELERATION, LENGTH, NUMBER};
use crate::particles::{
    PARTICLES, Particle, Record, Scalar::Float, Scale, State, Table, TypedColumn,
};
use crate::primitives::{
    Cells, Clusters, Exchange, Grid, Halo, ParticleStore, Reduce, Role, Search, random,
    sum_over_ranks,
};
use crate::solver::{Clock, Dynamics, Observables, Solver, SolverContext, Stride, Tick};
use crate::{Result, ranks};

const PREDATORS: &str = "predators";
/// The sub-intervals between looks at whether the ranks' work is still even.
const BALANCING_PERIOD: u64 = 32;

kernel_structs! {
    struct Rules in "boids/flock.cl" {
        half_size: Float3,
        wall_margin: f32,
        radius2: f32,
        personal2: f32,
        inverse_personal2: f32,
        orientation2: f32,
        view: f32,
        separation: f32,
        alignment: f32,
        cohesion: f32,
        max_acceleration: f32,
        min_speed: f32,
        max_speed: f32,
        dt: f32,
        noise: f32,
        turn: f32,
        scale: f32,
        count: u32,
        _padding: [u32; 3],
    }

    struct Attractor in "boids/steer.cl" {
        position: Float3,
        radius: f32,
        strength: f32,
        _padding: [f32; 2],
    }

    struct Pursuit in "boids/steer.cl" {
        speed: [f32; MOST_PREDATORS],
        turn: [f32; MOST_PREDATORS],
        prey: [u32; MOST_PREDATORS],
    }
}

pub struct BoidsSolver {
    boids: Boids,
    context: SolverContext,
    scale: Scale,
    flock: ParticleStore,
    position: Buffer<Float4>,
    velocity: Buffer<Float4>,
    sorted_position: Buffer<Float4>,
    sorted_velocity: Buffer<Float4>,
    /// What each boid has summed over its neighbours, or how many they are.
    flow_followed: Buffer<Float4>,
    search: Search,
    grid: Grid,
    exchange: Option<Exchange>,
    /// Each boid's role in that exchange. It is empty without one.
    roles: Buffer<u8>,
    clusters: Clusters,
    obstacles: Buffer<PackedCollider>,
    attractors: Buffer<Attractor>,
    removed: Buffer<u32>,
    predators: ParticleStore,
    predator_position: Buffer<Float4>,
    predator_velocity: Buffer<Float4>,
    prey_position: Buffer<Float4>,
    centre: Reduce,
    work: Reduce,
    sums: Reduce,
    steer: Program,
    report: Program,
}

impl BoidsSolver {
    pub fn declare(boids: &Boids, context: &SolverContext, layout: &mut Layout) -> Self {
        let count = ranks::share(boids.count()).len();
        let scale = Scale::about(boids.domain.centre());
        let mut flock = ParticleStore::declare(layout, context.tuning, count);
        let mut predators = ParticleStore::declare(layout, context.tuning, boids.predator.len());
        let (position, velocity) =
            (Record::default().position(Float), Record::default().velocity(Float));
        let search = Search {
            domain: Domain { bounds: boids.domain.shifted(-scale.frame.origin), ..boids.space() },
            radius: boids.radius,
            cuts: [4, 1, 1],
        };
        let cells = Cells::new(search, count);
        let clusters = Clusters::new(context.tuning, cells, boids.uniform_neighbours());
        let program = |file| {
            clusters
                .program(file)
                .with("MODEL", boids.model as u32)
                .with("BOUNDARY", boids.boundary as u32)
                .with("VECTORIAL", boids.noise_kind == Noise::Vectorial)
                .with("FLAT", boids.dimensions == 2)
                .with("OBSTACLES", boids.colliders.len() as u32)
                .with("ATTRACTORS", boids.attractor.len() as u32)
                .with("PREDATORS", boids.predator.len() as u32)
        };
        // An obstacle throws out a boid that is inside it, however far that is.
        let travel = if boids.colliders.is_empty() {
            boids.speed_limits()[1] * context.time.fixed_dt()
        } else {
            f64::INFINITY
        };
        let halo = Halo { travel, ..Halo::within(search.domain, boids.radius) };
        let exchange = Exchange::declare(layout, context.tuning, halo, count);
        Self {
            roles: exchange
                .as_ref()
                .map_or_else(|| layout.scratch("roles", 0), |it| it.roles.clone()),
            exchange,
            search,
            prey_position: layout.scratch("prey_position", boids.predator.len()),
            work: Reduce::declare(layout, context.tuning, count, 1, 0),
            boids: boids.clone(),
            context: context.clone(),
            scale,
            position: flock.field(layout, "position", position.clone().id()),
            velocity: flock.field(
                layout,
                "velocity",
                velocity.clone().number("followed", Float, NUMBER),
            ),
            flock,
            sorted_position: layout.scratch("sorted_position", count),
            sorted_velocity: layout.scratch("sorted_velocity", count),
            flow_followed: layout.scratch("flow_followed", count),
            clusters,
            grid: Grid::declare(layout, context.tuning, cells, count),
            obstacles: layout.scratch("obstacles", boids.colliders.len()),
            attractors: layout.scratch("attractors", boids.attractor.len()),
            removed: layout.scratch("removed", boids.removed.len()),
            predator_position: predators.field(
                layout,
                "predator_position",
                position.number("radius", Float, LENGTH),
            ),
            predator_velocity: predators.field(
                layout,
                "predator_velocity",
                velocity.number("fear", Float, ACCELERATION),
            ),
            predators,
            centre: Reduce::declare(layout, context.tuning, count, 6, 0),
            sums: Reduce::declare(layout, context.tuning, count, 8, 0),
            steer: program("boids/steer.cl"),
            report: program("boids/report.cl"),
        }
    }

    fn rules(&self, dt: f64) -> Value<Rules> {
        let (boids, weights) = (&self.boids, self.boids.weights());
        let cosine = (boids.field_of_view / 2.0).to_radians().cos();
        let [personal2, orientation2] = boids.zones().map(|zone| zone.powi(2) as f32);
        let [min_speed, max_speed] = boids.speed_limits().map(|speed| speed as f32);
        Value(Rules {
            half_size: float3(boids.domain.size() / 2.0),
            wall_margin: boids.wall_margin() as f32,
            radius2: boids.radius.powi(2) as f32,
            personal2,
            inverse_personal2: personal2.recip(),
            orientation2,
            // Below -1, so that rounding cannot hide a boid from one that sees all round.
            view: if boids.field_of_view < 360.0 { (cosine * cosine.abs()) as f32 } else { -2.0 },
            separation: weights.separation as f32,
            alignment: weights.alignment as f32,
            cohesion: weights.cohesion as f32,
            min_speed,
            max_speed,
            max_acceleration: weights.limit as f32,
            dt: dt as f32,
            noise: boids.noise as f32,
            turn: (boids.turn_rate.to_radians() * dt).min(PI) as f32,
            scale: weights.scale as f32,
            count: self.position.len() as u32,
            _padding: [0; 3],
        })
    }

    fn each_boid(&self) -> Work {
        Work::Items(self.position.len())
    }

    /// Fills the sorted copies of the state, which itself is left alone.
    fn sort(&self, on: &Compute) -> Result<()> {
        let Self { position, velocity, sorted_position, sorted_velocity, grid, .. } = self;
        if let Some(exchange) = &self.exchange {
            grid.resize(position.len());
            [sorted_position, sorted_velocity, &self.flow_followed]
                .iter()
                .for_each(|it| it.resize(position.len()));
            grid.build(on, position, &exchange.present)?;
        } else {
            grid.build(on, position, &self.flock.population)?;
        }
        let count = Value(position.len() as u32);
        on.launch(
            &self.steer,
            "boids_gather",
            self.each_boid(),
            &[grid.order(), &count, position, velocity, sorted_position, sorted_velocity],
        )?;
        self.exchange
            .iter()
            .try_for_each(|it| it.classify(on, &self.flock, grid.order(), sorted_position))
    }

    /// Moves the boids of one pass, or all of them on a rank that is alone, through a sub-interval.
    fn steer(&self, on: &Compute, Tick { number, dt, .. }: Tick, pass: Role) -> Result<()> {
        let Self { position, velocity, sorted_position, sorted_velocity, grid, roles, .. } = self;
        let (rules, sums, pass) = (&self.rules(dt), &self.flow_followed, &Value(pass as u32));
        on.launch(
            &self.steer,
            "boids_look",
            self.clusters.work(position.len()),
            &[
                &grid.cells,
                &grid.starts,
                rules,
                sorted_position,
                sorted_velocity,
                sums,
                position,
                velocity,
                roles,
                pass,
            ],
        )?;
        on.launch(
            &self.steer,
            "boids_steer",
            self.each_boid(),
            &[
                &grid.cells,
                rules,
                &Value([self.context.seed, number].map(random::key)),
                &self.obstacles,
                &self.attractors,
                &self.predator_position,
                &self.predator_velocity,
                sorted_position,
                sorted_velocity,
                sums,
                position,
                velocity,
                &self.context.fault,
                roles,
                pass,
            ],
        )
    }

    /// Fits the grid to this rank's region.
    fn fit_grid(&mut self, on: &Compute) -> Result<()> {
        let Some(exchange) = &self.exchange else { return Ok(()) };
        self.grid.cells.0 =
            Cells::covering(self.search, exchange.resume(on)?, self.boids.count() / ranks::count());
        Ok(())
    }

    fn rebalance(&mut self, on: &Compute) -> Result<()> {
        let Some(exchange) = &self.exchange else { return Ok(()) };
        let work = self.work(on)?;
        if !exchange.is_uneven(on, &self.flock, work)? {
            return Ok(());
        }
        exchange.divide(on, &self.flock, &self.position, work)?;
        exchange.settle(on, &self.flock, &self.position, &self.sorted_position.cast())?;
        self.fit_grid(on)
    }

    /// Moves the predators across a sub-interval that starts at `time`.
    fn move_predators(&self, on: &Compute, time: f64, dt: f64) -> Result<()> {
        let mut pursuit = Pursuit::zeroed();
        for (k, predator) in self.boids.predators().enumerate() {
            pursuit.speed[k] = predator.speed as f32;
            pursuit.turn[k] = (predator.speed * dt / predator.radius).min(PI) as f32;
            let rank = predator.prey(k, time, self.context.seed, self.boids.count());
            pursuit.prey[k] = self.boids.id_at_rank(rank);
        }
        let Self { grid, obstacles, prey_position, predator_position, predator_velocity, .. } =
            self;
        let pursuit = &Value(pursuit);
        on.launch(
            &self.steer,
            "boids_find_prey",
            self.each_boid(),
            &[pursuit, &self.flock.population, &self.position, prey_position],
        )?;
        sum_over_ranks(on, &prey_position.cast())?;
        on.launch(
            &self.steer,
            "boids_pursue",
            Work::Items(prey_position.len()),
            &[
                &grid.cells,
                &self.rules(dt),
                pursuit,
                obstacles,
                prey_position,
                predator_position,
                predator_velocity,
            ],
        )
    }

    /// This rank's boids and the predators, at time 0.
    fn initial_state(&self) -> State {
        let (boids, seed, middle) = (&self.boids, self.context.seed, self.scale.frame.origin);
        let offset = |position: Vec3| boids.space().nearest_image(position - middle);
        let folded = |position: Vec3| position + (offset(position) - (position - middle));
        let flock = ranks::share(boids.count()).into_par_iter().map(|id| boids.initial(seed, id));
        let flock: Vec<_> =
            flock.map(|boid| Particle { position: folded(boid.position), ..boid }).collect();
        let mut flock = Table::of(flock.len(), |id| flock[id]);
        flock.next_id = boids.count() as u32;
        flock.set(TypedColumn::real("followed", NUMBER, flock.len(), |_| 0.0));

        let each: Vec<_> = boids.predators().collect();
        let mut predators = Table::of(each.len(), |k| {
            let position = each[k].position.into();
            let inwards = (-offset(position)).try_normalize(0.0).unwrap_or(Vec3::x());
            Particle { position: folded(position), velocity: inwards * each[k].speed, mass: 1.0 }
        });
        predators.set(TypedColumn::real("radius", LENGTH, each.len(), |k| each[k].radius));
        predators.set(TypedColumn::real("fear", ACCELERATION, each.len(), |k| each[k].fear));
        State::of([(PARTICLES, flock), (PREDATORS, predators)])
    }
}

impl Solver for BoidsSolver {
    fn exact_version(&self) -> u32 {
        1
    }

    fn prepare(&mut self, on: &Compute) -> Result<()> {
        let (boids, frame) = (&self.boids, self.scale.frame);
        let attractors = boids.attractor.iter().map(|attractor| {
            let mut position = frame.enter(attractor.position.into());
            position.y *= boids.free_axes().y;
            let strength = (attractor.strength * boids.weights().scale) as f32;
            Attractor {
                position: float3(position),
                radius: attractor.radius as f32,
                strength,
                _padding: [0.0; 2],
            }
        });
        on.write(&self.removed, &boids.removed)?;
        on.write(&self.attractors, &attractors.collect::<Vec<_>>())?;
        on.write(
            &self.obstacles,
            &boids.colliders.iter().map(|solid| solid.packed(frame)).collect::<Vec<_>>(),
        )
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        self.load(on, self.initial_state(), Clock::default())
    }

    fn state(&self, on: &Compute) -> Result<State> {
        let Self { flock, predators, scale, .. } = self;
        Ok(State::of([
            (PARTICLES, flock.read(on, scale)?),
            (PREDATORS, predators.read(on, scale)?),
        ]))
    }

    fn load(&mut self, on: &Compute, mut state: State, _clock: Clock) -> Result<()> {
        let Self { flock, position, scale, .. } = &*self;
        flock.write_share(
            on,
            &std::mem::take(state.table_mut(PARTICLES)?).with_wide_ids(),
            scale,
        )?;
        self.predators.write(on, state.table(PREDATORS)?, scale)?;
        if let Some(exchange) = &self.exchange {
            exchange.distribute(
                on,
                flock,
                || Ok(position.clone()),
                &self.sorted_position.cast(),
            )?;
        }
        self.fit_grid(on)
    }

    fn resume(&mut self, on: &Compute, _clock: Clock) -> Result<()> {
        self.fit_grid(on)
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        for tick in clock.ticks(self.boids.count(), self.context.time.fixed_dt(), stride) {
            self.sort(on)?;
            self.steer(on, tick, Role::Boundary)?;
            if let Some(exchange) = &self.exchange {
                let interior = || self.steer(on, tick, Role::Interior);
                exchange.run(
                    on,
                    &self.flock,
                    &self.position,
                    &self.sorted_position.cast(),
                    interior,
                )?;
            }
            if !self.boids.predator.is_empty() {
                self.move_predators(on, tick.time, tick.dt)?;
            }
            if tick.number.is_multiple_of(BALANCING_PERIOD) {
                self.rebalance(on)?;
            }
        }
        Ok(())
    }
}
