//! Regular arrays of sites with holes cut out, counted without visiting each site.

use std::ops::Range;

use crate::particles::{Cuboid, Vec3};

/// One site at the middle of each cell of a box.
#[derive(Clone, Debug)]
pub struct Lattice {
    origin: Vec3,
    pub pitch: Vec3,
    cells: [usize; 3],
    holes: Vec<Cuboid>,
}

impl Lattice {
    /// Fills `region` exactly, by stretching `spacing` a little along each axis. A flat axis gets
    /// one site.
    pub fn filling(region: &Cuboid, spacing: f64) -> Self {
        let cells = region.size().map(|side| (side / spacing).round().max(1.0));
        Self {
            origin: region.low(),
            pitch: region.size().component_div(&cells),
            cells: cells.map(|cells| cells as usize).into(),
            holes: Vec::new(),
        }
    }

    /// Adds enough layers to be `thickness` deep on every side, except perhaps the top.
    pub fn surrounded(mut self, thickness: f64, on_top: bool) -> Self {
        for axis in (0..3).filter(|&axis| self.pitch[axis] > 0.0) {
            let layers = (thickness / self.pitch[axis] - 1e-9).ceil();
            let sides = if axis == 2 && !on_top { 1 } else { 2 };
            self.origin[axis] -= layers * self.pitch[axis];
            self.cells[axis] = self.cells[axis].saturating_add(sides * layers as usize);
        }
        self
    }

    pub fn without(mut self, holes: impl IntoIterator<Item = Cuboid>) -> Self {
        self.holes.extend(holes);
        self
    }

    /// The volume of a cell, or its area in 2-D.
    pub fn cell_volume(&self) -> f64 {
        self.pitch.iter().filter(|&&pitch| pitch > 0.0).product()
    }

    /// The number of sites before any hole is cut, which bounds the cost of counting.
    pub fn capacity(&self) -> f64 {
        self.cells.iter().map(|&cells| cells as f64).product()
    }

    pub fn count(&self) -> usize {
        self.runs().map(|(_, run)| run.len()).sum()
    }

    pub fn sites(&self) -> impl Iterator<Item = Vec3> + '_ {
        let step = Vec3::x() * self.pitch.x;
        self.runs().flat_map(move |(start, run)| run.map(move |x| start + step * x as f64))
    }

    /// The unbroken runs of sites along x, each with its row's first site.
    fn runs(&self) -> impl Iterator<Item = (Vec3, Range<usize>)> + '_ {
        let [nx, ny, nz] = self.cells;
        (0..ny * nz).flat_map(move |row| {
            let cell = Vec3::new(0.5, (row % ny) as f64 + 0.5, (row / ny) as f64 + 0.5);
            let start = self.origin + self.pitch.component_mul(&cell);
            let first_at = |x: f64| (((x - start.x) / self.pitch.x).ceil() as usize).min(nx);
            let crossed = |hole: &&Cuboid| hole.contains(Vec3::new(hole.min[0], start.y, start.z));
            let holes = self.holes.iter().filter(crossed);
            let mut gaps: Vec<_> =
                holes.map(|h| (first_at(h.min[0]), first_at(h.max[0]))).collect();
            gaps.sort_unstable();
            let mut next = 0;
            gaps.into_iter().chain([(nx, nx)]).map(move |(from, to)| {
                let run = next..from.max(next);
                next = to.max(next);
                (start, run)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sites_are_the_cell_middles_outside_every_hole() {
        let region = Cuboid { min: [0.0; 3], max: [1.03, 0.5, 0.7] };
        let holes = [
            Cuboid { min: [0.2, -1.0, 0.1], max: [0.61, 0.3, 0.4] },
            Cuboid { min: [0.5, 0.1, 0.2], max: [2.0, 0.4, 0.6] },
        ];
        let pitch = Vec3::new(0.103, 0.1, 0.1);
        let expected: Vec<_> = (0..350)
            .map(|k| Vec3::new((k % 10) as f64, (k / 10 % 5) as f64, (k / 50) as f64))
            .map(|cell| cell.add_scalar(0.5).component_mul(&pitch))
            .filter(|&site| !holes.iter().any(|hole| hole.contains(site)))
            .collect();
        let lattice = Lattice::filling(&region, 0.1).without(holes);
        assert_eq!((lattice.count(), lattice.sites().count()), (expected.len(), expected.len()));
        assert!(
            lattice.sites().zip(expected).all(|(site, expected)| (site - expected).norm() < 1e-12)
        );
    }
}
