//! The two precisions in which the bodies can be held.

use bytemuck::Pod;

use crate::particles::Scalar;

/// `Real` in `cl/nbody/real.cl`.
pub trait Real: Pod + Into<f64> + Send + Sync {
    const IS_DOUBLE: bool;
    const SCALAR: Scalar = if Self::IS_DOUBLE { Scalar::Double } else { Scalar::Float };
    /// With the device's unit of mass, this keeps mass / distance³ finite for a body's pull on itself.
    const LEAST_SOFTENING: f64;

    fn of(value: f64) -> Self;
}

impl Real for f32 {
    const IS_DOUBLE: bool = false;
    const LEAST_SOFTENING: f64 = 1.0 / (1 << 30) as f64;

    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    const IS_DOUBLE: bool = true;
    const LEAST_SOFTENING: f64 = 1e-50;

    fn of(value: f64) -> Self {
        value
    }
}
