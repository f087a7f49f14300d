//! The sizes and speeds of a scene's bodies, and the defaults that follow from them.

mod bound_systems;
mod encounters;
mod pairs;
mod planetary;

pub use bound_systems::{find_bound_systems, virial_dispersion};
pub use encounters::{Encounter, Encounters};
pub use pairs::{HardBinaries, ListedBodies};
pub use planetary::Planetary;

use serde::{Deserialize, Serialize};

use super::initial_conditions::{Bodies, FEW, InitialConditions};
use super::labels::Labels;
use super::models::Sampled;
use crate::geometry::{Vec3, median_point};
use crate::numeric::quantile;
use crate::text::rounded;
use bound_systems::{BoundSystem, Excursion};
use pairs::ClosePair;

/// The crossing times that a run is taken to last, in judging how far a moving system gets.
const USUAL_CROSSINGS: f64 = 100.0;

/// Checkpoints hold these fields, and those of their types, by name.
///
/// Only the last three fields depend on what is drawn, and only drawing may use them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Statistics {
    /// The middle of the bodies, escapers aside.
    pub centre: [f64; 3],
    pub mass: f64,
    /// How many bodies have mass.
    pub massive: usize,
    /// Whether nearly all the mass is in a few bodies, as in a planetary system.
    #[serde(rename = "is_granular")]
    pub is_few_body: bool,
    /// About the time in which the quickest orbit turns by a radian.
    pub quickest: f64,
    /// No body starts much farther from the centre than this.
    pub farthest: f64,
    pub half_mass_radius: f64,
    /// The distance from the centre of a typical body: never 0.
    pub typical_radius: f64,
    /// The speed of a fast body, in the frame of its own system.
    pub fast: f64,
    /// The velocity of the device's coordinates, which is 0 unless the bodies share a large one.
    pub frame_velocity: [f64; 3],
    /// A fraction of the usual distance from a body to its nearest neighbour.
    pub smooth_softening: f64,
    /// A softening below this changes none but the rarest encounters.
    pub negligible_softening: f64,
    /// The binding energy of the bound systems, where they are only a part of the scene.
    pub binding_energy: Option<f64>,
    pub excursion: Option<Excursion>,
    pub encounters: Encounters,
    pub closest_pair: Option<ClosePair>,
    pub hard_binaries: Option<HardBinaries>,
    pub planetary: Option<Planetary>,
    /// The id of the heaviest body.
    pub primary: usize,
    pub labels: Labels,
    /// The least and the greatest softening that any group takes from its file.
    pub listed_softenings: Option<[f64; 2]>,
    /// How many bodies there are, once a program has changed that from the groups' counts.
    pub changed_count: Option<usize>,
    /// The point that a camera should look at, if that is not `centre`.
    pub visible_centre: Option<[f64; 3]>,
    /// The radius that it should take in.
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

/// Whether nearly all the mass of these bodies is in a few of them.
fn is_few_body(bodies: &[Sampled]) -> bool {
    let masses = bodies.iter().map(|each| each.body.mass);
    let massive = bodies.iter().filter(|each| each.body.mass > 0.0).map(|each| each.stands_for);
    let each = bodies.iter().map(|each| (each.body.mass / each.stands_for, each.body.mass));
    massive.sum::<f64>() < FEW as f64 + 0.5
        || weighted_quantile(each, 0.1) >= masses.sum::<f64>() / FEW as f64
}

/// The usual distance from a body with mass to the nearest other.
fn usual_spacing(bodies: &[Sampled]) -> f64 {
    let massive: Vec<_> = bodies.iter().filter(|each| each.body.mass > 0.0).collect();
    let gaps = massive.iter().step_by(massive.len().div_ceil(256).max(1)).filter_map(|me| {
        let distances = massive.iter().map(|other| (other.body.position - me.body.position).norm());
        Some(distances.filter(|&d| d > 0.0).reduce(f64::min)? / me.stands_for.cbrt())
    });
    quantile(gaps, 0.5)
}

/// The least distance from any of the heaviest bodies to another body, or 0 if there is none.
fn closest_to_heavy(sample: &[Sampled]) -> f64 {
    let gaps = heaviest(sample).filter(|heavy| heavy.body.mass > 0.0).flat_map(|heavy| {
        sample.iter().map(|other| (other.body.position - heavy.body.position).norm())
    });
    gaps.filter(|&gap| gap > 0.0).reduce(f64::min).unwrap_or(0.0)
}

fn heaviest(sample: &[Sampled]) -> impl Iterator<Item = &Sampled> {
    let mut bodies: Vec<_> = sample.iter().collect();
    bodies.sort_by(|a, b| b.body.mass.total_cmp(&a.body.mass));
    bodies.into_iter().take(FEW)
}

/// The bodies whose sizes and speeds are being judged: all of them, or those that are drawn.
struct Weighted<'a> {
    sample: &'a [Sampled],
    weight: fn(&Sampled) -> f64,
    mass: f64,
}

