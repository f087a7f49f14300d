//! One box, shell or sheet of an obstacle, and the signed distance to it.

use super::region::Region;
use crate::geometry::{Cuboid, Mesh, Surface, Vec3};

/// A box, a closed shell, or all that is within a radius of a sheet.
pub enum SolidPart {
    Cuboid(Cuboid),
    Shell(Surface),
    Sheet(Surface, f64),
}

/// The shell itself in 3-D, and its slice through the scene's plane in 2-D.
pub fn seen_in(shell: &Mesh, dimensions: u32) -> Mesh {
    if dimensions == 2 { shell.sliced(10.0 * shell.bounds().size().norm()) } else { shell.clone() }
}

impl SolidPart {
    /// `region` has at most one shell.
    pub fn of(region: &Region, dimensions: u32, sheet_radius: f64) -> Option<Self> {
        let Some(shell) = &region.mesh else { return Some(Self::Cuboid(region.bounds)) };
        let surface = Surface::new(&seen_in(shell, dimensions))?;
        Some(if shell.is_open(0) {
            Self::Sheet(surface, sheet_radius)
        } else {
            Self::Shell(surface)
        })
    }

    /// The signed distance to a point, which is positive outside, and the outward normal there.
    pub fn distance(&self, point: Vec3) -> (f64, Vec3) {
        let (away, sign, radius) = match self {
            Self::Cuboid(cuboid) => {
                let offset = point - cuboid.centre();
                let excess = offset.zip_map(&cuboid.size(), |d, side| {
                    if side > 0.0 { d.abs() - side / 2.0 } else { f64::MIN }
                });
                let (axis, nearest) = excess.argmax();
                if nearest <= 0.0 {
                    return (nearest, Vec3::ith(axis, offset[axis].signum()));
                }
                (excess.zip_map(&offset, |excess, d| excess.max(0.0).copysign(d)), 1.0, 0.0)
            }
            Self::Shell(shell) => (
                point - shell.closest_to(point),
                if shell.contains(point) { -1.0 } else { 1.0 },
                0.0,
            ),
            Self::Sheet(sheet, radius) => (point - sheet.closest_to(point), 1.0, *radius),
        };
        (sign * away.norm() - radius, sign * away.try_normalize(0.0).unwrap_or(Vec3::z()))
    }

    /// The fraction of a small cell that this fills. Also the outward normal, scaled by the cell's width in that
    /// direction.
    pub fn fraction_of(&self, centre: Vec3, size: Vec3) -> (f64, Vec3) {
        let (distance, normal) = self.distance(centre);
        let width = normal.component_mul(&size).norm().max(f64::MIN_POSITIVE);
        ((0.5 - distance / width).clamp(0.0, 1.0), normal * width)
    }
}
