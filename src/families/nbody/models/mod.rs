//! Making the members of a group, from its file or its model.

mod disc;
mod generate;
mod king;
mod sphere;
mod stars;

pub use generate::has_nothing_to_orbit;
pub use stars::StellarMasses;

use nalgebra::Rotation3;
use rayon::prelude::*;

use super::initial_conditions::{Bodies, FEW, InitialConditions};
use crate::Particles;
use crate::geometry::Vec3;
use crate::particles::Particle;
use generate::{Subset, generate};

/// Up to `most` members of a group, evenly chosen, with the whole group's mass between them.
pub fn members(initial: InitialConditions, index: usize, seed: u64, most: usize) -> Vec<Particle> {
    let group = &initial.bodies[index];
    let count = group.count().min(most);
    let members = match (&group.listed, group.model) {
        (Some(listed), _) => chosen(listed, count, group.mass()),
        (None, Some(_)) => generate(
            initial,
            index,
            seed,
            Subset::Whole { count, has_binaries: most == usize::MAX },
        ),
        (None, None) => vec![Particle { mass: group.mass(), ..Particle::default() }],
    };
    placed(group, members)
}

/// The members of a group that this rank starts with.
pub fn own_members(initial: InitialConditions, index: usize, seed: u64) -> Vec<Particle> {
    let group = &initial.bodies[index];
    let members = match (group.own_listed(), group.model) {
        (Some(own), _) => return own.iter().map(from_file(group)).collect(),
        (None, Some(_)) => generate(initial, index, seed, Subset::Own),
        (None, None) => {
            vec![Particle { mass: group.mass(), ..Particle::default() }; group.own_members().len()]
        }
    };
    placed(group, members)
}

/// Gives a body from a group's file the mass and the place that it has in the scene.
pub fn from_file(group: &Bodies) -> impl Fn(Particle) -> Particle + Sync + use<> {
    let (mass, count, place) = (group.mass(), group.count() as f64, placement(group));
    let total = group.listed_mass().unwrap_or(0.0);
    let share = move |own: f64| if total > 0.0 { own / total } else { 1.0 / count };
    move |body| {
        place(Particle {
            mass: if mass == total { body.mass } else { mass * share(body.mass) },
            ..body
        })
    }
}

/// Turns and moves a group's member to where the scene has it.
fn placement(group: &Bodies) -> impl Fn(Particle) -> Particle + Sync + use<> {
    let [roll, pitch, yaw] = group.rotation.map(f64::to_radians);
    let turn = Rotation3::from_euler_angles(roll, pitch, yaw);
    let (offset, motion) = (Vec3::from(group.position), Vec3::from(group.velocity));
    move |member| Particle {
        position: turn * member.position + offset,
        velocity: turn * member.velocity + motion,
        ..member
    }
}

fn placed(group: &Bodies, mut members: Vec<Particle>) -> Vec<Particle> {
    let place = placement(group);
    members.par_iter_mut().with_min_len(1 << 14).for_each(|member| *member = place(*member));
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
