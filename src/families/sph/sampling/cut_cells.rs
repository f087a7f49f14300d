//! Wall particles that follow a solid's surface. A cell of the lattice that the surface cuts gives a particle
//! with the volume and the centroid of its solid part, so a slope is as smooth as a level floor.

use std::ops::Range;

use rapier3d_f64::parry::mass_properties::MassProperties;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::lattice::Lattice;
use super::region::Regions;
use super::solid_part::SolidPart;
use crate::geometry::{Cuboid, Vec3, from_parry, to_parry};

/// A wall particle. `WallLabel` in `cl/sph/water.cl` describes its last four fields.
#[derive(Clone, Copy, Debug)]
pub struct WallParticle {
    pub position: Vec3,
    pub volume: f64,
    pub tag: u32,
    pub sharer: u32,
    pub share: f64,
    pub speed: f64,
}

impl WallParticle {
    pub fn new(position: Vec3, volume: f64, tag: u32) -> Self {
        Self { position, volume, tag, sharer: 0, share: 0.0, speed: 0.0 }
    }
}

/// The parts of some obstacles, with one part for each region. Where two overlap, the space belongs to the earlier.
pub struct SolidParts {
    pub regions: Regions,
    /// None for a shell that the plane of a 2-D scene misses.
    shapes: Vec<Option<SolidPart>>,
}

/// The cells of a lattice that a part fills.
#[derive(Default)]
pub struct Filled {
    /// The centroid and the volume of the solid in each cell that is within the kernel's reach of the surface.
    pub cells: Vec<(Vec3, f64)>,
    /// The blocks of cells that are deeper than that.
    core: Vec<Cuboid>,
}

impl Filled {
    pub fn join(mut self, other: Self) -> Self {
        self.cells.extend(other.cells);
        self.core.extend(other.core);
        self
    }

    /// `pitch` is about the size of a cell.
    pub fn moments(&self, pitch: f64) -> Moments {
        let cells =
            self.cells.iter().map(|&(centre, volume)| (centre, volume, Vec3::repeat(pitch)));
        let blocks = self.core.iter().map(|block| (block.centre(), block.volume(), block.size()));
        let pieces = cells.chain(blocks).map(|(centre, volume, size)| {
            let squares = size.component_mul(&size) * volume / 12.0;
            MassProperties::new(
                to_parry(centre),
                volume,
                to_parry(squares.map(|own| squares.sum() - own)),
            )
        });
        let whole: MassProperties = pieces.sum();
        let inertia = whole.reconstruct_inertia_matrix().to_cols_array_2d();
        Moments { volume: whole.mass(), centre: from_parry(whole.local_com).into(), inertia }
    }
}

/// The cutting of one lattice by one part.
struct Cutting<'a> {
    lattice: &'a Lattice,
    own: &'a SolidPart,
    earlier: Vec<&'a SolidPart>,
    depth: f64,
}

