//! Particles on the host: the library's `Particles`, the portable state, and units.

mod gathering;
mod record;
mod scalar;
mod scale;
mod set;
mod state;
pub(crate) mod units;

pub(crate) use gathering::Recipient;
pub(crate) use record::Record;
pub(crate) use scalar::Scalar;
pub(crate) use scale::Scale;
pub use set::{Column, Particles};
pub(crate) use set::{DARK, KIND, MAX_PARTICLES, Particle, RADIUS, SOFTENING, SOURCE_ID};
pub(crate) use state::{
    ID_HIGH, PARTICLES, POSITION, State, Table, TypedColumn, VELOCITY, residual_of,
};
pub use units::UnitSystem;
