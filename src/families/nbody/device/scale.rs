//! Choosing the units in which the device holds the bodies.

use crate::families::nbody::force_split::SIDE;
use crate::families::nbody::statistics::Statistics;
use crate::families::nbody::table::Nbody;
use crate::geometry::{Frame, Vec3};
use crate::particles::Scale;

/// The total mass on the device, and the farthest that a body starts there. In single precision,
/// mass / distance³ then stays above the smallest number even for an escaper.
const TOTAL_MASS: f64 = (1u64 << 34) as f64;
const FARTHEST: f64 = (1u64 << 40) as f64;

fn power_of_two(value: f64) -> f64 {
    2f64.powi(value.log2().round() as i32)
}

/// The device's units and coordinates at time 0.
pub fn device_scale(nbody: &Nbody) -> Scale {
    let Statistics { centre, typical_radius, farthest, mass, frame_velocity, speeds, .. } =
        nbody.statistics;
    let size = power_of_two(typical_radius.max(nbody.least_softening()));
    // Coarsely rounded, so that a system near the origin is not shifted at all.
    let origin = Vec3::from(centre).map(|x| (x / (4.0 * size)).round() * 4.0 * size);
    let length = size.max(power_of_two(farthest / FARTHEST));
    // A box fixes both, so its unit of length alone need not be a power of two.
    let (origin, length) =
        nbody.side().map_or((origin, length), |side| (Vec3::repeat(side / 2.0), side / SIDE));
    let external: f64 = nbody.potential.iter().map(|external| external.mass_within(size)).sum();
    let orbital = (nbody.g() * (mass + external) / length).sqrt();
    Scale {
        frame: Frame { origin, length },
        // The user's force is given positions about a fixed origin.
        velocity: if nbody.force.is_some() || nbody.side().is_some() {
            Vec3::zeros()
        } else {
            frame_velocity.into()
        },
        // Without mass, any unit would do: a power of two changes no result.
        time: power_of_two(length / if orbital > 0.0 { orbital } else { speeds[1] }),
        mass: if mass > 0.0 { power_of_two(mass / TOTAL_MASS) } else { 1.0 },
    }
}
