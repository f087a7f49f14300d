//! The fluid and the wall particles on the device.

use std::ops::Range;

use super::bodies::Bodies;
use super::body_plans::FIXED;
use super::structs::{Timer, WallLabel, Water};
use crate::compute::{Buffer, Compute, Layout, Program, Tuning, Value, Work};
use crate::families::sph::cut_cells::WallParticle;
use crate::families::sph::{Sph, Walls};
use crate::geometry::Float4;
use crate::particles::Scalar::{Float, Uint};
use crate::particles::units::{ACCELERATION, NUMBER, SPEED};
use crate::particles::{ID_HIGH, Particle, Record, Table, TypedColumn};
use crate::primitives::{Cells, Grid, ParticleStore, Population};
use crate::{Result, ranks};

/// The fates of the particles that have been removed, and then the count of those that inlets have made.
pub const COUNTS: [&str; 4] = ["spilled", "leaked", "drained", "entered"];

pub fn stepping_program() -> Program {
    Program::new("sph/stepping.cl")
}

/// Copies of particles in a grid's order, as the sums over neighbours read them.
pub struct Sorted {
    pub grid: Grid,
    pub position_pressure: Buffer<Float4>,
    pub velocity_volume: Buffer<Float4>,
}

impl Sorted {
    fn declare(layout: &mut Layout, tuning: Tuning, cells: Cells, count: usize) -> Self {
        Self {
            grid: Grid::declare(layout, tuning, cells, count),
            position_pressure: layout.scratch("position_pressure", count),
            velocity_volume: layout.scratch("velocity_volume", count),
        }
    }

    fn resize(&self, count: usize) {
        self.grid.resize(count);
        self.position_pressure.resize(count);
        self.velocity_volume.resize(count);
    }
}

pub struct FluidArrays {
    pub store: ParticleStore,
    /// Counts the particles that sums over neighbours read. In a divided run those include the halo.
    pub present: Buffer<Population>,
    pub position_id: Buffer<Float4>,
    /// In a divided run, the upper half of each id. `next_high` is that of the next.
    pub id_high: Buffer<u32>,
    pub next_high: Buffer<u32>,
    pub velocity_strain: Buffer<Float4>,
    /// The time derivative of `velocity_strain`.
    pub rates: Buffer<Float4>,
    /// The velocity that touching a wall took from each particle in the last sub-interval, over the part
    /// of its kernel that walls fill. Empty unless the loads on solids are wanted.
    pub stopped: Buffer<Float4>,
    pub sorted: Sorted,
    /// In the same order, `velocity_strain` half way through a sub-interval, and the ids.
    pub sorted_midway: Buffer<Float4>,
    pub sorted_id: Buffer<u32>,
    /// The `COUNTS`, or in a divided run this rank's part of them.
    pub loss_counts: Buffer<[u32; 4]>,
}

impl FluidArrays {
    pub fn declare(
        sph: &Sph,
        has_loads: bool,
        layout: &mut Layout,
        tuning: Tuning,
        cells: Cells,
    ) -> Self {
        let (count, record) = (ranks::share(sph.summary.fluid).len(), Record::default);
        let mut store = ParticleStore::declare(layout, tuning, count);
        let rates = record().vector(["ax", "ay", "az"], Float, ACCELERATION).number(
            "strain_rate",
            Float,
            [0, 0, -1],
        );
        let stopped = record()
            .vector(["stopped_vx", "stopped_vy", "stopped_vz"], Float, SPEED)
            .padding(Float);
        Self {
            position_id: store.field(layout, "position_id", record().position(Float).id()),
            velocity_strain: store.field(
                layout,
                "velocity_strain",
                record().velocity(Float).number("strain", Float, NUMBER),
            ),
            rates: store.optional_field(layout, "rates", rates),
            stopped: match has_loads {
                true => store.optional_field(layout, "stopped", stopped),
                false => layout.scratch("stopped", 0),
            },
            id_high: match ranks::is_divided() {
                true => store.field(layout, ID_HIGH, record().id_high()),
                false => layout.scratch(ID_HIGH, 0),
            },
            next_high: layout.state("next_high", 1),
            present: store.population.clone(),
            store,
            sorted: Sorted::declare(layout, tuning, cells, count),
            sorted_midway: layout.scratch("sorted_midway", count),
            sorted_id: layout.scratch("sorted_id", count),
            loss_counts: layout.state("losses", 1),
        }
    }

