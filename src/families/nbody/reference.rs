//! Gravity in plain double precision, pair by pair.

use super::Nbody;
use crate::particles::{Mote, Vec3};

/// What all the other bodies do to one.
#[derive(Clone, Copy, Default)]
pub struct Field {
    pub acceleration: Vec3,
    pub potential: f64,
    /// The sum of the sizes of the pulls, which is what rounding errors are relative to.
    pub gross: f64,
}

pub fn field_at(nbody: &Nbody, bodies: &[Mote], target: usize) -> Field {
    let (g, soft2) = (nbody.g(), nbody.softening().powi(2));
    let mut field = Field::default();
    for (_, source) in bodies.iter().enumerate().filter(|(j, body)| *j != target && body.mass > 0.0)
    {
        let d = source.position - bodies[target].position;
        let r = (d.norm_squared() + soft2).sqrt();
        let pull = g * source.mass * d / r.powi(3);
        field.acceleration += pull;
        field.gross += pull.norm();
        field.potential -= g * source.mass / r;
    }
    field
}

/// One sub-interval of kick-drift-kick leapfrog.
pub fn leapfrog(nbody: &Nbody, bodies: &mut [Mote], dt: f64) {
    let kick = |bodies: &mut [Mote]| {
        for target in 0..bodies.len() {
            bodies[target].velocity += field_at(nbody, bodies, target).acceleration * dt / 2.0;
        }
    };
    kick(bodies);
    bodies.iter_mut().for_each(|body| body.position += body.velocity * dt);
    kick(bodies);
}
