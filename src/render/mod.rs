//! Drawing a simulation, whatever its family. The viewer and `motes render` both draw a
//! `SimulationView`.

mod blending;
mod captions;
mod context;
mod dust;
mod occlusion;
mod particles;
mod passes;
mod picture;
mod quality;
mod renderer;
mod scenery;
mod simulation_view;
mod splat;
mod textures;
mod tone_mapping;
mod trails;
mod volume;
mod water;

pub use passes::Passes;
pub use picture::Picture;
pub use quality::{Output, Quality};
pub use simulation_view::SimulationView;
