//! Vectors, boxes, domains, meshes and solids, which every family shares.

mod box_index;
mod cuboid;
mod distance;
mod domain;
mod frame;
mod mesh;
mod polygons;
mod solid;
mod terrain;
mod vector;

pub use box_index::{BoxIndex, BoxNode};
pub use cuboid::Cuboid;
pub use distance::{Surface, from_parry, to_parry, triangle_mesh};
pub use domain::Domain;
pub use frame::Frame;
pub use mesh::{Mesh, Triangle};
pub use polygons::{OpenShells, Polygons};
pub use solid::{Pose, Shape, Solid};
pub use terrain::terrain;
pub use vector::{
    Float3, Float4, Vec3, ball_volume, float3, float4, in_cone, median_point, perpendiculars, xyz,
};
