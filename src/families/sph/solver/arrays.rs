//! The fluid and the wall particles on the device.

use super::structs::Timer;
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Tuning, Value, Work};
use crate::families::sph::walls::WallParticle;
use crate::families::sph::{Sph, Walls};
use crate::geometry::Float4;
use crate::particles::Scalar::{Float, Uint};
use crate::particles::units::{ACCELERATION, NUMBER, SPEED};
use crate::particles::{Particle, Record, Table, TypedColumn};
use crate::primitives::{Cells, Clusters, Grid, ParticleStore};

pub fn stepping_program() -> Program {
    Program::new("sph/stepping.cl")
}

/// A file that sums over neighbours, with the terms that this scene needs.
pub fn pair_program(file: &'static str, sph: &Sph, clusters: Clusters) -> Program {
    clusters
        .program(file)
        .with("NO_SLIP", sph.walls == Walls::NoSlip)
        .with("LAMINAR", sph.viscosity > 0.0)
        .with("PADDLE", sph.paddle.is_some())
        .with("FORCE_GAUGES", has_force_gauges(sph))
}

fn has_force_gauges(sph: &Sph) -> bool {
    sph.gauge.iter().any(|gauge| gauge.force.is_some())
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
    /// For force gauges, the velocity that touching a wall took from each particle in the last
    /// sub-interval. Empty if there are none.
    pub stopped: Buffer<Float4>,
    pub sorted: Sorted,
    /// In the same order, `velocity_strain` half way through a sub-interval, and the ids.
    pub sorted_midway: Buffer<Float4>,
    pub sorted_id: Buffer<u32>,
    /// One row, which counts the particles that have been removed as spilled and as leaked.
    pub losses: ParticleStore,
    pub loss_counts: Buffer<[u32; 2]>,
}

impl FluidArrays {
    pub fn declare(sph: &Sph, layout: &mut Layout, tuning: Tuning, cells: Cells) -> Self {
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
        let counts = record().number("spilled", Uint, NUMBER).number("leaked", Uint, NUMBER);
        Self {
            position_id: store.field(layout, "position_id", record().position(Float).id()),
            velocity_strain: store.field(
                layout,
                "velocity_strain",
                record().velocity(Float).number("strain", Float, NUMBER),
            ),
            rates: store.optional_field(layout, "rates", rates),
            stopped: match has_force_gauges(sph) {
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
    /// Where each is while the paddle is at rest, and its volume under no pressure.
    position_volume: Buffer<Float4>,
    /// What each belongs to.
    tag: Buffer<u32>,
    pub sorted: Sorted,
    pub sorted_position_volume: Buffer<Float4>,
    pub sorted_tag: Buffer<u32>,
}

impl WallArrays {
    pub fn declare(sph: &Sph, layout: &mut Layout, tuning: Tuning, cells: Cells) -> Self {
        let count = sph.summary.walls;
        let mut store = ParticleStore::declare(layout, tuning, count);
        let position_volume =
            Record::default().position(Float).number("relative_volume", Float, NUMBER);
        Self {
            position_volume: store.field(layout, "wall_position_volume", position_volume),
            tag: store.field(layout, "wall_tag", Record::default().number("tag", Uint, NUMBER)),
            store,
            sorted: Sorted::declare(layout, tuning, cells, count),
            sorted_position_volume: layout.scratch("sorted_wall_position_volume", count),
            sorted_tag: layout.scratch("sorted_wall_tag", count),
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
    }

    pub fn count(&self) -> Value<u32> {
        Value(self.store.capacity() as u32)
    }

    /// Sorts the walls where they now are. Unless there is a paddle, once is enough.
    pub fn sort(&self, on: &Compute, timer: &Buffer<Timer>) -> Result<()> {
        let Self { store, position_volume, tag, sorted_position_volume, sorted_tag, .. } = self;
        // The pressures are found after this, so their array is free until then.
        let Sorted { grid, position_pressure: placed, .. } = &self.sorted;
        let (program, work, count) = (&stepping_program(), Work::Items(tag.len()), &self.count());
        on.launch(program, "sph_place_walls", work, &[timer, position_volume, tag, count, placed])?;
        grid.build(on, placed, &store.population)?;
        on.launch(
            program,
            "sph_gather_walls",
            work,
            &[grid.order(), count, placed, tag, sorted_position_volume, sorted_tag],
        )
    }
}
