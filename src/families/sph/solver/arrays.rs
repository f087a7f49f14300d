//! The fluid and the wall particles on the device.

use std::ops::Range;

use super::bodies::Bodies;
use super::body_plans::FIXED;
use super::structs::{Timer, WallLabel, Water};
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Tuning, Value, Work};
use crate::families::sph::cut_cells::WallParticle;
use crate::families::sph::{Sph, Walls};
use crate::geometry::Float4;
use crate::particles::Scalar::{Float, Uint};
use crate::particles::units::{ACCELERATION, NUMBER, SPEED};
use crate::particles::{Particle, Record, Table, TypedColumn};
use crate::primitives::{Cells, Grid, ParticleStore};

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
}

pub struct FluidArrays {
    pub store: ParticleStore,
    pub position_id: Buffer<Float4>,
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
    /// One row, which has the `COUNTS`.
    pub losses: ParticleStore,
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
        let (count, record) = (sph.summary.fluid, Record::default);
        let mut store = ParticleStore::declare(layout, tuning, count);
        let mut losses = ParticleStore::declare(layout, tuning, 1);
        let rates = record().vector(["ax", "ay", "az"], Float, ACCELERATION).number(
            "strain_rate",
            Float,
            [0, 0, -1],
        );
        let stopped = record()
            .vector(["stopped_vx", "stopped_vy", "stopped_vz"], Float, SPEED)
            .padding(Float);
        let counts = COUNTS.into_iter().fold(record(), |it, name| it.number(name, Uint, NUMBER));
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
            store,
            sorted: Sorted::declare(layout, tuning, cells, count),
            sorted_midway: layout.scratch("sorted_midway", count),
            sorted_id: layout.scratch("sorted_id", count),
            loss_counts: losses.field(layout, "losses", counts),
            losses,
        }
    }

    pub fn each_particle(&self) -> Work {
        Work::Items(self.store.capacity())
    }

    /// Takes the particles that have left the tank out of the store, and counts them. The others keep
    /// their order, so when this is done has no bearing on the trajectory.
    pub fn remove_lost(&self, on: &Compute) -> Result<()> {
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
}

impl WallArrays {
    pub fn declare(
        sph: &Sph,
        has_loads: bool,
        layout: &mut Layout,
        tuning: Tuning,
        cells: Cells,
    ) -> Self {
        let count = sph.summary.walls;
        let mut store = ParticleStore::declare(layout, tuning, count);
        let at_rest = Record::default().position(Float).number("relative_volume", Float, NUMBER);
        let tags = Record::default().number("tag", Uint, NUMBER).number("sharer", Uint, NUMBER);
        let labels = tags.number("share", Float, NUMBER).number("speed", Float, NUMBER);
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
        }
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