impl Weighted<'_> {
    fn is_few(&self) -> bool {
        self.sample.len() <= FEW
    }

    fn quantile(&self, value: impl Fn(&Sampled) -> f64, fraction: f64) -> f64 {
        let entries = self.sample.iter().map(|each| (value(each), (self.weight)(each)));
        weighted_quantile(entries, fraction)
    }

    /// The mean position of all but the escapers, which would drag it away from the rest; and the
    /// distance beyond which a body counts as one.
    fn centre(&self) -> (Vec3, f64) {
        let positions = self.sample.iter().map(|each| each.body.position);
        let median = median_point(positions.clone());
        let from_median =
            |fraction| quantile(positions.clone().map(|p| (p - median).norm()), fraction);
        let reach = if self.is_few() {
            1e3 * first_positive(&[from_median(0.5), from_median(1.0)])
        } else {
            from_median(0.9)
        };
        let near = self.sample.iter().filter(|each| (each.body.position - median).norm() <= reach);
        let is_by_mass = self.is_few() && self.mass > 0.0;
        let weight = |each: &Sampled| {
            1e-9 + if is_by_mass { each.body.mass / self.mass } else { (self.weight)(each) }
        };
        let sum: nalgebra::Vector4<f64> =
            near.map(|each| (each.body.position - median).push(1.0) * weight(each)).sum();
        (median + sum.xyz() / sum.w, reach)
    }

    /// A slow body's speed and a fast one's, each taken in a frame with the velocity that `frame` gives.
    fn speeds(&self, frame: impl Fn(&Sampled) -> Vec3, orbital: f64) -> [f64; 2] {
        let [slow, fast] = [0.05, 0.95].map(|fraction| {
            self.quantile(|each| (each.body.velocity - frame(each)).norm(), fraction)
        });
        if fast > 1.2 * slow && !self.is_few() {
            [slow, fast]
        } else {
            [0.0, 1.5 * fast.max(orbital)]
        }
    }
}

impl Statistics {
    /// Measures a sample of the bodies. What depends on the softening is left for `choose_stepping` to fill in.
    pub fn of(initial: InitialConditions, sample: &[Sampled], systems: &[BoundSystem]) -> Self {
        let g = initial.g;
        let mass: f64 = sample.iter().map(|each| each.body.mass).sum();
        let all = Weighted { sample, weight: |each| each.stands_for, mass };
        let shown = Weighted { weight: |each| each.shown, ..all };
        let ((centre, _), (visible_centre, reach)) = (all.centre(), shown.centre());
        let distance = |each: &Sampled| (each.body.position - centre).norm();
        let farthest = sample.iter().map(distance).fold(0.0, f64::max);
        let typical_radius =
            first_positive(&[quantile(sample.iter().map(distance), 0.5), farthest]);
        let visible = match all.is_few() {
            true => 1.3 * farthest.min(reach),
            false => {
                1.25 * shown.quantile(|each| (each.body.position - visible_centre).norm(), 0.9)
            }
        };

        let orbital = first_positive(&[(g * mass / typical_radius).sqrt()]);
        let share = |each: &Sampled| {
            if mass > 0.0 { each.body.mass / mass } else { 1.0 / sample.len() as f64 }
        };
        let bulk: Vec3 = sample.iter().map(|each| each.body.velocity * share(each)).sum();
        let [_, internal] = all.speeds(|_| bulk, orbital);
        let is_isolated = initial.potential.is_empty();
        // Bodies that circle a fixed potential in every direction have no frame of their own.
        let own_frame = if is_isolated || bulk.norm() > internal { bulk } else { Vec3::zeros() };
        // Few bits, so that taking it away and adding it back rounds nothing.
        let grain = 2f64.powi(internal.log2().round() as i32 - 10);
        let is_moving = is_isolated && bulk.norm() > 2.0 * internal;
        let frame_velocity =
            bulk.map(|v| if is_moving { (v / grain).round() * grain } else { 0.0 });

        // A system that the others' spacing would blur away has its own.
        let clusters: Vec<_> =
            systems.iter().filter(|system| !is_few_body(&system.members)).collect();
        let overall = first_positive(&[usual_spacing(sample), 0.1 * typical_radius]);
        let blurred = clusters.iter().filter(|cluster| overall > cluster.radius);
        let spacings = blurred.map(|cluster| usual_spacing(&cluster.members));
        let spacing = spacings.filter(|&spacing| spacing > 0.0).fold(overall, f64::min);
        let is_whole = is_isolated && matches!(systems, [only] if only.mass > 0.5 * mass);
        let [_, fast] = if is_whole || clusters.is_empty() {
            all.speeds(|_| own_frame, orbital)
        } else {
            let system_of =
                |each: &Sampled| systems.iter().find(|system| system.surrounds(each.body.position));
            all.speeds(|each| system_of(each).map_or(own_frame, |system| system.velocity), 0.0)
        };
        let binding_energy = systems.iter().map(|system| system.binding_energy(g)).sum();

        // The sample may have missed an escaper.
        let listed = initial.bodies.iter().flat_map(|group| {
            let offset = Vec3::from(group.position) - centre;
            group
                .listed
                .iter()
                .flat_map(|listed| &listed.position)
                .map(move |&p| (Vec3::from(p) + offset).norm())
        });
        let massive = initial.bodies.iter().map(Bodies::massive).sum();
        let is_few_body = massive <= FEW || is_few_body(sample) && clusters.is_empty();
        Self {
            centre: centre.into(),
            mass,
            massive,
            is_few_body,
            labels: Labels::of(initial.bodies),
            listed_softenings: initial.listed_softenings(),
            primary: initial.heaviest(),
            farthest: listed.fold(farthest, f64::max),
            half_mass_radius: weighted_quantile(
                sample.iter().map(|each| (distance(each), each.body.mass)),
                0.5,
            ),
            typical_radius,
            fast,
            frame_velocity: frame_velocity.into(),
            smooth_softening: rounded(0.4 * spacing, 2),
            negligible_softening: if is_few_body {
                0.015 * closest_to_heavy(sample)
            } else {
                0.01 * spacing
            },
            binding_energy: Some(binding_energy).filter(|&energy| energy > 0.0 && !is_whole),
            visible_centre: Some(visible_centre.into()),
            visible_radius: first_positive(&[visible, typical_radius]),
            speeds: shown.speeds(|_| Vec3::zeros(), orbital),
            ..Self::default()
        }
    }

