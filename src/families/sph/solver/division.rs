//! Dividing the water and its walls among ranks: the host for `cl/sph/division.cl`.
//!
//! The `Exchange` moves the water between ranks. Whenever the regions change, each fixed wall particle is sent to the
//! ranks that it is near. Every rank has all the wall particles that move.

use bytemuck::{Pod, Zeroable, cast_slice};

use super::bodies::Bodies;
use super::fluid_arrays::FluidArrays;
use super::structs::WallLabel;
use super::wall_arrays::WallArrays;
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Tuning, Value, Work};
use crate::families::sph::Sph;
use crate::geometry::{Domain, Float4, xyz};
use crate::particles::{Scale, Table};
use crate::primitives::{Exchange, Halo, RUN};
use crate::{Result, ranks};

/// The farthest that a particle is shifted in a sub-interval, in units of h.
const MOST_SHIFT: f64 = 0.5;
/// A wall particle counts as this part of a fluid particle in a rank's work.
pub const WALL_WORK: f64 = 0.25;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Wall {
    at_rest: Float4,
    label: WallLabel,
}

pub struct Division {
    pub exchange: Exchange,
    /// This rank's share of the fixed wall particles, which is by index and not by place.
    fixed: Buffer<Wall>,
    /// How far from its region a rank needs the walls.
    wall_reach: f64,
    /// The most by which a particle and a wall close in on each other from one sort to the next.
    approach: f64,
    /// Every buffer that was declared before the division, which must include those of the water and the walls. They
    /// are trimmed when this rank's share changes.
    pub earlier_buffers: Layout,
    program: Program,
}

impl Division {
    /// None if the run has one rank. `drift` is the farthest that a particle can go in a sub-interval.
    pub fn declare(
        sph: &Sph,
        domain: Domain,
        drift: f64,
        layout: &mut Layout,
        tuning: Tuning,
    ) -> Option<Self> {
        // A particle feels the walls in its kernel, whose pressures come from the water in theirs, so the halo
        // is deeper by a kernel near walls. Under surface tension it also feels the normals of its neighbours.
        let (kernel, kernels) = (2.0 * sph.h(), if sph.surface_tension > 0.0 { 2.0 } else { 1.0 });
        let (short_reach, travel) = (kernels * kernel + 2.0 * drift, MOST_SHIFT * sph.h());
        let halo = Halo { domain, reach: short_reach + kernel, short_reach, travel, headroom: 0 };
        // An inlet's particle that goes back to its far end is a spacing from where another was.
        let approach = travel + 2.0 * drift + sph.spacing();
        Some(Self {
            earlier_buffers: layout.clone(),
            exchange: Exchange::declare(layout, tuning, halo, sph.summary.fluid / ranks::count())?,
            fixed: layout.state("fixed_walls", ranks::share(sph.summary.walls).len()),
            wall_reach: (kernels * kernel).max(kernel + approach) + drift,
            approach,
            program: Program::new("sph/division.cl").with("DIVIDED", true).with("RUN", RUN as u32),
        })
    }

    /// The fixed walls that the store holds, and the others.
    fn walls_in(
        on: &Compute,
        walls: &WallArrays,
        bodies: &Bodies,
    ) -> Result<(Vec<Wall>, Vec<Wall>)> {
        let all = on.read(&walls.at_rest)?.into_iter().zip(on.read(&walls.labels)?);
        Ok(all
            .map(|(at_rest, label)| Wall { at_rest, label })
            .partition(|it| bodies.is_fixed(it.label.tag)))
    }

    /// Sends wall particles that have just been loaded to the ranks that need them. Each rank's store starts with a
    /// share of them by index.
    pub fn distribute_loaded_walls(
        &self,
        on: &Compute,
        walls: &WallArrays,
        bodies: &Bodies,
    ) -> Result<()> {
        let (fixed, moving) = Self::walls_in(on, walls, bodies)?;
        on.replace(&self.fixed, &fixed)?;
        self.send_walls(on, walls, ranks::all_gather(&moving).0)
    }

    /// Sends the fixed wall particles out again, after the regions have changed.
    pub fn redistribute_walls(
        &self,
        on: &Compute,
        walls: &WallArrays,
        bodies: &Bodies,
    ) -> Result<()> {
        self.send_walls(on, walls, Self::walls_in(on, walls, bodies)?.1)
    }

