//! The sizes and speeds of a scene's bodies, and the defaults that follow from them.

use serde::{Deserialize, Serialize};

use super::Nbody;
use super::bodies::Sampled;
use crate::numeric::quantile;
use crate::particles::{Vec3, median_point};
use crate::solver::Family;
use crate::text::rounded;

/// Up to this many bodies are taken to be planets or stars, not samples of a smooth system.
pub const FEW: usize = 64;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    /// The middle of what is drawn.
    pub centre: [f64; 3],
    pub mass: f64,
    pub half_mass_radius: f64,
    /// The distance from the centre of a typical body: never 0.
    pub typical_radius: f64,
    /// The radius that a camera should take in.
    pub visible_radius: f64,
    /// A slow body's speed and a fast one's.
    pub speeds: [f64; 2],
}

/// The value below which this fraction of the weight lies.
fn weighted_quantile(entries: impl Iterator<Item = (f64, f64)>, fraction: f64) -> f64 {
    let mut entries: Vec<_> = entries.filter(|(_, weight)| *weight > 0.0).collect();
    entries.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = fraction * entries.iter().map(|(_, weight)| weight).sum::<f64>();
    let reached = entries.iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    reached.or(entries.last()).map_or(0.0, |(value, _)| *value)
}

fn first_positive(candidates: &[f64]) -> f64 {
    candidates.iter().copied().find(|&value| value > 0.0).unwrap_or(1.0)
}

impl Survey {
    pub fn of(sample: &[Sampled], g: f64) -> Self {
        let positions = sample.iter().map(|each| each.body.position);
        let mass: f64 = sample.iter().map(|each| each.body.mass).sum();
        let is_few = sample.len() <= FEW;
        let centre = if is_few && mass > 0.0 {
            sample.iter().map(|each| each.body.position * (each.body.mass / mass)).sum::<Vec3>()
        } else {
            // The mean of the nearest nine tenths lies between two clusters, and ignores escapers.
            let median = median_point(positions.clone());
            let reach = quantile(positions.clone().map(|p| (p - median).norm()), 0.9);
            let near = sample.iter().filter(|each| (each.body.position - median).norm() <= reach);
            let weighted =
                near.map(|each| (each.body.position - median).push(1.0) * (each.shown + 1e-9));
            let sum: nalgebra::Vector4<f64> = weighted.sum();
            median + sum.xyz() / sum.w
        };
        let distance = |each: &Sampled| (each.body.position - centre).norm();
        let farthest = sample.iter().map(distance).fold(0.0, f64::max);
        let typical_radius =
            first_positive(&[quantile(sample.iter().map(distance), 0.5), farthest]);
        let shown = |value: &dyn Fn(&Sampled) -> f64, fraction| {
            weighted_quantile(sample.iter().map(|each| (value(each), each.shown)), fraction)
        };
        let visible = if is_few { 1.3 * farthest } else { 1.25 * shown(&distance, 0.9) };
        let speed = |fraction| shown(&|each| each.body.velocity.norm(), fraction);
        let (slow, fast) = (speed(0.05), speed(0.95));
        let orbital = first_positive(&[(g * mass / typical_radius).sqrt()]);
        Self {
            centre: centre.into(),
            mass,
            half_mass_radius: weighted_quantile(
                sample.iter().map(|each| (distance(each), each.body.mass)),
                0.5,
            ),
            typical_radius,
            visible_radius: first_positive(&[visible, typical_radius]),
            speeds: if fast > 1.2 * slow && !is_few {
                [slow, fast]
            } else {
                [0.0, 1.5 * fast.max(orbital)]
            },
        }
    }

    /// A fraction of the distance between neighbours in the crowded half.
    fn smooth_softening(&self, count: usize) -> f64 {
        rounded(0.5 * self.typical_radius / (count as f64).cbrt(), 2)
    }

    pub fn softening(&self, count: usize) -> f64 {
        if count <= FEW { 0.0 } else { self.smooth_softening(count) }
    }

    /// A sub-interval that resolves the quickest motion in `sample`.
    pub fn dt(&self, nbody: &Nbody, sample: &[Sampled]) -> f64 {
        let (count, g) = (nbody.count(), nbody.g());
        let softening = match nbody.softening() {
            0.0 if count > FEW => self.smooth_softening(count),
            softening => softening,
        };
        // Each of a few hundred bodies gives the time in which its orbit turns by a radian. Bodies
        // that stand for many are blurred to match.
        let blur = softening * (count as f64 / sample.len() as f64).cbrt();
        let probes = sample.iter().step_by(sample.len().div_ceil(256));
        let rates = probes.map(|me| {
            let tides =
                sample.iter().filter(|other| other.body.position != me.body.position || blur > 0.0);
            let rate2 = |other: &Sampled| {
                let r = (other.body.position - me.body.position).norm().hypot(blur);
                let passing = (other.body.velocity - me.body.velocity).norm_squared() / (r * r);
                g * other.body.mass / r.powi(3)
                    + if count <= FEW { passing / count as f64 } else { 0.0 }
            };
            tides.map(rate2).sum::<f64>().sqrt()
        });
        let (part, fraction) = if count <= FEW { (0.02, 1.0) } else { (0.15, 0.98) };
        let crossing = self.speeds[1] / self.typical_radius;
        rounded(part / quantile(rates, fraction).max(crossing), 2)
    }
}
