//! Vectors, boxes, domains, meshes and solids, which every family shares.

mod box_index;
mod cuboid;
mod frame;
mod mesh;
mod polygons;
mod vector;

pub use box_index::BoxIndex;
pub use cuboid::Cuboid;
pub use frame::Frame;
pub use mesh::{Mesh, Triangle};
pub use polygons::Polygons;
pub use vector::{Float4, Vec3, float4, in_cone, median_point, perpendiculars, xyz};
