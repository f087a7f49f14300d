//! Regular arrays of sites with holes cut out, counted without visiting each site.

use std::ops::Range;

use super::rays::Rays;
use super::region::Region;
use crate::geometry::{Cuboid, Mesh, Vec3};

/// One site at the middle of each cell of a box.
#[derive(Clone, Debug)]
pub struct Lattice {
    origin: Vec3,
    pub pitch: Vec3,
    cells: [usize; 3],
    holes: Vec<Cuboid>,
    /// What meshes cut out: a row, and the range of x that is gone from it. In order.
    gaps: Vec<(usize, f64, f64)>,
}

fn sorted(mut spans: Vec<(usize, f64, f64)>) -> Vec<(usize, f64, f64)> {
    spans.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    spans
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
            gaps: Vec::new(),
        }
    }

    /// The same box, cut this many times finer along each axis.
    pub fn divided(self, times: usize) -> Self {
        let cells =
            [0, 1, 2].map(|axis| self.cells[axis] * if self.pitch[axis] > 0.0 { times } else { 1 });
        Self { pitch: self.pitch / times as f64, cells, ..self }
    }

    pub fn every_cell(&self) -> [Range<usize>; 3] {
        self.cells.map(|count| 0..count)
    }

    /// The box that a block of its cells makes.
    pub fn bounds_of(&self, cells: &[Range<usize>; 3]) -> Cuboid {
        let corner = |cell: [usize; 3]| {
            self.origin + self.pitch.component_mul(&Vec3::from(cell.map(|k| k as f64)))
        };
        Cuboid::new(
            corner(cells.clone().map(|it| it.start)),
            corner(cells.clone().map(|it| it.end)),
        )
    }

    /// Whether each face of a box that passes through it lies between its cells.
    pub fn is_aligned_with(&self, other: &Cuboid) -> bool {
        (0..3).filter(|&axis| self.pitch[axis] > 0.0).all(|axis| {
            let cells =
                [other.min, other.max].map(|at| (at[axis] - self.origin[axis]) / self.pitch[axis]);
            cells.iter().all(|at| {
                (at - at.round()).abs() < 0.02 || !(0.0..self.cells[axis] as f64).contains(at)
            })
        })
    }

    /// Drops the sites in `bounds` whose `distance` from something is below 0.
    pub fn clear_of(mut self, bounds: &Cuboid, distance: impl Fn(Vec3) -> f64) -> Self {
        let mut gaps = Vec::new();
        for (row, start, run) in self.runs() {
            let sites = run.map(|x| start + Vec3::x() * self.pitch.x * x as f64);
            let mut clear_until = f64::MIN;
            for site in sites.filter(|&site| bounds.contains(site)) {
                clear_until =
                    if site.x < clear_until { clear_until } else { site.x + distance(site) };
                gaps.extend((clear_until < site.x).then_some((
                    row,
                    site.x - self.pitch.x / 2.0,
                    site.x + self.pitch.x / 2.0,
                )));
            }
        }
        self.gaps.extend(gaps);
        Self { gaps: sorted(self.gaps), ..self }
    }

    /// Adds enough layers to reach this much further below and above along each axis.
    pub fn extended(mut self, below: Vec3, above: Vec3) -> Self {
        for axis in (0..3).filter(|&axis| self.pitch[axis] > 0.0) {
            let [before, after] =
                [below, above].map(|depth| (depth[axis] / self.pitch[axis] - 1e-9).ceil().max(0.0));
            self.origin[axis] -= before * self.pitch[axis];
            self.cells[axis] += (before + after) as usize;
        }
        self
    }

    /// Extends the lattice without end, and keeps the sites that are in `bounds`.
    pub fn moved_to(mut self, bounds: &Cuboid) -> Self {
        for axis in (0..3).filter(|&axis| self.pitch[axis] > 0.0) {
            let [first, end] = [bounds.min, bounds.max]
                .map(|at| ((at[axis] - self.origin[axis]) / self.pitch[axis]).round());
            self.origin[axis] += first * self.pitch[axis];
            self.cells[axis] = (end - first) as usize;
        }
        self
    }

    /// The lines of sites along an axis.
    pub fn rays(&self, axis: usize) -> Rays {
        Rays { axis, first: self.origin + self.pitch / 2.0, pitch: self.pitch, counts: self.cells }
    }

    /// The spans of x in which each row, moved by `offset`, is inside `mesh`. Spans of one row may overlap.
    fn spans(&self, mesh: &Mesh, offset: Vec3) -> Vec<(usize, f64, f64)> {
        let rows = Rays { first: self.rays(0).first + offset, ..self.rays(0) };
        rows.chords(mesh).iter().map(|chord| (chord.ray, chord.entry.at, chord.exit.at)).collect()
    }

    /// Keeps the sites inside `mesh`.
    pub fn within(mut self, mesh: &Mesh) -> Self {
        let mut spans = sorted(self.spans(mesh, Vec3::zeros())).into_iter().peekable();
        for row in 0..self.cells[1] * self.cells[2] {
            let mut from = f64::NEG_INFINITY;
            while let Some((_, start, end)) = spans.next_if(|span| span.0 == row) {
                self.gaps.push((row, from, start));
                from = from.max(end);
            }
            self.gaps.push((row, from, f64::INFINITY));
        }
        Self { gaps: sorted(self.gaps), ..self }
    }

    /// Keeps the sites that are at least about `clearance` outside all of `regions`.
    pub fn outside<'a>(
        mut self,
        regions: impl IntoIterator<Item = &'a Region>,
        clearance: f64,
    ) -> Self {
        for region in regions {
            let Some(mesh) = &region.mesh else {
                self.holes.push(region.bounds.grown(Vec3::repeat(clearance)));
                continue;
            };
            let sideways = [Vec3::y(), -Vec3::y(), Vec3::z(), -Vec3::z()]
                .into_iter()
                .filter(|_| clearance > 0.0);
            let along = self.spans(mesh, Vec3::zeros()).into_iter();
            let along = along.map(|(row, from, to)| (row, from - clearance, to + clearance));
            let gaps: Vec<_> =
                sideways.flat_map(|side| self.spans(mesh, side * clearance)).chain(along).collect();
            self.gaps.extend(gaps);
        }
        Self { gaps: sorted(self.gaps), ..self }
    }

    /// For each row along x, whether its first site is there.
    pub fn open_rows(&self) -> Vec<bool> {
        let mut is_open = vec![false; self.cells[1] * self.cells[2]];
        for (row, _, run) in self.runs() {
            is_open[row] |= run.contains(&0);
        }
        is_open
    }

    /// Keeps the rows along x that `is_kept` picks.
    pub fn with_rows(mut self, is_kept: impl Fn(usize) -> bool) -> Self {
        let dropped = (0..self.cells[1] * self.cells[2]).filter(|&row| !is_kept(row));
        self.gaps.extend(dropped.map(|row| (row, f64::NEG_INFINITY, f64::INFINITY)));
        Self { gaps: sorted(self.gaps), ..self }
    }

    /// The first site of each unbroken run along x.
    pub fn run_starts(&self) -> impl Iterator<Item = Vec3> + '_ {
        let runs = self.runs().filter(|(_, _, run)| !run.is_empty());
        runs.map(|(_, start, run)| start + Vec3::x() * self.pitch.x * run.start as f64)
    }

    /// The volume of all its sites.
    pub fn volume(&self) -> f64 {
        self.cell_volume() * self.count() as f64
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
        self.runs().map(|(.., run)| run.len()).sum()
    }

    pub fn sites(&self) -> impl Iterator<Item = Vec3> + '_ {
        let step = Vec3::x() * self.pitch.x;
        self.runs().flat_map(move |(_, start, run)| run.map(move |x| start + step * x as f64))
    }

    /// The same sites, in a form that many threads can read by number.
    pub fn numbered(&self) -> NumberedSites {
        let (mut runs, mut count) = (Vec::new(), 0);
        for (_, start, run) in self.runs().filter(|(.., run)| !run.is_empty()) {
            runs.push((count, start, run.start));
            count += run.len();
        }
        NumberedSites { runs, pitch: self.pitch.x, count }
    }

    /// The unbroken runs of sites along x, each with its row and that row's first site.
    fn runs(&self) -> impl Iterator<Item = (usize, Vec3, Range<usize>)> + '_ {
        let [nx, ny, nz] = self.cells;
        (0..ny * nz).flat_map(move |row| {
            let cell = Vec3::new(0.5, (row % ny) as f64 + 0.5, (row / ny) as f64 + 0.5);
            let start = self.origin + self.pitch.component_mul(&cell);
            let first_at = |x: f64| (((x - start.x) / self.pitch.x).ceil() as usize).min(nx);
            let crossed = |hole: &&Cuboid| hole.contains(Vec3::new(hole.min[0], start.y, start.z));
            let holes = self.holes.iter().filter(crossed);
            let cut = self.gaps[self.gaps.partition_point(|gap| gap.0 < row)..]
                .iter()
                .take_while(|gap| gap.0 == row);
            let gaps =
                holes.map(|hole| (hole.min[0], hole.max[0])).chain(cut.map(|gap| (gap.1, gap.2)));
            let mut gaps: Vec<_> = gaps.map(|(from, to)| (first_at(from), first_at(to))).collect();
            gaps.sort_unstable();
            let mut next = 0;
            gaps.into_iter().chain([(nx, nx)]).map(move |(from, to)| {
                let run = next..from.max(next);
                next = to.max(next);
                (row, start, run)
            })
        })
    }
}

