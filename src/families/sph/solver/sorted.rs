//! Copies of particles in the neighbour grid's order.

use crate::compute::{Buffer, Layout, Tuning};
use crate::geometry::Float4;
use crate::primitives::{Cells, Grid};

/// Copies of particles in a grid's order, as the sums over neighbours read them.
pub struct Sorted {
    pub grid: Grid,
    pub position_pressure: Buffer<Float4>,
    pub velocity_volume: Buffer<Float4>,
}

impl Sorted {
    pub fn declare(layout: &mut Layout, tuning: Tuning, cells: Cells, count: usize) -> Self {
        Self {
            grid: Grid::declare(layout, tuning, cells, count),
            position_pressure: layout.scratch("position_pressure", count),
            velocity_volume: layout.scratch("velocity_volume", count),
        }
    }

    pub fn resize(&self, count: usize) {
        self.grid.resize(count);
        self.position_pressure.resize(count);
        self.velocity_volume.resize(count);
    }
}
