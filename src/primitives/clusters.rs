//! Sums over neighbours by clusters of particles: the host for `cl/lib/cluster.cl`.

use super::grid::Cells;
use crate::compute::{Program, Tuning, Variant, Work};
use crate::ranks;

/// With fewer neighbours than this, a GPU is faster if each work-item searches for its own particle.
const FEW_NEIGHBOURS: f64 = 20.0;
const MANY_NEIGHBOURS: f64 = 200.0;

/// How a kernel that is declared `CLUSTER_KERNEL` is built and launched.
#[derive(Clone, Copy)]
pub struct Clusters {
    size: usize,
    /// How many candidate neighbours a work-item handles in one batch.
    each: u32,
    cells: Cells,
    tuning: Tuning,
}

impl Clusters {
    /// For particles that typically have this many `neighbours`.
    pub fn new(tuning: Tuning, cells: Cells, neighbours: f64) -> Self {
        let size = match tuning.variant {
            Variant::Cpu => 16,
            _ if neighbours < FEW_NEIGHBOURS => 1,
            _ => tuning.warp().min(8),
        };
        // Longer batches spend less on the loop, and more on padding the last.
        let each =
            if neighbours > MANY_NEIGHBOURS && tuning.variant != Variant::Cpu { 8 } else { 4 };
        Self { size, each, cells, tuning }
    }

    /// Clusters of one, for points that are not in the grid's order.
    pub fn singly(self) -> Self {
        Self { size: 1, ..self }
    }

    pub fn program(&self, file: &'static str) -> Program {
        // The particles that are searched for together lie within two radii of their middle, and their neighbours
        // within three. So along a period of under six radii, two images of one particle can both be in reach.
        let period = self.cells.shortest_period_in_radii();
        Program::new(file)
            .with("CLUSTER", self.size as u32)
            .with("EACH", self.each)
            .with("WRAPS", period.is_finite())
            .with("NARROW", period < 6.1)
            .with("DIVIDED", ranks::is_divided())
    }

    /// The launch for this many particles.
    pub fn work(&self, count: usize) -> Work {
        let (tuning, clusters) = (self.tuning, count.div_ceil(self.size));
        match tuning.variant {
            _ if self.size == 1 => Work::Items(count),
            Variant::Nvidia => Work::Groups(clusters.div_ceil(tuning.group / tuning.warp())),
            _ => Work::Warps(clusters),
        }
    }
}
