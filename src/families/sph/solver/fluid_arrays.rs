//! The fluid particles on the device.

use super::sorted::Sorted;
use crate::compute::{Buffer, Compute, Layout, Program, Tuning, Work};
use crate::families::sph::Sph;
use crate::geometry::Float4;
use crate::particles::Scalar::Float;
use crate::particles::units::{ACCELERATION, NUMBER, SPEED};
use crate::particles::{ID_HIGH, Record};
use crate::primitives::{Cells, ParticleStore, Population};
use crate::{Result, ranks};

/// The names of the counts that the device keeps: the particles that were removed for each of three reasons, and those
/// that inlets have made.
pub const COUNTS: [&str; 4] = ["spilled", "leaked", "drained", "entered"];

pub fn stepping_program() -> Program {
    Program::new("sph/stepping.cl")
}

pub struct FluidArrays {
    pub store: ParticleStore,
    /// The number of particles that sums over neighbours read. In a divided run it includes the halo.
    pub present: Buffer<Population>,
    pub position_id: Buffer<Float4>,
    /// In a divided run, the upper 32 bits of each id. `next_high` holds those of the next unused id.
    pub id_high: Buffer<u32>,
    pub next_high: Buffer<u32>,
    pub velocity_strain: Buffer<Float4>,
    /// The time derivative of `velocity_strain`.
    pub rates: Buffer<Float4>,
    /// The velocity that each particle lost to walls in the last sub-interval, divided by the fraction of its kernel
    /// that walls fill. It is empty unless the loads on solids are needed.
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

    /// Resizes the sorted copies to the store's capacity.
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