    /// Fits the other arrays to the store.
    pub fn fit(&self) {
        self.sorted.resize(self.store.capacity());
        self.sorted_midway.resize(self.store.capacity());
        self.sorted_id.resize(self.store.capacity());
    }

    pub fn each_particle(&self) -> Work {
        Work::Items(self.store.capacity())
    }

    /// Takes the particles that have left the tank out of the store, and counts them. The others keep
    /// their order, so when this is done has no bearing on the trajectory. In a divided run, each exchange does it.
    pub fn remove_lost(&self, on: &Compute) -> Result<()> {
        if ranks::is_divided() {
            return Ok(());
        }
        let Self { store, position_id, sorted_id: keep, sorted_midway: spare, loss_counts, .. } =
            self;
        on.launch(
            &stepping_program(),
            "sph_flag_lost",
            self.each_particle(),
            &[&store.population, position_id, keep, loss_counts],
        )?;
        store.compact(on, keep, &spare.cast())
    }
}

pub struct WallArrays {
    pub store: ParticleStore,
    /// Where each is when its body is where it started, and its volume under no pressure.
    pub at_rest: Buffer<Float4>,
    pub labels: Buffer<WallLabel>,
    /// For each tag, the first of its particles in the store and the end of them.
    pub ranges: Buffer<[u32; 2]>,
    /// Where each now is. Only the `moving` range of them needs to be placed again.
    placed: Buffer<Float4>,
    moving: Range<u32>,
    /// Where the grid has put each.
    pub places: Buffer<u32>,
    pub sorted: Sorted,
    /// In the same order. The ghost velocities are empty where walls slip.
    pub sorted_position_volume: Buffer<Float4>,
    pub sorted_acceleration: Buffer<Float4>,
    pub sorted_ghost_volume: Buffer<Float4>,
    /// What `cl/sph/loads.cl` finds, in that order too. Empty unless it is wanted.
    pub force_inertia: Buffer<Float4>,
    pub impulse: Buffer<Float4>,
    has_ghosts: bool,
    has_loads: bool,
}

impl WallArrays {
    pub fn declare(
        sph: &Sph,
        has_loads: bool,
        layout: &mut Layout,
        tuning: Tuning,
        cells: Cells,
    ) -> Self {
        let count = ranks::share(sph.summary.walls).len();
        let mut store = ParticleStore::declare(layout, tuning, count);
        let [at_rest, labels] = Self::records();
        Self {
            at_rest: store.field(layout, "wall_position_volume", at_rest),
            labels: store.field(layout, "wall_labels", labels),
            store,
            ranges: layout.scratch("wall_ranges", sph.inlet_tag(sph.inlet.len()) as usize),
            placed: layout.scratch("placed_walls", count),
            moving: 0..0,
            places: layout.scratch("wall_places", count),
            sorted: Sorted::declare(layout, tuning, cells, count),
            sorted_position_volume: layout.scratch("sorted_wall_position_volume", count),
            sorted_acceleration: layout.scratch("sorted_wall_acceleration", count),
            sorted_ghost_volume: layout.scratch(
                "sorted_wall_ghost_volume",
                count * usize::from(sph.walls == Walls::NoSlip),
            ),
            force_inertia: layout.scratch("wall_force_inertia", count * usize::from(has_loads)),
            impulse: layout.scratch("wall_impulse", count * usize::from(has_loads)),
            has_ghosts: sph.walls == Walls::NoSlip,
            has_loads,
        }
    }

    /// Those of `at_rest` and of the `labels`.
    pub fn records() -> [Record; 2] {
        let tags = Record::default().number("tag", Uint, NUMBER).number("sharer", Uint, NUMBER);
        [
            Record::default().position(Float).number("relative_volume", Float, NUMBER),
            tags.number("share", Float, NUMBER).number("speed", Float, NUMBER),
        ]
    }

