//! Gravity in plain double precision, pair by pair.

mod ewald;

use std::ops::Range;

use rayon::prelude::*;

use super::table::Nbody;
use crate::geometry::Vec3;
use crate::numeric::quantile;
use crate::particles::{Particle, Recipient, SOFTENING};
use crate::primitives::random::Draws;
use crate::{Particles, ranks};
use ewald::Ewald;

/// What all the other bodies, and the fixed potentials, do to one.
#[derive(Clone, Copy, Default)]
pub struct Field {
    pub acceleration: Vec3,
    pub potential: f64,
    /// The sum of mass / distance² over the sources, which is what rounding errors are relative to.
    pub gross: f64,
}

/// Some bodies, ready to give the field at any of them.
pub struct Sources<'a> {
    nbody: &'a Nbody,
    bodies: &'a [Particle],
    /// Each body's, if they differ.
    softenings: Option<Vec<f64>>,
    ewald: Option<Ewald>,
}

impl<'a> Sources<'a> {
    /// Without `softenings`, the bodies must be the groups' in order.
    pub fn new(nbody: &'a Nbody, bodies: &'a [Particle], softenings: Option<&[f64]>) -> Self {
        let of_groups = nbody.bodies.iter().flat_map(|group| {
            std::iter::repeat_n(
                group.shared_softening(nbody.softening()).unwrap_or(f64::NAN),
                group.count(),
            )
        });
        let softenings = nbody
            .has_own_softenings()
            .then(|| softenings.map_or_else(|| of_groups.collect(), Vec::from));
        Self { nbody, bodies, softenings, ewald: nbody.side().map(|side| Ewald::of(bodies, side)) }
    }

    /// Adds the field of some of the bodies at the body `target`.
    fn add(&self, field: &mut Field, sources: Range<usize>, target: usize) {
        let (g, kernel, shared) = (self.nbody.g(), self.nbody.kernel(), self.nbody.softening());
        for source in sources.filter(|&j| j != target && self.bodies[j].mass > 0.0) {
            let d = self.bodies[source].position - self.bodies[target].position;
            let d = self.ewald.as_ref().map_or(d, |ewald| ewald.nearest_image(d));
            let (r, softenings) = (
                d.norm(),
                self.softenings.as_ref().map_or([shared; 2], |each| [each[source], each[target]]),
            );
            let (whole, gm) = (kernel.law(softenings, r), g * self.bodies[source].mass);
            let smooth = self.ewald.as_ref().map_or([0.0; 2], |ewald| ewald.smooth_law(r));
            field.acceleration += gm * (whole[1] - smooth[1]) * d;
            field.gross += gm * whole[1] / whole[0];
            field.potential -= gm * (whole[0] - smooth[0]);
        }
    }

    /// The targets take each block of the bodies in turn, while it is in the cache.
    pub fn fields_at(&self, targets: &[usize]) -> Vec<Field> {
        const BLOCK: usize = 2048;
        let start = |&target: &usize| match &self.ewald {
            Some(ewald) => {
                let (g, (pull, potential)) =
                    (self.nbody.g(), ewald.smooth_field(&self.bodies[target]));
                Field { acceleration: g * pull, potential: g * potential, gross: 0.0 }
            }
            None => external_field(self.nbody, self.bodies[target].position),
        };
        let mut fields: Vec<_> = targets.iter().map(start).collect();
        for first in (0..self.bodies.len()).step_by(BLOCK) {
            for (field, &target) in fields.iter_mut().zip(targets) {
                self.add(field, first..self.bodies.len().min(first + BLOCK), target);
            }
        }
        fields
    }
}

pub fn field_at(nbody: &Nbody, bodies: &[Particle], target: usize) -> Field {
    Sources::new(nbody, bodies, None).fields_at(&[target])[0]
}

