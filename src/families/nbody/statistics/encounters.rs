//! Predicting close passages, which a fixed sub-interval must be short enough to follow.

use serde::{Deserialize, Serialize};

use crate::families::nbody::initial_conditions::{FEW, InitialConditions};
use crate::families::nbody::models::Sampled;
use crate::geometry::Vec3;
use crate::particles::Particle;

/// A body that is a smaller part of the whole mass than this deflects hardly anything.
const LIGHTEST_PERTURBER: f64 = 1e-7;
/// The drift in the total energy does not show an error in a body that is a smaller part than this.
const LIGHTEST_IN_ENERGY: f64 = 1e-2;
/// Orbits that come within this many Hill radii of each other can meet (Gladman, Icarus 106, 1993).
const HILL_RADII: f64 = 3.5;
/// Where orbits cross, a step should follow a passage at this part of the Hill radius.
const DEEP_PASSAGE: f64 = 0.03;

/// A passage at some distance from a mass.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Encounter {
    pub distance: f64,
    /// G times the mass of the pair, and the pair's energy for each unit of its reduced mass.
    gm: f64,
    energy: f64,
}

impl Encounter {
    /// The closest approach of two bodies on their Kepler orbit.
    pub fn of_pair(g: f64, a: Particle, b: Particle) -> Self {
        let (r, v, gm) = (a.position - b.position, a.velocity - b.velocity, g * (a.mass + b.mass));
        let (energy, spin2) = (v.norm_squared() / 2.0 - gm / r.norm(), r.cross(&v).norm_squared());
        let pericentre = spin2 / (gm + (gm * gm + 2.0 * energy * spin2).max(0.0).sqrt());
        let has_passed = energy >= 0.0 && r.dot(&v) > 0.0;
        Self { distance: if has_passed { r.norm() } else { pericentre }, gm, energy }
    }

    /// The farthest that the two get from each other.
    fn apocentre(&self) -> f64 {
        if self.energy < 0.0 { -self.gm / self.energy - self.distance } else { f64::INFINITY }
    }

    /// About how long the closest part of it lasts.
    pub fn duration(&self, softening: f64) -> f64 {
        let distance = self.distance.hypot(softening).max(f64::MIN_POSITIVE);
        let depth = self.gm / distance;
        distance / (2.0 * (self.energy + depth)).max(depth).sqrt()
    }

    pub fn is_finite(&self) -> bool {
        (self.distance + self.gm + self.energy).is_finite()
    }
}

/// The closest passages to come.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Encounters {
    /// The briefest passage through a pericentre.
    pub briefest: Option<Encounter>,
    /// The passage at the first percentile of their durations.
    pub brief: Option<Encounter>,
    /// The briefest that could come of two orbits that cross.
    pub crossing: Option<Encounter>,
    /// Whether a body on a crossing orbit is too light for its errors to show in the total energy.
    pub crossing_is_unmeasured: bool,
}

/// The pericentre of a body in the fixed potentials, taken as spherical about the strongest.
fn pericentre_in_potentials(
    initial: InitialConditions,
    body: Particle,
) -> Option<(f64, Encounter)> {
    let rates = initial.potential.iter().map(|external| {
        let r = (body.position - Vec3::from(external.position)).norm();
        (initial.g * external.mass_within(r) / r.powi(3), external)
    });
    let (rate2, external) =
        rates.filter(|(rate2, _)| rate2.is_finite()).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let (centre, velocity) = (Vec3::from(external.position), body.velocity);
    let offset = body.position - centre;
    let potential = |part: f64| -> f64 {
        let fields =
            initial.potential.iter().map(|external| external.field_at(centre + offset * part).1);
        initial.g * fields.sum::<f64>()
    };
    let energy = velocity.norm_squared() / 2.0 + potential(1.0);
    let across2 = offset.cross(&velocity).norm_squared() / offset.norm_squared();
    let (_, part) = (0..30).fold((0.0, 1.0), |(barred, reached): (f64, f64), _| {
        let middle = (barred + reached) / 2.0;
        let is_reached = potential(middle) + across2 / (2.0 * middle * middle) <= energy;
        if is_reached { (barred, middle) } else { (middle, reached) }
    });
    let distance = (part * offset.norm()).hypot(external.core_radius());
    Some((rate2, Encounter { distance, gm: 0.0, energy: energy - potential(part) }))
}

/// A body's orbit about whatever turns it fastest.
struct Orbit {
    /// A place among the perturbers, or none for the fixed potentials.
    primary: Option<usize>,
    position: Vec3,
    pericentre: Encounter,
    /// The least and the greatest distance from the primary, and the Hill radius at each.
    range: [f64; 2],
    hill_radii: [f64; 2],
}

/// The body at `nearest` and those close round it as one, as a distant `body` feels them, with the
/// place of the heaviest.
fn inner_system(body: Particle, heavier: &[Particle], nearest: usize) -> (usize, Particle) {
    let centre = heavier[nearest].position;
    let is_inner =
        |other: &Particle| 2.0 * (other.position - centre).norm() < (body.position - centre).norm();
    let inner = || heavier.iter().filter(|other| is_inner(other));
    let mass: f64 = inner().map(|other| other.mass).sum();
    let mean =
        |of: fn(&Particle) -> Vec3| inner().map(|other| of(other) * (other.mass / mass)).sum();
    let whole = Particle {
        position: mean(|each| each.position),
        velocity: mean(|each| each.velocity),
        mass,
    };
    (heavier.iter().position(is_inner).unwrap_or(nearest), whole)
}

