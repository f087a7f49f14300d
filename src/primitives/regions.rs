//! Boxes that say where the ranks' particles are: the host's side of `cl/lib/regions.cl`.

use crate::compute::kernel_structs;
use crate::geometry::{Cuboid, Domain, Float3, Vec3, float3, xyz};

/// `SEVERAL_RANKS` in the kernels.
const SEVERAL_RANKS: u32 = u32::MAX;

kernel_structs! {
    pub struct Region in "lib/regions.cl" {
        middle: Float3,
        half_size: Float3,
        pub end: u32,
        rank: u32,
        strictness: f32,
        softness: f32,
    }
}

impl Region {
    /// A region that holds `bounds`, however its numbers are rounded.
    pub fn new(bounds: Cuboid, rank: usize, [strictness, softness]: [f32; 2]) -> Self {
        let slack = (bounds.centre().abs() + bounds.size()) * f64::from(f32::EPSILON);
        let (middle, half_size) = (float3(bounds.centre()), float3(bounds.size() / 2.0 + slack));
        Self { middle, half_size, end: 0, rank: rank as u32, strictness, softness }
    }

    fn bounds(&self) -> Cuboid {
        Cuboid::around(xyz(self.middle), 0.0).grown(xyz(self.half_size))
    }

    fn joined(self, other: Self) -> Self {
        let rank = if { self.rank } == { other.rank } { self.rank } else { SEVERAL_RANKS };
        let greatest = [self.strictness.max(other.strictness), self.softness.max(other.softness)];
        Self::new(self.bounds().union(other.bounds()), rank as usize, greatest)
    }
}

/// A hierarchy of regions, listed depth first.
pub struct Regions(pub Vec<Region>);

impl Regions {
    /// The hierarchy over some regions that are in the curve's order, so that runs of them are compact.
    pub fn over(leaves: &[Region]) -> Self {
        let mut regions = Self(Vec::new());
        if !leaves.is_empty() {
            regions.add(leaves);
        }
        regions
    }

    fn add(&mut self, leaves: &[Region]) -> Region {
        let (place, (left, right)) = (self.0.len(), leaves.split_at(leaves.len() / 2));
        self.0.push(leaves[0]);
        let whole = if left.is_empty() { right[0] } else { self.add(left).joined(self.add(right)) };
        self.0[place] = Region { end: self.0.len() as u32, ..whole };
        whole
    }

    /// The box round a rank's regions, if it has any.
    pub fn bounds_of(&self, rank: usize) -> Option<Cuboid> {
        self.0
            .iter()
            .filter(|it| it.rank as usize == rank)
            .map(Region::bounds)
            .reduce(Cuboid::union)
    }

    /// The ranks that have a region within `reach` of a point, in order. A point outside the `domain`
    /// counts as being at the nearest place within it.
    pub fn ranks_near(&self, domain: &Domain, point: Vec3, reach: f64) -> Vec<usize> {
        let (point, mut place) = (point.sup(&domain.bounds.low()).inf(&domain.bounds.high()), 0);
        let mut found = Vec::new();
        while let Some(&Region { middle, half_size, end, rank, .. }) = self.0.get(place) {
            let beyond = domain.nearest_image(point - xyz(middle)).abs() - xyz(half_size);
            let is_near = beyond.sup(&Vec3::zeros()).norm() <= reach;
            let is_wanted = is_near && found.last() != Some(&(rank as usize));
            found.extend((is_wanted && end as usize == place + 1).then_some(rank as usize));
            place = if is_wanted { place + 1 } else { end as usize };
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_is_near_the_ranks_within_reach_of_it_even_across_a_periodic_face() {
        let slab = |k: usize| Cuboid { min: [k as f64, 0.0, 0.0], max: [k as f64 + 1.0, 1.0, 1.0] };
        let regions =
            Regions::over(&Vec::from_iter((0..8).map(|k| Region::new(slab(k), k / 2, [0.0; 2]))));
        let near = |is_periodic, x, reach| {
            let domain =
                Domain { bounds: slab(0).union(slab(7)), periodic: [is_periodic, false, false] };
            regions.ranks_near(&domain, Vec3::new(x, 0.5, 9.0), reach)
        };
        assert_eq!(near(false, 0.2, 0.5), [0]);
        assert_eq!(near(true, 0.2, 0.5), [0, 3]);
        assert_eq!(near(false, 3.0, 1.5), [0, 1, 2]);
    }
}
