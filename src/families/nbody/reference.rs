//! Gravity in plain double precision, pair by pair.

use rayon::prelude::*;

use super::table::Nbody;
use crate::Particles;
use crate::geometry::Vec3;
use crate::particles::Particle;
use crate::primitives::random::Draws;

/// What all the other bodies, and the fixed potentials, do to one.
#[derive(Clone, Copy, Default)]
pub struct Field {
    pub acceleration: Vec3,
    pub potential: f64,
    /// The sum of mass / distance² over the sources, which is what rounding errors are relative to.
    pub gross: f64,
}

impl Field {
    /// Adds the field of the `sources`, which are numbered from `first`, at the body `target`.
    fn add(
        &mut self,
        nbody: &Nbody,
        (first, sources): (usize, &[Particle]),
        target: usize,
        at: Vec3,
    ) {
        let (g, soft2) = (nbody.g(), nbody.softening().powi(2));
        for (_, source) in
            (first..).zip(sources).filter(|(j, body)| *j != target && body.mass > 0.0)
        {
            let d = source.position - at;
            let r = (d.norm_squared() + soft2).sqrt();
            let strength = g * source.mass / (r * r * r);
            self.acceleration += strength * d;
            self.gross += strength * r;
            self.potential -= strength * (r * r);
        }
    }
}

pub fn field_at(nbody: &Nbody, bodies: &[Particle], target: usize) -> Field {
    fields_at(nbody, bodies, &[target])[0]
}

/// The same for several targets, which take each block of the bodies in turn while it is in the cache.
pub fn fields_at(nbody: &Nbody, bodies: &[Particle], targets: &[usize]) -> Vec<Field> {
    const BLOCK: usize = 2048;
    let positions = targets.iter().map(|&target| bodies[target].position);
    let mut fields: Vec<_> = positions.map(|at| external_field(nbody, at)).collect();
    for block in (0..).step_by(BLOCK).zip(bodies.chunks(BLOCK)) {
        for (field, &target) in fields.iter_mut().zip(targets) {
            field.add(nbody, block, target, bodies[target].position);
        }
    }
    fields
}

/// The relative errors in the accelerations of a sample of the bodies that a solver has given.
pub fn sampled_errors(nbody: &Nbody, found: &Particles) -> Vec<f64> {
    let bodies: Vec<_> = found.iter().collect();
    let draw = |k| (Draws::new(0, 0, k).uniform() * bodies.len() as f64) as usize;
    let sample: Vec<_> =
        (0..if bodies.len() <= 20_000_000 { 1024 } else { 128 }).map(draw).collect();
    let exact = sample
        .par_chunks(8)
        .flat_map_iter(|some| fields_at(nbody, &bodies, some).into_iter().zip(some));
    let errors = exact.map(|(Field { acceleration, .. }, &body)| {
        let miss = Vec3::from_fn(|axis, _| found.columns[axis].values[body]) - acceleration;
        miss.norm() / acceleration.norm().max(f64::MIN_POSITIVE)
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
