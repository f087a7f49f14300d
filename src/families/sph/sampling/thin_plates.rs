//! Finding the plates in a mesh that are too thin to hold water.

use rayon::prelude::*;

use crate::geometry::{Cuboid, Mesh, Surface, Triangle, Vec3};

/// Two faces that meet within this many spacings make an edge or a corner, and no plate.
pub const PLATE_LENGTH: f64 = 4.0;

/// The middle surface of a closed shell's plates that are thinner than `least`, and that have `room` on
/// both sides. In 2-D, `shell` is a slice.
pub fn middle_of_plates(shell: &Mesh, least: f64, spacing: f64, room: &Cuboid) -> Vec<Triangle> {
    let Some(surface) = Surface::new(shell) else { return Vec::new() };
    let in_plane =
        |point: Vec3| if room.size().y == 0.0 { Vec3::new(point.x, 0.0, point.z) } else { point };
    let middle = |&[a, b, c]: &Triangle| {
        let (normal, centre) = ((b - a).cross(&(c - a)).try_normalize(0.0)?, (a + b + c) / 3.0);
        let across = [normal, -normal].into_iter().find_map(|inward| {
            let crossings = surface.crossings(centre + inward * 1e-4 * least, inward, least);
            let (thickness, other) = crossings.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
            let is_parallel = normal.cross(&other).norm() * PLATE_LENGTH * spacing < thickness;
            let faces = [-0.1 * spacing, thickness + 0.1 * spacing]
                .map(|at| in_plane(centre + inward * at));
            let is_plate = is_parallel && faces.iter().all(|&side| room.contains(side));
            (is_plate && surface.contains(centre + inward * thickness / 2.0))
                .then_some(inward * thickness)
        })?;
        Some([a, b, c].map(|corner| corner + across / 2.0))
    };
    shell.triangles.par_iter().filter_map(middle).collect()
}
