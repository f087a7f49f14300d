//! The neighbour grid's own sort: the host for the first part of `cl/lib/grid_build.cl`.

use crate::Result;
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Tuning, Value, Work};

/// Particles that are in no cell are filed in extra cells of this many, as in `cl/lib/grid_build.cl`.
const EXTRA_CELL: usize = 16;

/// Sorts particles by cell. Its cost grows as the square of the number in a cell, as does that of searching them.
pub struct CountingSort {
    /// For each place in the sorted order, the particle that belongs there.
    pub order: Buffer<u32>,
    pub starts: Buffer<u32>,
    keys: Buffer<u32>,
    unranked: Buffer<u32>,
    /// The number of particles in each cell. These are 0 between sorts.
    counts: Buffer<u32>,
    totals: Buffer<u32>,
}

/// The length of the table of cells in groups of eight, which is how the kernels read it.
fn eights_for(cells: usize, particles: usize) -> usize {
    (cells + particles.div_ceil(EXTRA_CELL) + 1).div_ceil(8)
}

impl CountingSort {
    pub fn declare(layout: &mut Layout, tuning: Tuning, cells: usize, particles: usize) -> Self {
        let eights = eights_for(cells, particles);
        Self {
            order: layout.scratch("grid.order", particles),
            starts: layout.scratch("grid.starts", 8 * eights),
            keys: layout.scratch("grid.keys", particles),
            unranked: layout.scratch("grid.unranked", particles),
            counts: layout.scratch("grid.counts", 8 * eights),
            totals: layout.scratch("grid.totals", tuning.chunks(eights)),
        }
    }

    pub fn resize(&self, cells: usize, particles: usize) {
        [&self.order, &self.keys, &self.unranked].into_iter().for_each(|it| it.resize(particles));
        [&self.starts, &self.counts]
            .into_iter()
            .for_each(|it| it.resize(8 * eights_for(cells, particles)));
    }

    /// `particles` are the cells, the positions and the population.
    pub fn run(&self, on: &Compute, program: &Program, particles: [&dyn Arg; 3]) -> Result<()> {
        let Self { order, starts, keys, unranked, counts, totals } = self;
        let ([cells, position, population], arrivals) = (particles, order);
        let (count, each) = (&Value(keys.len() as u32), Work::Items(keys.len()));
        let (eights, chunks) = (&Value(counts.len() as u32 / 8), Work::Groups(totals.len()));
        on.launch(
            program,
            "grid_count",
            each,
            &[cells, position, population, count, keys, counts, arrivals],
        )?;
        let has_totals = eights.0 as usize > 32 * on.tuning.group;
        if has_totals {
            on.launch(program, "grid_total", chunks, &[counts, eights, totals])?;
        }
        on.launch(
            program,
            "grid_scan",
            chunks,
            &[counts, eights, &Value(u32::from(has_totals)), totals, starts],
        )?;
        on.launch(
            program,
            "grid_scatter",
            each,
            &[keys, arrivals, count, starts, counts, unranked],
        )?;
        on.launch(program, "grid_rank", each, &[keys, unranked, count, starts, order])
    }
}
