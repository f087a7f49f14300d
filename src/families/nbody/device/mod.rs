//! What the forces, the integrators and the solvers all keep on the device.

mod body_arrays;
pub mod events;
mod real;
mod scale;

pub use body_arrays::{ACCELERATION_COLUMNS, BodyArrays, FIELD_COLUMNS};
pub use events::{Event, EventLog};
pub use real::Real;
pub use scale::device_scale;
