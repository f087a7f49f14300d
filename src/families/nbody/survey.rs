//! The sizes and speeds of a scene's bodies, and the defaults that follow from them.

use serde::{Deserialize, Serialize};

use super::Nbody;
use super::bodies::Bodies;
use super::models::Sampled;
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
    /// How many bodies have mass.
    pub massive: usize,
    /// Whether nearly all the mass is in a few bodies, as in a planetary system.
    pub is_granular: bool,
    /// About the time in which the quickest orbit turns by a radian.
    pub quickest: f64,
    /// No body starts much farther from the centre than this.
    pub farthest: f64,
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
    pub fn of(nbody: &Nbody, sample: &[Sampled]) -> Self {
        let g = nbody.g();
        let positions = sample.iter().map(|each| each.body.position);
        let mass: f64 = sample.iter().map(|each| each.body.mass).sum();
        let is_few = sample.len() <= FEW;
        let median = median_point(positions.clone());
        let from_median =
            |fraction| quantile(positions.clone().map(|p| (p - median).norm()), fraction);
        // The mean of all but the escapers, which would drag it out of the crowd.
        let reach = if is_few {
            1e3 * first_positive(&[from_median(0.5), from_median(1.0)])
        } else {
            from_median(0.9)
        };
        let near = sample.iter().filter(|each| (each.body.position - median).norm() <= reach);
        let weight = |each: &Sampled| {
            1e-9 + if is_few && mass > 0.0 { each.body.mass / mass } else { each.shown }
        };
        let sum: nalgebra::Vector4<f64> =
            near.map(|each| (each.body.position - median).push(1.0) * weight(each)).sum();
        let centre = median + sum.xyz() / sum.w;
        let distance = |each: &Sampled| (each.body.position - centre).norm();
        let farthest = sample.iter().map(distance).fold(0.0, f64::max);
        let typical_radius =
            first_positive(&[quantile(sample.iter().map(distance), 0.5), farthest]);
        let shown = |value: &dyn Fn(&Sampled) -> f64, fraction| {
            weighted_quantile(sample.iter().map(|each| (value(each), each.shown)), fraction)
        };
        let visible = if is_few { 1.3 * farthest.min(reach) } else { 1.25 * shown(&distance, 0.9) };
        let speed = |fraction| shown(&|each| each.body.velocity.norm(), fraction);
        let (slow, fast) = (speed(0.05), speed(0.95));
        let orbital = first_positive(&[(g * mass / typical_radius).sqrt()]);
        // The sample may have missed an escaper.
        let listed = nbody.bodies.iter().flat_map(|group| {
            let offset = Vec3::from(group.position) - centre;
            group
                .listed
                .iter()
                .flat_map(|listed| &listed.position)
                .map(move |&p| (Vec3::from(p) + offset).norm())
        });
        let massive = nbody.bodies.iter().map(Bodies::massive).sum();
        Self {
            centre: centre.into(),
            mass,
            massive,
            is_granular: weighted_quantile(
                sample.iter().map(|each| (each.body.mass, each.body.mass)),
                0.1,
            ) >= mass / FEW as f64
                || massive <= FEW,
            quickest: 0.0,
            farthest: listed.fold(farthest, f64::max),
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

    /// A fraction of the usual distance from a body to its nearest neighbour.
    fn smooth_softening(&self, sample: &[Sampled]) -> f64 {
        let massive: Vec<_> = sample.iter().filter(|each| each.body.mass > 0.0).collect();
        let gaps = massive.iter().step_by(massive.len().div_ceil(256)).filter_map(|me| {
            let distances =
                massive.iter().map(|other| (other.body.position - me.body.position).norm());
            Some(distances.filter(|&d| d > 0.0).reduce(f64::min)? / me.stands_for.cbrt())
        });
        rounded(0.4 * first_positive(&[quantile(gaps, 0.5), 0.1 * self.typical_radius]), 2)
    }

    pub fn softening(&self, sample: &[Sampled]) -> f64 {
        if self.is_granular { 0.0 } else { self.smooth_softening(sample) }
    }

    /// The part of `quickest` that a leapfrog sub-interval should be.
    pub fn dt(&self) -> f64 {
        rounded(self.quickest * if self.is_granular { 0.02 } else { 0.15 }, 2)
    }

    /// Finds `quickest`, once the softening is known.
    pub fn time_scale(&self, nbody: &Nbody, sample: &[Sampled]) -> f64 {
        let (count, g, is_few) = (nbody.count(), nbody.g(), self.is_granular);
        let softening = match nbody.softening() {
            0.0 if !is_few => self.smooth_softening(sample),
            softening => softening,
        };
        // Each of a few hundred bodies gives the time in which its orbit turns by a radian. Bodies
        // that stand for many are blurred to match.
        let blur =
            softening * if is_few { 1.0 } else { (count as f64 / sample.len() as f64).cbrt() };
        // The planets among many small bodies must not be stepped over.
        let mut heaviest: Vec<_> = sample.iter().filter(|_| is_few).collect();
        heaviest.sort_by(|a, b| b.body.mass.total_cmp(&a.body.mass));
        let probes =
            sample.iter().step_by(sample.len().div_ceil(256)).chain(heaviest.into_iter().take(FEW));
        let rates = probes.map(|&Sampled { body: me, .. }| {
            let pulls = sample.iter().map(|other| other.body).filter(|other| other.mass > 0.0).map(
                |other| {
                    let r = (other.position - me.position).norm().hypot(blur);
                    let passing = if self.massive <= FEW {
                        (other.velocity - me.velocity).norm_squared() / self.massive as f64
                    } else {
                        0.0
                    };
                    if r > 0.0 { (g * other.mass / r + passing) / (r * r) } else { 0.0 }
                },
            );
            let wells = nbody.potential.iter().map(|well| {
                let r = (me.position - Vec3::from(well.position)).norm();
                if r > 0.0 { g * well.mass_within(r) / r.powi(3) } else { 0.0 }
            });
            pulls.chain(wells).sum::<f64>().sqrt()
        });
        let fraction = if is_few { 1.0 } else { 0.98 };
        let crossing = self.speeds[1] / self.typical_radius;
        1.0 / quantile(rates, fraction).max(crossing)
    }
}
