//! Vectors, boxes, domains, meshes and solids, which every family shares.

mod box_index;
mod cuboid;
mod domain;
mod frame;
mod mesh;
mod polygons;
mod solid;
mod vector;

pub use box_index::{BoxIndex, BoxNode};
pub use cuboid::Cuboid;
pub use domain::Domain;
pub use frame::Frame;
pub use mesh::{Mesh, Triangle};
pub use polygons::Polygons;
pub use solid::{Pose, Shape, Solid};
pub use vector::{
    Float3, Float4, Vec3, ball_volume, float3, float4, in_cone, median_point, perpendiculars, xyz,
};