    pub fn softening(&self) -> f64 {
        if self.is_few_body { 0.0 } else { self.smooth_softening }
    }

    /// The part of an orbit's time scale that a leapfrog sub-interval should be.
    pub fn step_fraction(&self) -> f64 {
        if self.is_few_body { 0.02 } else { 0.15 }
    }

    /// The sub-interval that suits the bodies where they start.
    pub fn dt(&self) -> f64 {
        rounded(self.quickest * self.step_fraction(), 2)
    }

    /// The bound system that gets the most of its own radii from the origin.
    pub fn excursion(
        &self,
        initial: InitialConditions,
        systems: &[BoundSystem],
    ) -> Option<Excursion> {
        let excursions = systems.iter().map(|system| {
            let speed = (system.velocity - Vec3::from(self.frame_velocity)).norm();
            let path = speed * USUAL_CROSSINGS * system.radius / system.dispersion(initial.g);
            let hosts = initial.potential.iter().map(|external| external.position);
            let heavy =
                initial.bodies.iter().filter(|group| group.model.is_none() && !group.is_listed());
            let hosts = hosts
                .chain(heavy.filter(|body| body.mass() > system.mass).map(|body| body.position));
            let orbits = hosts.map(|host| 2.0 * (system.centre - Vec3::from(host)).norm());
            let offset = (system.centre - Vec3::from(self.centre)).norm();
            Excursion { radius: system.radius, distance: orbits.fold(path.max(offset), f64::max) }
        });
        let finite = excursions.filter(|far| far.distance.is_finite());
        finite.max_by(|a, b| (a.distance / a.radius).total_cmp(&(b.distance / b.radius)))
    }

    /// Finds `quickest`, once the softening is known.
    pub fn time_scale(
        &self,
        initial: InitialConditions,
        sample: &[Sampled],
        systems: &[BoundSystem],
    ) -> f64 {
        let (count, g, is_few) = (initial.count(), initial.g, self.is_few_body);
        let softening = match initial.softening {
            softening if softening > self.negligible_softening => softening,
            _ => self.softening(),
        };
        // Each of a few hundred bodies gives the time in which its orbit turns by a radian. Bodies
        // that stand for many are blurred to match.
        let blur =
            softening * if is_few { 1.0 } else { (count as f64 / sample.len() as f64).cbrt() };
        // The planets among many small bodies must not be stepped over.
        let planets = heaviest(sample).filter(|_| is_few);
        let probes = sample.iter().step_by(sample.len().div_ceil(256)).chain(planets);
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
            let external_potential = initial.potential.iter().map(|external| {
                let r = (me.position - Vec3::from(external.position)).norm();
                if r > 0.0 { g * external.mass_within(r) / r.powi(3) } else { 0.0 }
            });
            pulls.chain(external_potential).sum::<f64>().sqrt()
        });
        let fraction = if is_few { 1.0 } else { 0.98 };
        // A small, dense system may hold none of the probes.
        let dense =
            systems.iter().map(|system| system.dispersion(g) / system.radius.hypot(softening));
        let passages = systems.iter().flat_map(|a| systems.iter().map(|b| a.passing_rate(b)));
        1.0 / dense
            .chain(passages)
            .fold(quantile(rates, fraction).max(self.fast / self.typical_radius), f64::max)
    }
}