impl Orbit {
    fn of(initial: InitialConditions, body: Particle, heavier: &[Particle]) -> Option<Self> {
        let (g, position) = (initial.g, body.position);
        let rates = heavier.iter().enumerate().map(|(index, other)| {
            (g * (other.mass + body.mass) / (other.position - body.position).norm().powi(3), index)
        });
        let nearest =
            rates.filter(|(rate2, _)| rate2.is_finite()).max_by(|a, b| a.0.total_cmp(&b.0));
        let in_potentials = pericentre_in_potentials(initial, body)
            .filter(|(rate2, _)| nearest.is_none_or(|(other, _)| *rate2 > other));
        if let Some((rate2, pericentre)) = in_potentials {
            let (range, hill_radius) =
                ([pericentre.distance, f64::INFINITY], (g * body.mass / (3.0 * rate2)).cbrt());
            return Some(Self {
                primary: None,
                position,
                pericentre,
                range,
                hill_radii: [hill_radius; 2],
            });
        }
        let (primary, inner) = inner_system(body, heavier, nearest?.1);
        let pericentre = Encounter::of_pair(g, body, inner);
        let range = [pericentre.distance, pericentre.apocentre()];
        let hill_radii =
            range.map(|r| r.min(f64::MAX) * (g * body.mass / pericentre.gm / 3.0).cbrt());
        Some(Self { primary: Some(primary), position, pericentre, range, hill_radii })
    }

    fn crosses(&self, other: &Self) -> bool {
        let margin = HILL_RADII * self.hill_radii[1].max(other.hill_radii[1]);
        self.primary == other.primary
            && self.range[0] - margin < other.range[1]
            && other.range[0] - margin < self.range[1]
            && !self.is_co_orbital(other)
    }

    /// Whether it shares a nearly circular orbit with `other` and keeps away from it, as a Trojan does.
    fn is_co_orbital(&self, other: &Self) -> bool {
        let [own, its] = [self, other].map(|orbit| (orbit.range[0] + orbit.range[1]) / 2.0);
        (own - its).abs() < 0.5 * other.hill_radii[0]
            && self.range[0].min(other.range[0]) > 0.8 * its
            && (self.position - other.position).norm() > 0.7 * its
    }

    /// Whether it strays from its primary, which is on the orbit `outer`.
    fn escapes(&self, outer: &Self) -> bool {
        self.range[1] > outer.hill_radii[0]
    }
}

impl Encounters {
    /// Where the mass is not in a few bodies, only passages through the fixed potentials count.
    pub fn predict(initial: InitialConditions, sample: &[Sampled], is_few_body: bool) -> Self {
        let InitialConditions { g, softening, .. } = initial;
        let total: f64 = sample.iter().map(|each| each.body.mass).sum();
        let mut bodies: Vec<_> = sample.iter().map(|each| each.body).collect();
        bodies.sort_by(|a, b| b.mass.total_cmp(&a.mass));
        let perturbs = |body: &&Particle| is_few_body && body.mass > LIGHTEST_PERTURBER * total;
        let perturbers = &bodies[..bodies.iter().take(FEW).take_while(perturbs).count()];
        let orbits: Vec<_> = (bodies.iter().enumerate())
            .map(|(rank, &body)| {
                Orbit::of(initial, body, &perturbers[..rank.min(perturbers.len())])
            })
            .collect();

        let mut found = Self::default();
        let by_duration =
            |a: &Encounter, b: &Encounter| a.duration(softening).total_cmp(&b.duration(softening));
        for (rank, orbit) in orbits.iter().enumerate().filter_map(|(k, o)| Some((k, o.as_ref()?))) {
            for (index, other) in orbits[..rank.min(perturbers.len())].iter().enumerate() {
                let meets = other.as_ref().filter(|other| {
                    orbit.crosses(other) || orbit.primary == Some(index) && orbit.escapes(other)
                });
                let Some(other) = meets else { continue };
                let gm = g * (perturbers[index].mass + bodies[rank].mass);
                // They would meet at about the speed of the heavier one's orbit.
                let (distance, energy) =
                    (DEEP_PASSAGE * other.hill_radii[0], other.pericentre.energy.abs());
                let passage = Encounter { distance, gm, energy };
                let both = found.crossing.into_iter().chain([passage]).filter(Encounter::is_finite);
                found.crossing = both.min_by(by_duration);
                found.crossing_is_unmeasured |= bodies[rank].mass < LIGHTEST_IN_ENERGY * total;
            }
        }
        let passages = orbits.iter().flatten().map(|orbit| orbit.pericentre);
        let mut passages: Vec<_> = passages.filter(Encounter::is_finite).collect();
        passages.sort_by(by_duration);
        found.brief = passages.get(passages.len() / 100).copied();
        // A sample of a smooth system always has a few orbits through its middle.
        found.briefest = if is_few_body { passages.first().copied() } else { found.brief };
        found
    }
}
