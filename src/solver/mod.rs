//! What every family implements: `Family` for its table in a scene, and `Solver` for its work on a
//! device.

mod canvas;
mod clock;
mod family;
mod look;
mod measures;
mod palette;
mod stepping;
mod stir;

pub use canvas::{Canvas, Coloring, Extent, Mark, PaintBuffers, Painter, Voxel};
pub use clock::{Clock, Stride, Tick, Time, has_reached, tidy};
pub use family::{Appearance, Dynamics, Family, InputFiles, Reporting};
pub use look::{Backdrop, Image, Look, Quantity, Style, Volume};
pub use measures::{Analysis, Measures, measure, measures};
pub use palette::{Gradient, Palette};
pub use stepping::{Interactive, MeshKind, Observables, Solver, SolverContext};
pub use stir::{Motion, Stir, ViewerInput};
