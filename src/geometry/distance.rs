//! Distances to a mesh, and rays through it, by Parry.

use rapier3d_f64::parry::math::Vector;
use rapier3d_f64::parry::query::{PointQuery, Ray, RayCast};
use rapier3d_f64::parry::shape::TriMesh;

use super::{Mesh, Vec3};

pub fn to_parry(vector: Vec3) -> Vector {
    Vector::from_array(vector.into())
}

pub fn from_parry(vector: Vector) -> Vec3 {
    vector.to_array().into()
}

/// The triangles of a mesh that have any area, if any have.
pub fn triangle_mesh(mesh: &Mesh) -> Option<TriMesh> {
    let sound = mesh.triangles.iter().filter(|[a, b, c]| {
        (b - a).cross(&(c - a)).norm() > 1e-12 * ((b - a).norm_squared() + (c - a).norm_squared())
    });
    let corners: Vec<_> = sound.flatten().copied().map(to_parry).collect();
    let faces = (0..corners.len() as u32 / 3).map(|face| [0, 1, 2].map(|k| 3 * face + k)).collect();
    TriMesh::new(corners, faces).ok()
}

/// One shell of a mesh, indexed for searching.
pub struct Surface {
    triangles: TriMesh,
    is_oriented: bool,
}

impl Surface {
    pub fn new(shell: &Mesh) -> Option<Self> {
        Some(Self { triangles: triangle_mesh(shell)?, is_oriented: shell.is_oriented })
    }

    pub fn closest_to(&self, point: Vec3) -> Vec3 {
        from_parry(self.triangles.project_local_point(to_parry(point), false).point)
    }

    /// How far along the unit `direction` each triangle is met, within `reach`, and its unit normal.
    pub fn crossings(&self, from: Vec3, direction: Vec3, reach: f64) -> Vec<(f64, Vec3)> {
        let ray = Ray::new(to_parry(from), to_parry(direction));
        let near =
            self.triangles.bvh().leaves(|node| node.aabb().intersects_local_ray(&ray, reach));
        let met = near.map(|index| self.triangles.triangle(index)).filter_map(|triangle| {
            Some((triangle.cast_local_ray(&ray, reach, false)?, from_parry(triangle.normal()?)))
        });
        met.collect()
    }

    /// Whether the shell encloses `point`. This goes by the winding number or, if the triangles may face
    /// either way, by whether a ray crosses an odd number of them.
    pub fn contains(&self, point: Vec3) -> bool {
        // An odd direction keeps the ray from passing exactly through edges.
        let direction = Vec3::new(0.123_456_7, 1.414_213e-4, 1.0).normalize();
        let crossings = self.crossings(point, direction, f64::MAX);
        let sides = crossings.iter().map(|(_, normal)| normal.dot(&direction).signum());
        if self.is_oriented { sides.sum::<f64>() != 0.0 } else { crossings.len() % 2 == 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ball_holds_the_points_within_its_radius_and_is_that_far_from_its_middle() {
        let ball = Surface::new(&Mesh::sphere(Vec3::zeros(), 2.0)).unwrap();
        for k in 1..40 {
            let point = Vec3::new(f64::from(k).sin(), f64::from(k).cos(), 0.5) * 0.1 * f64::from(k);
            assert_eq!(ball.contains(point), point.norm() < 2.0);
            let gap = (ball.closest_to(point) - point).norm();
            assert!((gap - (point.norm() - 2.0).abs()).abs() < 3e-3);
        }
    }
}
