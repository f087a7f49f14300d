//! Geometry that turns boxes and meshes into evenly spaced points. It knows nothing of a scene's keys.

mod cut_cells;
mod lattice;
mod rays;
mod region;
mod solid_part;
mod thin_plates;

pub use cut_cells::{Filled, Moments, SolidParts, WallParticle};
pub use lattice::Lattice;
pub use rays::{Chord, Hit, Rays, merged};
pub use region::{Region, Regions, thinnest_side};
pub use solid_part::{SolidPart, seen_in};
pub use thin_plates::{PLATE_LENGTH, middle_of_plates};
