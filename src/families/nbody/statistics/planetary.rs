//! Whether bodies make a planetary system, and what step suits it.

use serde::{Deserialize, Serialize};

use super::encounters::Encounter;
use crate::families::nbody::initial_conditions::FEW;
use crate::families::nbody::models::Sampled;
use crate::particles::Particle;

/// A system in which one body has most of the mass.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Planetary {
    /// The part of the mass that the primary has.
    pub dominance: f64,
    /// The briefest pericentre passage that the Wisdom-Holman map must follow.
    pub briefest: f64,
    /// The least time in which any orbit turns by a radian where it starts.
    quickest: f64,
    has_moons: bool,
}

/// Whether `body` is bound to `planet`, and within its Hill sphere about `primary`.
fn is_moon(g: f64, body: Particle, planet: Particle, primary: Particle) -> bool {
    let hill_radius =
        (planet.position - primary.position).norm() * (planet.mass / (3.0 * primary.mass)).cbrt();
    let (distance, speed) =
        ((body.position - planet.position).norm(), (body.velocity - planet.velocity).norm());
    distance > 0.0
        && distance < hill_radius / 2.0
        && speed * speed * distance < 2.0 * g * (planet.mass + body.mass)
}

impl Planetary {
    /// Tracers drift through their pericentres exactly, unless `tracers_count` since other forces act there.
    pub fn of(g: f64, sample: &[Sampled], tracers_count: bool) -> Option<Self> {
        let mut bodies: Vec<_> = sample.iter().map(|each| each.body).collect();
        bodies.sort_by(|a, b| b.mass.total_cmp(&a.mass));
        let (&primary, others) = bodies.split_first().filter(|(_, others)| !others.is_empty())?;
        let dominance = primary.mass / bodies.iter().map(|body| body.mass).sum::<f64>();
        let turning = |body: &Particle| {
            ((body.position - primary.position).norm().powi(3) / (g * primary.mass)).sqrt()
        };
        let quickest = others.iter().map(turning).fold(f64::INFINITY, f64::min);
        let followed = others.iter().filter(|body| body.mass > 0.0 || tracers_count);
        let passages = followed.map(|&body| Encounter::of_pair(g, body, primary).duration(0.0));
        let briefest = passages.fold(4.0 * quickest, f64::min);
        let mut planets =
            others.iter().take(FEW).filter(|planet| planet.mass > 1e-9 * primary.mass);
        let has_moons =
            planets.any(|&planet| others.iter().any(|&body| is_moon(g, body, planet, primary)));
        (dominance > 0.5 && quickest.is_normal()).then_some(Self {
            dominance,
            briefest,
            quickest,
            has_moons,
        })
    }

    /// Whether the Wisdom-Holman map is better for it than a step that adapts.
    pub fn suits_wisdom_holman(&self) -> bool {
        self.dominance > 0.95 && !self.has_moons && self.briefest > 0.05 * self.quickest
    }

    pub fn dt(&self) -> f64 {
        0.07 * self.briefest
    }
}