    fn send_walls(&self, on: &Compute, walls: &WallArrays, moving: Vec<Wall>) -> Result<()> {
        let (regions, domain) = (self.exchange.regions(on)?, &self.exchange.halo.domain);
        let copies = on.read(&self.fixed)?.into_iter().flat_map(|wall| {
            regions
                .ranks_near(domain, xyz(wall.at_rest), self.wall_reach)
                .into_iter()
                .map(move |rank| (rank, wall))
        });
        let near = ranks::route(copies).0.into_iter().chain(moving);
        let (at_rest, labels): (Vec<_>, Vec<_>) = near.map(|it| (it.at_rest, it.label)).unzip();
        on.replace(&walls.at_rest, &at_rest)?;
        on.replace(&walls.labels, &labels)?;
        walls.store.fill_up(on)
    }

    /// This rank's rows of the table of all the walls. The last rank has those that move.
    pub fn wall_table(
        &self,
        on: &Compute,
        walls: &WallArrays,
        bodies: &Bodies,
        scale: &Scale,
    ) -> Result<Table> {
        let mut own = on.read(&self.fixed)?;
        if ranks::rank() + 1 == ranks::count() {
            own.extend(Self::walls_in(on, walls, bodies)?.1);
        }
        let (at_rest, labels): (Vec<_>, Vec<_>) =
            own.iter().map(|it| (it.at_rest, it.label)).unzip();
        let arrays =
            WallArrays::records().into_iter().zip([cast_slice(&at_rest), cast_slice(&labels)]);
        Ok(Table {
            next_id: 0,
            columns: arrays.flat_map(|(record, array)| record.unpack(array, scale)).collect(),
        })
    }

    fn launch(
        &self,
        on: &Compute,
        kernel: &'static str,
        fluid: &FluidArrays,
        arguments: &[&dyn Arg],
    ) -> Result<()> {
        on.launch(&self.program, kernel, fluid.each_particle(), arguments)
    }

    /// Classifies the sorted particles as halo, boundary or interior, and marks those that are far enough from any wall
    /// to need only the short reach.
    pub fn classify(&self, on: &Compute, fluid: &FluidArrays, walls: &WallArrays) -> Result<()> {
        let (Self { exchange, program, .. }, FluidArrays { store, present, sorted, .. }) =
            (self, fluid);
        exchange.classify(on, store, sorted.grid.order(), &sorted.position_pressure)?;
        let (grid, marks) = (&walls.sorted.grid, exchange.short_reach_flags(store));
        let (runs, approach) = (&Value(marks.len() as u32), &Value(self.approach as f32));
        on.launch(
            program,
            "sph_mark_open_water",
            Work::Items(marks.len()),
            &[
                &grid.cells,
                &grid.starts,
                approach,
                present,
                &sorted.position_pressure,
                &exchange.roles,
                runs,
                marks,
            ],
        )
    }

    /// Puts the upper halves of the ids in the grid's order. `sph_forces` does that for the rest of the store.
    pub fn reorder_ids(&self, on: &Compute, fluid: &FluidArrays) -> Result<()> {
        let (FluidArrays { sorted, present, id_high, .. }, spare) = (fluid, &self.exchange.keep);
        spare.resize(id_high.len());
        self.launch(on, "sph_reorder_ids", fluid, &[sorted.grid.order(), present, id_high, spare])?;
        id_high.swap(spare);
        Ok(())
    }

    /// Zeroes the halo in the sorted copies and in `stopped`, so that it adds nothing to the loads on the walls.
    pub fn hide_halo(
        &self,
        on: &Compute,
        fluid: &FluidArrays,
        stopped: &Buffer<Float4>,
    ) -> Result<()> {
        self.launch(
            on,
            "sph_hide_halo",
            fluid,
            &[&self.exchange.roles, &fluid.present, &fluid.sorted.velocity_volume, stopped],
        )
    }

    /// Sends off the boundary while `interior` is done, and drops the particles that are lost.
    pub fn run(
        &self,
        on: &Compute,
        fluid: &FluidArrays,
        interior: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let FluidArrays { store, present, position_id, loss_counts, sorted_midway: spare, .. } =
            fluid;
        self.exchange.run(on, store, position_id, &spare.cast(), || {
            interior()?;
            self.launch(
                on,
                "sph_drop_lost",
                fluid,
                &[present, position_id, &self.exchange.keep, loss_counts],
            )
        })
    }
}
