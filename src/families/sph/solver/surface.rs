//! The liquid's surface as a mesh, by surface nets (Gibson, MICCAI 1998).

use fast_surface_nets::ndshape::{RuntimeShape, Shape};
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};

use crate::geometry::{Cuboid, Triangle, Vec3};

/// The grid is made coarser than the particles where it would have more cells than this.
const MOST_CELLS: f64 = (1 << 27) as f64;
/// Each particle is spread over this many cells on either side.
const REACH: i32 = 2;

/// The closed surface within which particles of this `volume` fill over half of the space. In 2-D it is
/// a slab one cell thick.
pub fn surface_of(positions: &[[f64; 3]], volume: f64, dimensions: u32) -> Vec<Triangle> {
    let bounds = Cuboid::holding(positions.iter().map(|&position| position.into()));
    let exponent = f64::from(dimensions).recip();
    let pitch = volume.max(bounds.volume() / MOST_CELLS).powf(exponent);
    let origin = bounds.low() - Vec3::repeat(pitch * f64::from(REACH + 1));
    let counts = bounds.size().map(|side| (side / pitch) as u32 + 2 * REACH as u32 + 4);
    let (grid, share) =
        (RuntimeShape::<u32, 3>::new(counts.into()), volume / pitch.powi(dimensions as i32));
    let mut emptiness = vec![0.5f32; grid.usize()];
    for &position in positions {
        let place = (Vec3::from(position) - origin) / pitch;
        // A cubic B-spline along each axis, whose weights add up to 1.
        let weights = [0, 1, 2].map(|axis| {
            let first = place[axis] as i32 + 1 - REACH;
            [0, 1, 2, 3].map(|k| {
                let far = (f64::from(first + k) - place[axis]).abs();
                let spline = ((2.0 - far).powi(3) - 4.0 * (1.0 - far).max(0.0).powi(3)) / 6.0;
                (
                    (first + k) as u32,
                    if axis == 1 && dimensions == 2 { f64::from(far < 0.5) } else { spline },
                )
            })
        });
        for (z, z_weight) in weights[2] {
            for (y, y_weight) in weights[1] {
                for (x, x_weight) in weights[0] {
                    emptiness[grid.linearize([x, y, z]) as usize] -=
                        (share * x_weight * y_weight * z_weight) as f32;
                }
            }
        }
    }
    let mut net = SurfaceNetsBuffer::default();
    surface_nets(&emptiness, &grid, [0; 3], counts.map(|count| count - 1).into(), &mut net);
    let corner =
        |index: u32| origin + Vec3::from(net.positions[index as usize].map(f64::from)) * pitch;
    net.indices.as_chunks().0.iter().map(|face: &[u32; 3]| face.map(corner)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::families::sph::sampling::Lattice;

    #[test]
    fn a_drops_surface_holds_its_volume() {
        let lattice = Lattice::filling(&Cuboid::around(Vec3::zeros(), 1.0), 0.05);
        let drop: Vec<_> =
            lattice.sites().filter(|site| site.norm() < 1.0).map(Into::into).collect();
        let surface = surface_of(&drop, 0.05f64.powi(3), 3);
        let volume: f64 = surface.iter().map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum();
        assert!((volume / 4.188_79 - 1.0).abs() < 0.01, "{volume}");
    }
}
