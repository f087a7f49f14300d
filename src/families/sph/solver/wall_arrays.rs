//! The wall particles on the device: the host for `cl/sph/walls.cl`.

use std::ops::Range;

use super::bodies::Bodies;
use super::body_plans::FIXED;
use super::sorted::Sorted;
use super::structs::{Timer, WallLabel, Water};
use crate::compute::{Buffer, Compute, Layout, Program, Tuning, Value, Work};
use crate::families::sph::sampling::WallParticle;
use crate::families::sph::{Sph, Walls};
use crate::geometry::Float4;
use crate::particles::Scalar::{Float, Uint};
use crate::particles::units::{NUMBER, SPEED};
use crate::particles::{Particle, Record, Table, TypedColumn};
use crate::primitives::{Cells, ParticleStore};
use crate::{Result, ranks};

pub struct WallArrays {
    pub store: ParticleStore,
    /// Each particle's position when its body is at its starting place, and its volume at zero pressure.
    pub at_rest: Buffer<Float4>,
    pub labels: Buffer<WallLabel>,
    /// For each tag, the start and the end of its particles in the store.
    pub ranges: Buffer<[u32; 2]>,
    /// Each particle's present position. Only those in the `moving` range change.
    placed: Buffer<Float4>,
    moving: Range<u32>,
    /// Each particle's index in the grid's order.
    pub places: Buffer<u32>,
    pub sorted: Sorted,
    /// More arrays in the grid's order. The ghost velocities are empty if the walls are free-slip.
    pub sorted_position_volume: Buffer<Float4>,
    pub sorted_acceleration: Buffer<Float4>,
    pub sorted_ghost_volume: Buffer<Float4>,
    /// The results of `cl/sph/loads.cl`, in the grid's order. They are empty unless the loads on solids are needed.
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

    /// The records that describe `at_rest` and `labels`.
    pub fn records() -> [Record; 2] {
        let tags = Record::default().number("tag", Uint, NUMBER).number("sharer", Uint, NUMBER);
        [
            Record::default().position(Float).number("relative_volume", Float, NUMBER),
            tags.number("share", Float, NUMBER).number("speed", Float, NUMBER),
        ]
    }

    /// Resizes the other arrays to the store's capacity.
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

    /// Moves the wall particles to where their bodies are, and sorts them into the grid. Their velocities are predicted
    /// `ahead` by that fraction of a sub-interval. With `is_fresh` it places all of them, and otherwise only those that
    /// move.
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
