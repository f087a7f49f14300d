//! Solids: a shape, and a pose that puts it in the scene.

use std::sync::Arc;

use nalgebra::{Isometry3, Rotation3};

use super::{Cuboid, Domain, Mesh, Vec3};

/// A solid's form, in its own coordinates.
#[derive(Clone, Debug)]
pub enum Shape {
    Cuboid(Cuboid),
    Ball {
        centre: Vec3,
        radius: f64,
    },
    Cylinder {
        start: Vec3,
        end: Vec3,
        radius: f64,
    },
    /// All that lies behind a plane. The unit `normal` points to the open side.
    HalfSpace {
        point: Vec3,
        normal: Vec3,
    },
    Mesh(Arc<Mesh>),
}

/// Takes a shape's own coordinates to the scene's: it scales, then rotates, then translates.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub scale: f64,
    pub rotation: Rotation3<f64>,
    pub translation: Vec3,
}

impl Pose {
    pub fn apply(&self, point: Vec3) -> Vec3 {
        self.rotation * (point * self.scale) + self.translation
    }
}

/// A shape in its place. Every family describes its obstacles so, and the renderer draws them.
#[derive(Clone, Debug)]
pub struct Solid {
    pub shape: Shape,
    pub pose: Pose,
}

impl Solid {
    /// A shape whose own coordinates are the scene's.
    pub fn in_place(shape: Shape) -> Self {
        let pose = Pose { scale: 1.0, rotation: Rotation3::identity(), translation: Vec3::zeros() };
        Self { shape, pose }
    }

    pub fn shifted(&self, offset: Vec3) -> Self {
        let pose = Pose { translation: self.pose.translation + offset, ..self.pose };
        Self { shape: self.shape.clone(), pose }
    }

    /// Where a rigid motion takes it.
    pub fn moved(&self, by: &Isometry3<f64>) -> Self {
        let rotation = by.rotation.to_rotation_matrix() * self.pose.rotation;
        let translation = by.rotation * self.pose.translation + by.translation.vector;
        Self { shape: self.shape.clone(), pose: Pose { rotation, translation, ..self.pose } }
    }

    /// The middle of its bounds or, for a half-space, the point on its face that describes it.
    pub fn centre(&self) -> Vec3 {
        match &self.shape {
            Shape::Cuboid(cuboid) => self.pose.apply(cuboid.centre()),
            Shape::Cylinder { start, end, .. } => self.pose.apply((start + end) / 2.0),
            Shape::Ball { centre: point, .. } | Shape::HalfSpace { point, .. } => {
                self.pose.apply(*point)
            }
            Shape::Mesh(mesh) => {
                let corners = mesh.triangles.as_flattened().iter();
                Cuboid::holding(corners.map(|&corner| self.pose.apply(corner))).centre()
            }
        }
    }

    /// Its surface in the scene's coordinates. That of a half-space is endless, and has no triangles.
    pub fn surface(&self) -> Mesh {
        let own = match self.shape {
            Shape::Cuboid(ref cuboid) => Mesh::cuboid(cuboid),
            Shape::Ball { centre, radius } => Mesh::sphere(centre, radius),
            Shape::Cylinder { start, end, radius } => Mesh::cylinder(start, end, radius),
            Shape::HalfSpace { .. } => Mesh::default(),
            Shape::Mesh(ref mesh) => Mesh::clone(mesh),
        };
        own.mapped(|point| self.pose.apply(point))
    }

    /// The box that holds it, unless it is a half-space.
    pub fn bounds(&self) -> Option<Cuboid> {
        (!matches!(self.shape, Shape::HalfSpace { .. })).then(|| self.surface().bounds())
    }

    /// Its copies, whole periods away, that come within `reach` of `domain`.
    pub fn periodic_images(&self, domain: &Domain, reach: f64) -> Vec<Self> {
        let bounds = domain.periodic.contains(&true).then(|| self.bounds());
        let Some(bounds) = bounds.flatten() else { return Vec::new() };
        // The margin must leave it shorter than the domain, or it would count as endless.
        let room = domain.bounds.size() - bounds.size();
        let margin = room.map(|room| (0.499 * room).clamp(0.0, reach));
        let shifts = domain.image_shifts(&bounds.grown(margin)).into_iter().skip(1);
        shifts.map(|shift| self.shifted(shift)).collect()
    }
}
