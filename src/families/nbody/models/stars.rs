//! Stars' masses, and binaries.

use crate::families::nbody::initial_conditions::{Bodies, MassFunction, Orbit};
use crate::particles::Particle;
use crate::primitives::random::Draws;

/// A stretch of masses whose number goes as mass to the power `-slope`.
struct PowerLaw {
    range: [f64; 2],
    slope: f64,
    scale: f64,
}

impl PowerLaw {
    /// The integral of mass to this `power` over the stars in it.
    fn moment(&self, power: f64) -> f64 {
        let (exponent, [low, high]) = (1.0 + power - self.slope, self.range);
        self.scale * (high.powf(exponent) - low.powf(exponent)) / exponent
    }
}

/// A mass function, in solar masses.
pub struct StellarMasses(Vec<PowerLaw>);

impl StellarMasses {
    pub fn of(group: &Bodies) -> Option<Self> {
        // Each stretch's upper end, its slope, and the scale that joins it to the last.
        let stretches: &[_] = match group.mass_function? {
            MassFunction::Salpeter => &[(f64::INFINITY, 2.35, 1.0)],
            MassFunction::Kroupa => {
                &[(0.08, 0.3, 1.0), (0.5, 1.3, 0.08), (f64::INFINITY, 2.3, 0.04)]
            }
        };
        let [mut low, high] = group.mass_range.unwrap_or([0.08, 100.0]);
        let high = high.max(low * (1.0 + 1e-9));
        let laws = stretches.iter().map(|&(end, slope, scale)| {
            let start = low;
            low = f64::clamp(end, start, high);
            PowerLaw { range: [start, low], slope, scale }
        });
        Some(Self(laws.collect()))
    }

    fn moment(&self, power: f64) -> f64 {
        self.0.iter().map(|law| law.moment(power)).sum()
    }

    pub fn mean(&self) -> f64 {
        self.moment(1.0) / self.moment(0.0)
    }

    /// The mass that this `part` of the stars are below.
    pub fn quantile(&self, part: f64) -> f64 {
        let mut left = part * self.moment(0.0);
        for law in &self.0 {
            if left <= law.moment(0.0) {
                let exponent = 1.0 - law.slope;
                return (law.range[0].powf(exponent) + left * exponent / law.scale)
                    .powf(1.0 / exponent);
            }
            left -= law.moment(0.0);
        }
        self.0[self.0.len() - 1].range[1]
    }
}

/// Puts two stars on an orbit about where the first was. The semi-major axis is within `range`.
pub fn bind(
    [first, second]: &mut [Particle; 2],
    [least, most]: [f64; 2],
    g: f64,
    draws: &mut Draws,
) {
    let orbit = Orbit {
        semi_major_axis: least * (most / least).powf(draws.uniform()),
        eccentricity: 0.99 * draws.uniform().sqrt(),
        inclination: (2.0 * draws.uniform() - 1.0).acos().to_degrees(),
        ..Orbit::at_random_angles(draws)
    };
    let (centre, mass) = (*first, first.mass + second.mass);
    let ((offset, motion), shares) =
        (orbit.state(g * mass), [-second.mass / mass, first.mass / mass]);
    for (star, share) in [first, second].into_iter().zip(shares) {
        (star.position, star.velocity) =
            (centre.position + share * offset, centre.velocity + share * motion);
    }
}
