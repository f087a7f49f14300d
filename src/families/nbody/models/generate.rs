//! Drawing a model's bodies at random, in balance with the rest of its system.

use std::f64::consts::TAU;

use rayon::prelude::*;

use super::disc::Disc;
use super::king::King;
use super::sphere::{Profile, Sphere};
use super::stars::{self, StellarMasses};
use crate::families::nbody::initial_conditions::{
    Bodies, ExternalPotential, InitialConditions, Model, Orbit,
};
use crate::geometry::Vec3;
use crate::particles::{MAX_PARTICLES, Particle};
use crate::primitives::random::Draws;
use crate::ranks;

/// Something whose mass is known as a function of radius.
enum Part<'a> {
    Point { mass: f64, softening: f64 },
    Ball { mass: f64, radius: f64 },
    Sphere(Sphere),
    Disc(Disc),
    ExternalPotential(&'a ExternalPotential),
}

impl Part<'_> {
    fn of(group: &Bodies, softening: f64) -> Option<Self> {
        let (mass, radius) = (group.mass(), group.radius());
        let softening = group.shared_softening(softening).unwrap_or(softening);
        let sphere =
            |profile| Sphere::new(profile, mass, radius, group.cutoff.unwrap_or(100.0 * radius));
        Some(match group.model {
            None if group.is_listed() => return None,
            None => Self::Point { mass, softening },
            Some(Model::Rings | Model::Belt | Model::Lpt) => return None,
            Some(Model::King) => {
                let king = King::new(group.depth.unwrap_or(6.0));
                // The tables reach to four times the cutoff.
                let cutoff = king.tidal_radius() * radius / 3.9;
                Self::Sphere(Sphere::new(Profile::King(king), mass, radius, cutoff))
            }
            Some(Model::ColdSphere) => Self::Ball { mass, radius },
            Some(Model::Plummer) => Self::Sphere(sphere(Profile::Plummer)),
            Some(Model::Hernquist) => Self::Sphere(sphere(Profile::Hernquist)),
            Some(Model::Disc) => Self::Disc(Disc {
                mass,
                radius,
                thickness: group.thickness.unwrap_or(0.1 * radius),
                toomre: group.toomre.unwrap_or(1.3),
                arms: group.arms.unwrap_or(0.0),
                softening,
            }),
        })
    }

    /// The mass that pulls inwards at radius `r`, averaged over directions.
    fn mass_within(&self, r: f64) -> f64 {
        match self {
            Self::Point { mass, softening } => mass * (r / r.hypot(*softening)).powi(3),
            Self::Ball { mass, radius } => mass * (r / radius).min(1.0).powi(3),
            Self::Sphere(sphere) => sphere.mass_within(r),
            Self::Disc(disc) => disc.mass_within(r),
            Self::ExternalPotential(external) => external.mass_within(r),
        }
    }
}

