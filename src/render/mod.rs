//! Drawing a simulation, whatever its family. The viewer and `motes render` both draw a
//! `SimulationView`.

mod camera;
mod captions;
mod passes;
mod quality;
mod renderer;
mod scenery;
mod simulation_view;
mod splat;
mod tone_mapping;
mod trails;
mod water;

pub use camera::Camera;
pub use passes::Passes;
pub use quality::Quality;
pub use simulation_view::SimulationView;
