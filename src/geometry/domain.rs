//! The box that particles live in, and the axes along which it repeats.

use super::{Cuboid, Vec3};

/// A box, which may be periodic along any of its axes. In a 2-D scene it is flat along y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Domain {
    pub bounds: Cuboid,
    pub periodic: [bool; 3],
}

impl Domain {
    /// The distance after which each axis repeats, or 0 if it does not.
    pub fn periods(&self) -> Vec3 {
        Vec3::from_fn(|axis, _| if self.periodic[axis] { self.bounds.size()[axis] } else { 0.0 })
    }

    /// The least of its periods, which is infinite if no axis repeats.
    pub fn shortest_period(&self) -> f64 {
        self.periods().iter().copied().filter(|&period| period > 0.0).fold(f64::INFINITY, f64::min)
    }

    /// The shortest vector that differs from `offset` by whole periods.
    pub fn nearest_image(&self, offset: Vec3) -> Vec3 {
        offset.zip_map(&self.periods(), |d, period| {
            if period > 0.0 { d - period * (d / period).round_ties_even() } else { d }
        })
    }

    /// The shifts by whole periods that bring parts of `region` into the domain, starting with no shift.
    /// Along an axis where the region is at least as long as the period, it gets none.
    pub fn image_shifts(&self, region: &Cuboid) -> Vec<Vec3> {
        let (Self { bounds, .. }, periods, mut shifts) =
            (self, self.periods(), vec![Vec3::zeros()]);
        for axis in (0..3).filter(|&axis| region.size()[axis] < periods[axis]) {
            let period = periods[axis];
            let overhangs =
                [bounds.min[axis] - region.min[axis], region.max[axis] - bounds.max[axis]];
            for (overhang, shift) in overhangs.into_iter().zip([period, -period]) {
                if overhang > 1e-9 * period {
                    let step = Vec3::ith(axis, shift);
                    shifts.extend(shifts.clone().iter().map(|earlier| earlier + step));
                }
            }
        }
        shifts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHANNEL: Domain = Domain {
        bounds: Cuboid { min: [1.0; 3], max: [5.0, 3.0, 2.0] },
        periodic: [true, true, false],
    };

    #[test]
    fn offsets_wrap_only_along_periodic_axes() {
        assert_eq!(CHANNEL.nearest_image(Vec3::new(11.0, -1.5, 7.0)), Vec3::new(-1.0, 0.5, 7.0));
        assert_eq!(CHANNEL.shortest_period(), 2.0);
    }

    #[test]
    fn a_region_over_a_periodic_corner_has_an_image_at_each_other_corner() {
        let shifts = CHANNEL.image_shifts(&Cuboid::around(Vec3::new(5.0, 1.0, 1.0), 0.25));
        let expected = [[0.0, 0.0, 0.0], [-4.0, 0.0, 0.0], [0.0, 2.0, 0.0], [-4.0, 2.0, 0.0]];
        assert_eq!(shifts, expected.map(Vec3::from));
    }
}