/// The other groups, and the fixed potentials, that are in one system with a group.
fn companions(initial: InitialConditions<'_>, index: usize) -> Vec<Part<'_>> {
    let place = |group: &Bodies| (group.position, group.velocity);
    let here = place(&initial.bodies[index]);
    let groups = initial
        .bodies
        .iter()
        .enumerate()
        .filter(|&(other, group)| other != index && place(group) == here);
    let external_potential =
        initial.potential.iter().filter(|external| (external.position, [0.0; 3]) == here);
    let groups = groups.filter_map(|(_, group)| Part::of(group, initial.softening));
    groups.chain(external_potential.map(Part::ExternalPotential)).collect()
}

/// Whether a group is rings or a belt whose system has no mass for it to orbit.
pub fn has_nothing_to_orbit(initial: InitialConditions, index: usize) -> bool {
    let group = &initial.bodies[index];
    matches!(group.model, Some(Model::Rings | Model::Belt))
        && companions(initial, index).iter().all(|part| part.mass_within(group.radius()) == 0.0)
}

/// Draws a position and a velocity.
type Draw<'a> = Box<dyn Fn(&mut Draws) -> (Vec3, Vec3) + Sync + 'a>;

/// Which of a model's members to draw.
#[derive(Clone, Copy)]
pub enum Subset {
    /// This many, which have all its mass. A sample leaves out the binaries, whose own orbits say nothing of the
    /// group's size or speed.
    Whole { count: usize, has_binaries: bool },
    /// This rank's, while the other ranks draw theirs.
    Own,
}

impl Subset {
    /// Turns sums over these members into sums over the model.
    fn total<const N: usize>(self, sums: [f64; N]) -> [f64; N] {
        if matches!(self, Self::Own) { ranks::sum(sums) } else { sums }
    }
}

pub fn generate(
    initial: InitialConditions,
    index: usize,
    seed: u64,
    subset: Subset,
) -> Vec<Particle> {
    let (group, g, companions) = (&initial.bodies[index], initial.g, companions(initial, index));
    let others = |r: f64| companions.iter().map(|part| part.mass_within(r)).sum::<f64>();
    let draw: Draw = match Part::of(group, initial.softening) {
        Some(Part::Sphere(sphere)) => Box::new(sphere.balanced(g, others)),
        Some(Part::Disc(disc)) => Box::new(disc.balanced(g, others)),
        Some(Part::Ball { radius, .. }) => Box::new(move |draws| {
            (draws.direction() * radius * draws.uniform().cbrt(), Vec3::zeros())
        }),
        _ if group.model == Some(Model::Belt) => Box::new(|draws| {
            let (outer, inner) =
                (group.radius(), group.inner_radius.unwrap_or(group.radius() / 3.0));
            let mut rayleigh =
                |rms: Option<f64>| rms.unwrap_or(0.0) * (-(1.0 - draws.uniform()).ln()).sqrt();
            let (eccentricity, inclination) =
                (rayleigh(group.eccentricity).min(0.99), rayleigh(group.inclination));
            let semi_major_axis = inner + (outer - inner) * draws.uniform();
            let orbit = Orbit {
                semi_major_axis,
                eccentricity,
                inclination,
                ..Orbit::at_random_angles(draws)
            };
            orbit.state(g * others(semi_major_axis))
        }),
        _ => Box::new(|draws| {
            let (outer, rings) = (group.radius(), group.rings.unwrap_or(5) as f64);
            let gap = (outer - group.inner_radius.unwrap_or(outer / 3.0)) / (rings - 1.0).max(1.0);
            let r = outer - gap * (draws.uniform() * rings).floor();
            let (sin, cos) = (TAU * draws.uniform()).sin_cos();
            (Vec3::new(cos, sin, 0.0) * r, Vec3::new(-sin, cos, 0.0) * (g * others(r) / r).sqrt())
        }),
    };
    let (count, own, has_binaries) = match subset {
        Subset::Whole { count, has_binaries } => (count, 0..count, has_binaries),
        Subset::Own => (group.count(), group.own_members(), true),
    };
    let mass = group.mass() / count as f64;
    let states = own.clone().into_par_iter().map(|k| draw(&mut Draws::new(seed, index, k)));
    let mut members: Vec<_> =
        states.map(|(position, velocity)| Particle { position, velocity, mass }).collect();
    // Masses and binaries have draws of their own, after those of all the bodies.
    let later = |k: usize| Draws::new(seed, index, k + MAX_PARTICLES.max(count));
    if let Some(masses) = StellarMasses::of(group) {
        let each: Vec<_> = own.clone().map(|k| masses.quantile(later(k).uniform())).collect();
        let unit = group.mass() / subset.total([each.iter().sum()])[0];
        members.iter_mut().zip(each).for_each(|(member, own)| member.mass = own * unit);
    }
    if let Some(range) = group.binary_separation.filter(|_| has_binaries) {
        let pairs = (own.start / 2..group.binaries()).zip(members.as_chunks_mut().0);
        pairs.for_each(|(k, pair)| stars::bind(pair, range, g, &mut later(count + k)));
    }
    if !matches!(group.model, Some(Model::Rings | Model::Belt)) {
        // Sampling noise would set the group adrift. Its centre of mass is moved only if it is
        // alone, since a few far members would otherwise shift its core off its companions'.
        let weight = |member: &Particle| if mass > 0.0 { member.mass / mass } else { 1.0 };
        let mean = |of: fn(&Particle) -> Vec3| {
            Vec3::from(subset.total(members.iter().map(|m| of(m) * weight(m)).sum::<Vec3>().into()))
                / count as f64
        };
        let (drift, offset) = (mean(|m| m.velocity), mean(|m| m.position));
        for member in &mut members {
            member.velocity -= drift;
            member.position -= if companions.is_empty() { offset } else { Vec3::zeros() };
        }
    }
    members
}
