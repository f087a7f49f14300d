//! Adding particles at inlets: the host for `cl/sph/openings.cl`.

use super::system::System;
use super::wall_arrays::WallArrays;
use crate::compute::{Compute, Program, Value, Work};
use crate::families::sph::Sph;
use crate::{Result, ranks};

pub struct Inlets {
    /// The index in the walls' store of the inlets' first particle.
    pub first: u32,
    program: Program,
}

impl Inlets {
    pub fn of(sph: &Sph, system: &System) -> Option<Self> {
        let program = Program::new("sph/openings.cl")
            .with("LOADS", system.has_loads)
            .with("DIVIDED", ranks::is_divided());
        (!sph.inlet.is_empty()).then_some(Self { first: 0, program })
    }

    pub fn drift(&self, on: &Compute, system: &System) -> Result<()> {
        let (WallArrays { labels, at_rest, .. }, count) = (&system.walls, system.walls.count());
        let work = Work::Items((count.0 - self.first) as usize);
        on.launch(
            &self.program,
            "sph_drift_inlets",
            work,
            &[&system.timer, &system.bodies.states, labels, &Value(self.first), &count, at_rest],
        )
    }

    /// Drops the particles that have left, and adds those that have come in. It ends a sub-interval.
    pub fn exchange(&self, on: &Compute, system: &System) -> Result<()> {
        let System { fluid, walls, bodies, water, .. } = system;
        on.launch(
            &self.program,
            "sph_exchange",
            Work::Groups(1),
            &[
                &fluid.sorted.grid.cells,
                &fluid.sorted.grid.starts,
                water,
                &bodies.plans,
                &bodies.states,
                &walls.labels,
                &Value(self.first),
                &walls.count(),
                &walls.places,
                &walls.sorted.position_pressure,
                &walls.at_rest,
                &Value(fluid.store.capacity() as u32),
                &fluid.store.population,
                &fluid.position_id,
                &fluid.velocity_strain,
                &fluid.rates,
                &fluid.stopped,
                &fluid.loss_counts,
                &fluid.present,
                &system.roles,
                &fluid.id_high,
                &fluid.next_high,
                &Value([ranks::rank(), ranks::count()].map(|it| it as u32)),
            ],
        )
    }
}