/// The errors in the accelerations of a sample of the bodies that a solver has given. Each is relative to the body's own
/// acceleration or, in a box, to the median one.
pub fn sampled_errors(nbody: &Nbody, found: &Particles) -> Vec<f64> {
    let (mut bodies, total) = (Vec::from_iter(found.iter()), ranks::total(found.len()));
    let (before, most) =
        (ranks::before(found.len()), if nbody.side().is_some() { 1_000_000 } else { 20_000_000 });
    let drawn = (0..if total <= most { 1024 } else { 128 })
        .map(|k| (Draws::new(0, 0, k).uniform() * total as f64) as usize);
    let own: Vec<_> = drawn
        .filter_map(|place| place.checked_sub(before))
        .filter(|&row| row < found.len())
        .collect();
    let sample = found.select(&own).gathered(Recipient::EveryRank);
    // Each rank sums the pulls of its own bodies, among which the other ranks' samples have no mass.
    let first = ranks::before(own.len());
    let row_of = |k: usize| {
        k.checked_sub(first).and_then(|k| own.get(k).copied()).unwrap_or(found.len() + k)
    };
    let rows: Vec<_> = (0..sample.len()).map(row_of).collect();
    bodies.extend(sample.iter().map(|body| Particle { mass: 0.0, ..body }));
    let softenings = found
        .column(SOFTENING)
        .zip(sample.column(SOFTENING))
        .map(|(own, more)| [own, more].concat());
    let sources = Sources::new(nbody, &bodies, softenings.as_deref());
    let mut exact: Vec<[f64; 3]> = rows
        .par_chunks(8)
        .flat_map_iter(|some| sources.fields_at(some))
        .map(|it| it.acceleration.into())
        .collect();
    ranks::sum_in_place(exact.as_flattened_mut());
    let outside = |k: usize| {
        external_field(nbody, sample.position[k].into()).acceleration * (ranks::count() - 1) as f64
    };
    let exact: Vec<_> =
        exact.into_iter().enumerate().map(|(k, sum)| Vec3::from(sum) - outside(k)).collect();
    let typical = nbody.side().map(|_| quantile(exact.iter().map(Vec3::norm), 0.5));
    let errors = exact.iter().enumerate().map(|(k, acceleration)| {
        let miss = Vec3::from_fn(|axis, _| sample.columns[axis].values[k]) - acceleration;
        miss.norm() / typical.unwrap_or(acceleration.norm()).max(f64::MIN_POSITIVE)
    });
    errors.collect()
}

fn external_field(nbody: &Nbody, at: Vec3) -> Field {
    let (g, mut field) = (nbody.g(), Field::default());
    for external in &nbody.potential {
        let (pull, potential) = external.field_at(at);
        field.acceleration += g * pull;
        field.gross += g * pull.norm();
        field.potential += g * potential;
    }
    field
}

/// One sub-interval of kick-drift-kick leapfrog.
pub fn leapfrog(nbody: &Nbody, bodies: &mut [Particle], dt: f64) {
    let kick = |bodies: &mut [Particle]| {
        for target in 0..bodies.len() {
            bodies[target].velocity += field_at(nbody, bodies, target).acceleration * dt / 2.0;
        }
    };
    kick(bodies);
    bodies.iter_mut().for_each(|body| body.position += body.velocity * dt);
    kick(bodies);
}

/// Yoshida's composition of three leapfrogs (Phys. Lett. A 150, 1990).
pub fn fourth_order(nbody: &Nbody, bodies: &mut [Particle], dt: f64) {
    let outer = 1.0 / (2.0 - 2f64.cbrt());
    [outer, 1.0 - 2.0 * outer, outer]
        .into_iter()
        .for_each(|part| leapfrog(nbody, bodies, part * dt));
}

/// Total, kinetic and potential energy, then momentum and angular momentum.
pub fn totals(nbody: &Nbody, bodies: &[Particle]) -> [f64; 9] {
    let (mut kinetic, mut potential, mut p, mut l) = (0.0, 0.0, Vec3::zeros(), Vec3::zeros());
    for (k, body) in bodies.iter().enumerate() {
        let outside: f64 = nbody
            .potential
            .iter()
            .map(|external| nbody.g() * external.field_at(body.position).1)
            .sum();
        kinetic += body.mass * body.velocity.norm_squared() / 2.0;
        potential += body.mass * (field_at(nbody, bodies, k).potential + outside) / 2.0;
        p += body.mass * body.velocity;
        l += body.mass * body.position.cross(&body.velocity);
    }
    [kinetic + potential, kinetic, potential, p.x, p.y, p.z, l.x, l.y, l.z]
}