impl Cutting<'_> {
    /// Halves a block of cells until it is outside the part, deep inside it, or one cell.
    fn visit(&self, cells: [Range<usize>; 3]) -> Filled {
        let block = self.lattice.bounds_of(&cells);
        let (radius, (distance, _)) =
            (block.size().norm() / 2.0, self.own.distance(block.centre()));
        let nearest = |parts: &[&SolidPart]| {
            parts.iter().map(|part| part.distance(block.centre()).0).fold(f64::MAX, f64::min)
        };
        let (axis, count) =
            (0..3).map(|axis| (axis, cells[axis].len())).max_by_key(|it| it.1).unwrap_or_default();
        let is_deep = distance < -self.depth - radius;
        if distance > radius || cells.iter().any(Range::is_empty) {
            return Filled::default();
        } else if is_deep || count == 1 {
            let other = nearest(&self.earlier);
            if other < -radius {
                return Filled::default();
            } else if is_deep && (other > radius || count == 1) {
                return Filled {
                    core: (other > 0.0).then_some(block).into_iter().collect(),
                    ..Filled::default()
                };
            } else if count == 1 {
                let is_whole = (distance < -radius || matches!(self.own, SolidPart::Cuboid(_)))
                    && other > radius;
                let cell = if is_whole {
                    Some((block.centre(), block.volume()))
                } else {
                    self.cut(&block)
                };
                return Filled { cells: cell.into_iter().collect(), ..Filled::default() };
            }
        }
        let (mut low, mut high) = (cells.clone(), cells);
        (low[axis].end, high[axis].start) =
            (low[axis].start + count / 2, low[axis].start + count / 2);
        let (low, high) = rayon::join(|| self.visit(low), || self.visit(high));
        low.join(high)
    }

    /// The centroid and the volume of what the part alone fills of one cell.
    fn cut(&self, cell: &Cuboid) -> Option<(Vec3, f64)> {
        let samples = Lattice::filling(
            cell,
            cell.size().max() / if cell.size().y == 0.0 { 4.0 } else { 2.0 },
        );
        let (mut volume, mut moment) = (0.0, Vec3::zeros());
        for site in samples.sites() {
            let (mut kept, outward) = self.own.fraction_of(site, samples.pitch);
            let mut centroid = site - outward * (1.0 - kept) / 2.0;
            for (taken, other) in
                self.earlier.iter().map(|part| part.fraction_of(site, samples.pitch))
            {
                // Two solids whose faces point the same way are taken to overlap as much as they can in this sample,
                // and two that face each other as little.
                let alike =
                    outward.dot(&other) / (outward.norm() * other.norm()).max(f64::MIN_POSITIVE);
                let extreme =
                    if alike > 0.0 { kept.min(taken) } else { (kept + taken - 1.0).max(0.0) };
                kept -= kept * taken + alike.abs() * (extreme - kept * taken);
                centroid += other * taken / 2.0;
            }
            (volume, moment) = (volume + kept, moment + centroid * kept);
        }
        (volume > 1e-2).then(|| (moment / volume, volume * samples.cell_volume()))
    }
}

impl SolidParts {
    pub fn new(regions: Regions, dimensions: u32, sheet_radius: f64) -> Self {
        let shapes = regions
            .all
            .par_iter()
            .map(|(_, region)| SolidPart::of(region, dimensions, sheet_radius));
        Self { shapes: shapes.collect(), regions }
    }

    /// Each part within `margin` of `bounds`, with its place in the list.
    pub fn near(
        &self,
        bounds: &Cuboid,
        margin: f64,
    ) -> impl Iterator<Item = (usize, &SolidPart)> + use<'_> {
        self.regions
            .near(bounds, margin)
            .filter_map(|(place, _)| Some((place, self.shapes[place].as_ref()?)))
    }

    pub fn contain(&self, point: Vec3) -> bool {
        self.near(&Cuboid::around(point, 0.0), 0.0).any(|(_, part)| part.distance(point).0 < 0.0)
    }

    /// The cells of a lattice that are filled by the part with this index. Those more than `depth` inside it are kept
    /// only as blocks.
    pub fn fill(&self, place: usize, lattice: &Lattice, depth: f64) -> Filled {
        let Some(own) = &self.shapes[place] else { return Filled::default() };
        let near = self.near(&self.regions.all[place].1.bounds, lattice.pitch.max());
        let earlier = near.filter(|&(other, _)| other < place).map(|(_, part)| part).collect();
        Cutting { lattice, own, earlier, depth }.visit(lattice.every_cell())
    }
}

/// A shape's volume, its centroid, and its inertia about that for a density of 1.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Moments {
    pub volume: f64,
    pub centre: [f64; 3],
    pub inertia: [[f64; 3]; 3],
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;
    use crate::families::sph::sampling::Region;
    use crate::geometry::Mesh;

    #[test]
    fn two_balls_that_overlap_fill_their_union_and_one_has_a_balls_inertia() {
        let region = |x: f64| {
            let ball = Mesh::sphere(Vec3::x() * x, 1.0);
            (0, Region { bounds: ball.bounds(), mesh: Some(ball.into()) })
        };
        let parts = SolidParts::new(Regions::new(vec![region(0.0), region(1.0)]), 3, 0.0);
        let lattice = Lattice::filling(&Cuboid::around(Vec3::repeat(0.37), 2.0), 0.125);
        let [first, second] = [0, 1].map(|place| parts.fill(place, &lattice, 0.3).moments(0.125));
        assert!((first.volume / (4.0 * PI / 3.0) - 1.0).abs() < 0.004, "{first:?}");
        assert!((first.inertia[1][1] / first.volume / 0.4 - 1.0).abs() < 0.004, "{first:?}");
        // The lens that they share is 5 π / 12.
        assert!((second.volume / (11.0 * PI / 12.0) - 1.0).abs() < 0.006, "{second:?}");
    }
}