    /// Fits the other arrays to the store.
    pub fn fit(&self) {
        let count = self.store.capacity();
        self.sorted.resize(count);
        self.places.resize(count);
        [&self.placed, &self.sorted_position_volume, &self.sorted_acceleration]
            .iter()
            .for_each(|it| it.resize(count));
        self.sorted_ghost_volume.resize(count * usize::from(self.has_ghosts));
        [&self.force_inertia, &self.impulse]
            .iter()
            .for_each(|it| it.resize(count * usize::from(self.has_loads)));
    }

    /// Wall particles as their store takes them, given the volume of a fluid particle.
    pub fn table(walls: &[WallParticle], fluid_volume: f64) -> Table {
        let mut table = Table::of(walls.len(), |k| Particle {
            position: walls[k].position,
            ..Particle::default()
        });
        table.set(TypedColumn::new("relative_volume", NUMBER, Float, walls.len(), |k| {
            walls[k].volume / fluid_volume
        }));
        table.set(TypedColumn::new("tag", NUMBER, Uint, walls.len(), |k| walls[k].tag.into()));
        table
            .set(TypedColumn::new("sharer", NUMBER, Uint, walls.len(), |k| walls[k].sharer.into()));
        table.set(TypedColumn::new("share", NUMBER, Float, walls.len(), |k| walls[k].share));
        table.set(TypedColumn::new("speed", SPEED, Float, walls.len(), |k| walls[k].speed));
        table
    }

    pub fn count(&self) -> Value<u32> {
        Value(self.store.capacity() as u32)
    }

    /// Fills `ranges` from the labels, and returns them.
    pub fn find_ranges(&mut self, on: &Compute, bodies: &Bodies) -> Result<Vec<[u32; 2]>> {
        let mut ranges = vec![[self.count().0; 2]; self.ranges.len()];
        for (index, label) in (0..).zip(on.read(&self.labels)?) {
            let unknown =
                || crate::Error::input("the state has a wall particle that belongs to nothing");
            let range = ranges.get_mut(label.tag as usize).ok_or_else(unknown)?;
            *range = [range[0].min(index), index + 1];
        }
        let moving = ranges
            .iter()
            .zip(&bodies.host.plans)
            .skip(1)
            .filter(|(range, plan)| range[0] < range[1] && plan.kind != FIXED);
        self.moving = moving
            .map(|(range, _)| range[0]..range[1])
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
            .unwrap_or_default();
        on.write(&self.ranges, &ranges).map(|()| ranges)
    }

    /// Sorts the walls where they now are, with their velocities this part of a sub-interval `ahead`.
    /// Unless some move, once is enough. That first time `is_fresh`.
    pub fn sort(
        &self,
        on: &Compute,
        (water, timer): (&Value<Water>, &Buffer<Timer>),
        bodies: &Bodies,
        ahead: f32,
        is_fresh: bool,
    ) -> Result<()> {
        let (Self { store, at_rest, labels, .. }, Bodies { plans, states, .. }) = (self, bodies);
        let (Sorted { grid, velocity_volume, .. }, placed) = (&self.sorted, &self.placed);
        let range = if is_fresh { 0..self.count().0 } else { self.moving.clone() };
        let (program, work, count) =
            (&Program::new("sph/walls.cl"), Work::Items(labels.len()), &self.count());
        on.launch(
            program,
            "sph_place_walls",
            Work::Items(range.len()),
            &[
                &grid.cells,
                water,
                plans,
                states,
                at_rest,
                labels,
                &Value(range.start),
                &Value(range.end),
                placed,
            ],
        )?;
        grid.build(on, placed, &store.population)?;
        on.launch(
            program,
            "sph_gather_walls",
            work,
            &[
                timer,
                &Value(ahead),
                plans,
                states,
                at_rest,
                labels,
                count,
                grid.order(),
                placed,
                &self.sorted_position_volume,
                velocity_volume,
                &self.sorted_acceleration,
                &self.places,
            ],
        )
    }
}
