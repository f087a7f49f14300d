//! Making the members of a group.

mod disc;
mod king;
mod sphere;
mod stars;

use std::f64::consts::TAU;

use nalgebra::Rotation3;
use rayon::prelude::*;

use super::bodies::{Bodies, FEW, Model};
use super::external_potential::ExternalPotential;
use super::initial::InitialConditions;
use super::orbit::Orbit;
use crate::geometry::Vec3;
use crate::particles::{MAX_PARTICLES, Particle};
use crate::primitives::random::Draws;
use crate::{Particles, ranks};
use disc::Disc;
use king::King;
use sphere::{Profile, Sphere};
pub use stars::Masses;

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

/// Up to `most` members of a group, evenly chosen, with the whole group's mass between them.
pub fn members(initial: InitialConditions, index: usize, seed: u64, most: usize) -> Vec<Particle> {
    let group = &initial.bodies[index];
    let count = group.count().min(most);
    let members = match (&group.listed, group.model) {
        (Some(listed), _) => chosen(listed, count, group.mass()),
        (None, Some(_)) => {
            drawn(initial, index, seed, Portion::Whole { count, has_binaries: most == usize::MAX })
        }
        (None, None) => vec![Particle { mass: group.mass(), ..Particle::default() }],
    };
    placed(group, members)
}

/// The members of a group that this rank starts with.
pub fn own_members(initial: InitialConditions, index: usize, seed: u64) -> Vec<Particle> {
    let group = &initial.bodies[index];
    let members = match (group.own_listed().zip(group.listed_mass()), group.model) {
        (Some((own, total)), _) => {
            let (mass, count) = (group.mass(), group.count() as f64);
            let share = |own: f64| if total > 0.0 { own / total } else { 1.0 / count };
            own.iter()
                .map(|it| Particle {
                    mass: if mass == total { it.mass } else { mass * share(it.mass) },
                    ..it
                })
                .collect()
        }
        (None, Some(_)) => drawn(initial, index, seed, Portion::Own),
        (None, None) => {
            vec![Particle { mass: group.mass(), ..Particle::default() }; group.own_members().len()]
        }
    };
    placed(group, members)
}

/// Turns and moves a group's members to where the scene has them.
fn placed(group: &Bodies, mut members: Vec<Particle>) -> Vec<Particle> {
    let [roll, pitch, yaw] = group.rotation.map(f64::to_radians);
    let turn = Rotation3::from_euler_angles(roll, pitch, yaw);
    members.par_iter_mut().with_min_len(1 << 14).for_each(|member| {
        member.position = turn * member.position + Vec3::from(group.position);
        member.velocity = turn * member.velocity + Vec3::from(group.velocity);
    });
    members
}

/// Every so-many of a file's bodies. The heaviest stand only for themselves, so that a star among
/// its tracers is neither missed nor multiplied.
fn chosen(listed: &Particles, count: usize, mass: f64) -> Vec<Particle> {
    let total: f64 = listed.mass.iter().sum();
    let is_heavy = |k: usize| count < listed.len() && listed.mass[k] > total / FEW as f64;
    let mut members: Vec<_> =
        (0..listed.len()).filter(|&k| is_heavy(k)).map(|k| listed.get(k)).collect();
    let (heavy, held) = (members.len(), members.iter().map(|member| member.mass).sum::<f64>());
    members.extend(
        (0..count)
            .map(|k| k * listed.len() / count)
            .filter(|&k| !is_heavy(k))
            .map(|k| listed.get(k)),
    );
    let have: f64 = members[heavy..].iter().map(|member| member.mass).sum();
    if have > 0.0 && count < listed.len() {
        members[heavy..]
            .iter_mut()
            .for_each(|member| member.mass *= (total - held).max(0.0) / have);
    }
    if mass != total {
        let share = |own: f64| if total > 0.0 { own / total } else { 1.0 / count as f64 };
        members.iter_mut().for_each(|member| member.mass = mass * share(member.mass));
    }
    members
}

/// Draws a position and a velocity.
type Draw<'a> = Box<dyn Fn(&mut Draws) -> (Vec3, Vec3) + Sync + 'a>;

/// Which of a model's members to draw.
#[derive(Clone, Copy)]
enum Portion {
    /// This many, which have all its mass. A sample leaves out the binaries, whose own orbits say nothing of the
    /// group's size or speed.
    Whole { count: usize, has_binaries: bool },
    /// This rank's, while the other ranks draw theirs.
    Own,
}

impl Portion {
    /// Turns sums over these members into sums over the model.
    fn total<const N: usize>(self, sums: [f64; N]) -> [f64; N] {
        if matches!(self, Self::Own) { ranks::sum(sums) } else { sums }
    }
}

fn drawn(initial: InitialConditions, index: usize, seed: u64, portion: Portion) -> Vec<Particle> {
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
    let (count, own, has_binaries) = match portion {
        Portion::Whole { count, has_binaries } => (count, 0..count, has_binaries),
        Portion::Own => (group.count(), group.own_members(), true),
    };
    let mass = group.mass() / count as f64;
    let states = own.clone().into_par_iter().map(|k| draw(&mut Draws::new(seed, index, k)));
    let mut members: Vec<_> =
        states.map(|(position, velocity)| Particle { position, velocity, mass }).collect();
    // Masses and binaries have draws of their own, after those of all the bodies.
    let later = |k: usize| Draws::new(seed, index, k + MAX_PARTICLES.max(count));
    if let Some(masses) = Masses::of(group) {
        let each: Vec<_> = own.clone().map(|k| masses.quantile(later(k).uniform())).collect();
        let unit = group.mass() / portion.total([each.iter().sum()])[0];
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
            Vec3::from(
                portion.total(members.iter().map(|m| of(m) * weight(m)).sum::<Vec3>().into()),
            ) / count as f64
        };
        let (drift, offset) = (mean(|m| m.velocity), mean(|m| m.position));
        for member in &mut members {
            member.velocity -= drift;
            member.position -= if companions.is_empty() { offset } else { Vec3::zeros() };
        }
    }
    members
}

/// A body that stands for some of its group.
#[derive(Clone, Copy, Debug)]
pub struct Sampled {
    pub body: Particle,
    /// How many bodies it stands for, and how many of those are drawn.
    pub stands_for: f64,
    pub shown: f64,
}

/// A few thousand bodies of each group: enough to judge sizes and speeds, at any count.
pub fn sample(initial: InitialConditions, seed: u64) -> Vec<Sampled> {
    let groups = initial.bodies.iter().enumerate().flat_map(|(index, group)| {
        let members = members(initial, index, seed, 4096);
        let (share, heavy) =
            (group.count() as f64 / members.len() as f64, group.mass() / FEW as f64);
        members.into_iter().map(move |body| {
            let stands_for = if body.mass > heavy { 1.0 } else { share };
            Sampled { body, stands_for, shown: if group.size > 0.0 { stands_for } else { 0.0 } }
        })
    });
    groups.collect()
}
