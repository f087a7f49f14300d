//! The tank, the paddle and the obstacles as solids: their tags, shapes and masses.

use crate::families::sph::Sph;
use crate::families::sph::keys::{Geometry, Motion, RigidBody};
use crate::geometry::{Cuboid, Mesh, Shape, Solid, Triangle, Vec3};

impl Sph {
    /// A tag says which body a wall particle belongs to. The tank and the paddle come first, then the obstacles, and
    /// then the inlets, as in `cl/sph/water.cl`.
    pub const TANK_TAG: u32 = 0;
    pub const PADDLE_TAG: u32 = 1;

    pub fn obstacle_tag(index: usize) -> u32 {
        2 + index as u32
    }

    pub fn inlet_tag(&self, index: usize) -> u32 {
        Self::obstacle_tag(self.obstacle.len() + index)
    }

    /// The shape of each fluid, and then of each obstacle.
    pub fn shapes(&self) -> impl Iterator<Item = &Geometry> {
        self.fluid
            .iter()
            .map(|fluid| &fluid.shape)
            .chain(self.obstacle.iter().map(|solid| &solid.shape))
    }

    pub fn obstacle_named(&self, name: &str) -> Option<usize> {
        self.obstacle.iter().position(|solid| solid.name.as_deref() == Some(name))
    }

    /// Whether a gauge reads the force or the moment on an obstacle.
    pub fn is_gauged(&self, index: usize) -> bool {
        let mut names = self.gauge.iter().flat_map(|gauge| gauge.force.iter().chain(&gauge.moment));
        names.any(|name| self.obstacle[index].name.as_ref() == Some(name))
    }

    /// An obstacle's centre of mass at the start.
    pub fn centre_of(&self, index: usize) -> Vec3 {
        let own = self.summary.moments.get(index).map_or([0.0; 3], |moments| moments.centre);
        self.obstacle[index].rigid.center_of_mass.unwrap_or(own).into()
    }

    pub fn rigid_body(&self, index: usize) -> Option<RigidBody> {
        let obstacle = Some(&self.obstacle[index]).filter(|it| it.rigid.is_free())?;
        let rotation = obstacle.shape.keys.rotation().into_inner();
        Some(obstacle.rigid.body(self.summary.moments[index], rotation, self.dimensions))
    }

    pub fn tank_motion(&self) -> Option<Motion> {
        self.motion.clone().or(self.shake.map(Into::into))
    }

    /// The paddle's plate, where it is at rest.
    pub fn paddle_plate(&self) -> Option<Cuboid> {
        let mut plate = self.paddle.map(|_| self.tank)?;
        (plate.min[0], plate.max[0]) = (plate.min[0] - 0.08 * self.tank.size().z, plate.min[0]);
        Some(plate)
    }

    /// Each obstacle that is fixed, and its images across periodic faces.
    pub fn fixed_solids(&self) -> Vec<Solid> {
        let fixed = self
            .solids
            .iter()
            .zip(&self.obstacle)
            .filter(|(_, it)| !it.moves())
            .map(|(solid, _)| solid);
        let images = fixed.clone().flat_map(|solid| solid.periodic_images(&self.space(), 0.0));
        fixed.cloned().chain(images).collect()
    }

    /// The paddle and each obstacle that moves, where they start, with their tags.
    pub fn movable_solids(&self) -> Vec<(u32, Solid)> {
        let paddle = self
            .paddle_plate()
            .map(|plate| (Self::PADDLE_TAG, Solid::in_place(Shape::Cuboid(plate))));
        let moving = (0..self.obstacle.len()).filter(|&index| self.obstacle[index].moves());
        paddle
            .into_iter()
            .chain(moving.map(|index| (Self::obstacle_tag(index), self.solids[index].clone())))
            .collect()
    }

    /// The triangles of the tank's walls, of the fixed obstacles and of the `others`.
    pub fn surfaces_with(&self, others: impl IntoIterator<Item = Solid>) -> Vec<Triangle> {
        let mut triangles = Mesh::cuboid(&self.tank).triangles;
        triangles.truncate(triangles.len() - if self.lid { 0 } else { 8 });
        let solids = self.fixed_solids().into_iter().chain(others);
        triangles.extend(solids.flat_map(|solid| solid.surface().triangles));
        triangles
    }
}
