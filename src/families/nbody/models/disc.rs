//! Exponential discs near equilibrium, by the moment equations of Hernquist (ApJS 86, 1993).

use std::f64::consts::{PI, SQRT_2, TAU};

use crate::geometry::Vec3;
use crate::numeric::entry_at;
use crate::primitives::random::Draws;

/// Where the disc ends, in scale lengths. 0.3% of its mass would lie beyond.
const EDGE: f64 = 8.0;
/// Radii in the table of speeds, and rings in the sum for the disc's own pull.
const RADII: usize = 160;
const RINGS: usize = 480;

/// The radians of phase that the arms gain as the radius grows by e, for a pitch of 20 degrees.
const WINDING: f64 = 5.5;

pub struct Disc {
    pub mass: f64,
    pub radius: f64,
    pub thickness: f64,
    pub toomre: f64,
    pub arms: f64,
    pub softening: f64,
}

/// The part of an endless disc's mass that is within `x` scale lengths.
fn part_within(x: f64) -> f64 {
    -(-x).exp_m1() - x * (-x).exp()
}

fn arithmetic_geometric_mean(a: f64, b: f64) -> f64 {
    (0..7).fold((a, b), |(a, b), _| ((a + b) / 2.0, (a * b).sqrt())).0
}

impl Disc {
    pub fn mass_within(&self, r: f64) -> f64 {
        self.mass * part_within((r / self.radius).min(EDGE)) / part_within(EDGE)
    }

    fn surface_density(&self, r: f64) -> f64 {
        self.mass / part_within(EDGE) * (-r / self.radius).exp() / (TAU * self.radius.powi(2))
    }

    /// The square of the circular speed that the disc alone gives, with G = 1. Its thickness
    /// weakens the pull much as softening does.
    fn circular2(&self, r: f64) -> f64 {
        let width = EDGE * self.radius / RINGS as f64;
        let blur = self.softening.hypot(0.7 * self.thickness).max(1.2 * width);
        let potential = |r: f64| -> f64 {
            let ring = |k: usize| {
                let a = (k as f64 + 0.5) * width;
                let mass = TAU * a * width * self.surface_density(a);
                -mass / arithmetic_geometric_mean((r + a).hypot(blur), (r - a).hypot(blur))
            };
            (0..RINGS).map(ring).sum()
        };
        r * (potential(r + width / 2.0) - potential(r - width / 2.0)) / width
    }

    /// Draws positions and velocities that are nearly steady in the field of this disc and of
    /// `others`, which is the other mass within a radius.
    pub fn balanced<F: Fn(f64) -> f64>(
        self,
        g: f64,
        others: F,
    ) -> impl Fn(&mut Draws) -> (Vec3, Vec3) + use<F> {
        let step = EDGE * self.radius / RADII as f64;
        let radius_at = |k: usize| (k as f64).max(0.01) * step;
        let circular2: Vec<_> = (0..=RADII + 1)
            .map(radius_at)
            .map(|r| (g * (self.circular2(r) + others(r) / r)).max(1e-280))
            .collect();
        // The mean rotation, then the spread of radial, tangential and vertical velocities.
        let mut tables: [Vec<f64>; 4] = Default::default();
        for k in 0..=RADII {
            let (r, v2) = (radius_at(k), circular2[k]);
            let (inner, outer) = (k.saturating_sub(1), k + 1);
            let slope = (circular2[outer] / circular2[inner]).ln()
                / (radius_at(outer) / radius_at(inner)).ln();
            // The square of the epicyclic frequency over twice the angular one.
            let ratio2 = (0.5 + slope / 4.0).clamp(0.25, 1.0);
            let epicyclic = 2.0 * (ratio2 * v2).sqrt() / r;
            // Near the middle, orbits that hot would not be epicycles.
            let radial =
                (self.toomre * 3.36 * g * self.surface_density(r) / epicyclic).min(0.6 * v2.sqrt());
            let lag = radial.powi(2) * (2.0 * r / self.radius + ratio2 - 1.0);
            let squeeze = others(r.hypot(self.thickness)) / r.hypot(self.thickness).powi(3)
                * self.thickness
                * PI
                / 12.0;
            let vertical = (PI * g * self.thickness * (self.surface_density(r) + squeeze)).sqrt();
            let row = [(v2 - lag).max(0.0).sqrt(), radial, radial * ratio2.sqrt(), vertical];
            tables.iter_mut().zip(row).for_each(|(table, value)| table.push(value));
        }

        move |draws| {
            // The sum of two exponential deviates has the density x exp(-x).
            let mut deviates = std::iter::repeat_with(|| -(draws.uniform() * draws.uniform()).ln());
            let r = self.radius * deviates.find(|&x| x < EDGE).unwrap_or(EDGE);
            // Arms are epicycles whose phase turns with the radius (Kalnajs, 1973), in a flat rotation curve.
            let (angle, epicycle) = (TAU * draws.uniform(), self.arms / WINDING);
            let (ahead, inside) = (2.0 * angle + WINDING * (r / self.radius).ln()).sin_cos();
            let (sin, cos) = (angle + SQRT_2 * epicycle * ahead).sin_cos();
            let squeeze = 1.0 - epicycle * inside;
            let (outwards, onwards) = (Vec3::new(cos, sin, 0.0), Vec3::new(-sin, cos, 0.0));
            let height = self.thickness * (2.0 * draws.uniform() - 1.0).atanh();
            let [rotation, radial, tangential, vertical] =
                tables.each_ref().map(|t| entry_at(t, r / step));
            let velocity = outwards
                * (SQRT_2 * epicycle * ahead * rotation + radial * draws.normal())
                + onwards * (rotation / squeeze + tangential * draws.normal())
                + Vec3::z() * vertical * draws.normal();
            (outwards * r * squeeze + Vec3::z() * height, velocity)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arms_trail_and_have_about_the_contrast_that_is_asked_for() {
        let disc =
            Disc { mass: 1.0, radius: 1.0, thickness: 0.1, toomre: 1.0, arms: 0.3, softening: 0.0 };
        let draw = disc.balanced(1.0, |_| 0.0);
        let places: Vec<_> = (0..50_000).map(|k| draw(&mut Draws::new(1, 0, k)).0).collect();
        let contrast = |winding: f64| {
            let phases = places.iter().map(|p| 2.0 * p.y.atan2(p.x) + winding * p.xy().norm().ln());
            2.0 * phases.map(|phase| Vec3::new(phase.cos(), phase.sin(), 0.0)).sum::<Vec3>().norm()
                / 5e4
        };
        // To first order the displacements give 0.3 hypot(1, 2 sqrt(2) / 5.5), which is 0.337.
        assert!((contrast(WINDING) - 0.337).abs() < 0.03 && contrast(-WINDING) < 0.03);
    }

    #[test]
    fn a_thin_disc_has_freemans_rotation_curve() {
        // v² = 2 y² (I₀K₀ - I₁K₁)(y), with y = r / 2, from tables of the Bessel functions.
        let at_two = 2.0 * (1.266_066 * 0.421_024 - 0.565_159 * 0.601_907);
        let disc = Disc {
            mass: 1.0,
            radius: 1.0,
            thickness: 1e-3,
            toomre: 0.0,
            arms: 0.0,
            softening: 0.0,
        };
        assert!((disc.circular2(2.0) / at_two - 1.0).abs() < 0.02, "{}", disc.circular2(2.0));
    }
}
