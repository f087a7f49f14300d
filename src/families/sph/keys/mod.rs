//! The tables within `[sph]`, each with the checks and the file reading that need no other table.

mod contents;
mod gauges;
mod motion;
mod openings;
mod paddle;
mod particle_file;
mod rigid;
mod series;

pub use contents::{Fluid, Geometry, Obstacle};
pub use gauges::{Gauge, Instrument, check_gauges};
pub use motion::{Motion, Shake};
pub use openings::{Face, Inlet, Outlet};
pub use paddle::{Focus, Paddle, PaddleKind, Waves};
pub use rigid::{Line, RigidBody, RigidKeys};
pub use series::Series;