pub struct NumberedSites {
    /// For each run: the number of its first site, its row's first site, and its place in that row.
    runs: Vec<(usize, Vec3, usize)>,
    pitch: f64,
    pub count: usize,
}

impl NumberedSites {
    pub fn get(&self, number: usize) -> Vec3 {
        let (first, start, place) = self.runs[self.runs.partition_point(|run| run.0 <= number) - 1];
        start + Vec3::x() * self.pitch * (place + number - first) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mesh_holds_its_volume_of_sites_and_leaves_the_rest() {
        let whole = || Lattice::filling(&Cuboid::around(Vec3::zeros(), 1.0), 0.02);
        let (ball, rod) = (
            Mesh::sphere(Vec3::zeros(), 0.9),
            Mesh::cylinder(Vec3::repeat(-0.5), Vec3::new(0.5, 0.4, 0.3), 0.3),
        );
        for (mesh, volume) in [(ball, 3.0536), (rod, 0.44257)] {
            let inside = whole().within(&mesh).count();
            assert!((inside as f64 * 8e-6 / volume - 1.0).abs() < 0.01, "{inside}");
            let region = Region { bounds: mesh.bounds(), mesh: Some(mesh.into()) };
            assert_eq!(inside + whole().outside([&region], 0.0).count(), 1_000_000);
        }
    }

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
