//! The space that a fluid or an obstacle takes, as a box or a mesh.

use std::sync::Arc;

use crate::geometry::{BoxIndex, Cuboid, Mesh, Shape, Solid, Vec3};

/// A box or a mesh in the scene's coordinates, which can be cut out of a lattice or filled with one.
#[derive(Clone, Debug)]
pub struct Region {
    pub bounds: Cuboid,
    /// None for a box that fills `bounds`.
    pub mesh: Option<Arc<Mesh>>,
}

impl Region {
    pub fn of(solid: &Solid, dimensions: u32) -> Self {
        match solid.shape {
            Shape::Cuboid(cuboid) if solid.pose.rotation.matrix().is_identity(0.0) => {
                let bounds =
                    Cuboid::new(solid.pose.apply(cuboid.low()), solid.pose.apply(cuboid.high()));
                Self { bounds: bounds.seen_in(dimensions), mesh: None }
            }
            _ => {
                let mesh = solid.surface();
                // A flat sheet has no volume of its own.
                let margin = 1e-6 * mesh.bounds().size().norm() * f64::from(!mesh.open.is_empty());
                let bounds = mesh.bounds().grown(Vec3::repeat(margin)).seen_in(dimensions);
                Self { bounds, mesh: Some(mesh.into()) }
            }
        }
    }

    /// Whether it is one surface that has no inside.
    pub fn is_sheet(&self) -> bool {
        self.mesh.as_ref().is_some_and(|mesh| mesh.is_open(0))
    }

    /// A surface for rays to hit, which the flat boxes of a 2-D scene lack.
    pub fn solid_surface(&self) -> Arc<Mesh> {
        let depth = if self.bounds.size().y == 0.0 { self.bounds.size().norm() } else { 0.0 };
        self.mesh
            .clone()
            .unwrap_or_else(|| Mesh::cuboid(&self.bounds.grown(Vec3::y() * depth)).into())
    }
}

/// Regions that each belong to one of a scene's fluids or obstacles, indexed by their bounds.
pub struct Regions {
    /// Each region, with the index of the fluid or the obstacle that it belongs to.
    pub all: Vec<(usize, Region)>,
    index: BoxIndex,
}

impl Regions {
    pub fn new(all: Vec<(usize, Region)>) -> Self {
        Self { index: BoxIndex::new(all.iter().map(|(_, region)| region.bounds)), all }
    }

    /// Those within `margin` of `bounds`, each with its place in `all`.
    pub fn near(
        &self,
        bounds: &Cuboid,
        margin: f64,
    ) -> impl Iterator<Item = (usize, &Region)> + use<'_> {
        let places = self.index.touching(&bounds.grown(Vec3::repeat(margin)));
        places.into_iter().map(|place| (place, &self.all[place].1))
    }
}

/// The shortest side of a box, leaving out any along which it is flat.
pub fn thinnest_side(bounds: &Cuboid) -> f64 {
    bounds.size().iter().copied().filter(|&side| side > 0.0).fold(f64::MAX, f64::min)
}
