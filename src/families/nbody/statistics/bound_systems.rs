//! Finding the systems that their own gravity holds together, such as a star cluster in a galaxy.

use serde::{Deserialize, Serialize};

use crate::families::nbody::models::Sampled;
use crate::geometry::{Vec3, median_point};
use crate::numeric::quantile;

/// About how many bodies are searched, since the search takes every pair of them.
const SEARCHED: usize = 1200;
/// Fewer bodies than this can stand apart from the rest by chance.
const LEAST_MEMBERS: usize = 16;
/// A system stands apart if nothing else is within this many of its radii.
const ISOLATION: f64 = 4.0;

/// A bound set of bodies that stands apart from the others.
#[derive(Clone, Debug)]
pub struct BoundSystem {
    pub members: Vec<Sampled>,
    pub centre: Vec3,
    pub velocity: Vec3,
    pub mass: f64,
    /// The median distance of its members from its centre.
    pub radius: f64,
}

/// How small a bound system is beside the distances that it covers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Excursion {
    pub radius: f64,
    /// About how far it is, or will be, from the origin of the device's coordinates.
    pub distance: f64,
}

/// The usual speed of a system's members about its centre, by the virial theorem.
pub fn virial_dispersion(g: f64, mass: f64, median_radius: f64) -> f64 {
    (0.4 * g * mass / median_radius).sqrt()
}

impl BoundSystem {
    /// The system of these `members`, if they are bound and the nearest other body is far enough.
    fn of(members: &[Sampled], gap: f64, g: f64) -> Option<Self> {
        let bodies = members.iter().map(|member| member.body);
        let centre = median_point(bodies.clone().map(|body| body.position));
        let radius = quantile(bodies.clone().map(|body| (body.position - centre).norm()), 0.5);
        if radius == 0.0 || gap < ISOLATION * radius {
            return None;
        }
        let mass: f64 = bodies.clone().map(|body| body.mass).sum();
        let velocity = bodies.clone().map(|body| body.mass * body.velocity).sum::<Vec3>() / mass;
        let speed = quantile(bodies.map(|body| (body.velocity - velocity).norm()), 0.5);
        let is_bound = speed * speed < 2.0 * g * mass / radius;
        is_bound.then(|| Self { members: members.to_vec(), centre, velocity, mass, radius })
    }

    pub fn dispersion(&self, g: f64) -> f64 {
        virial_dispersion(g, self.mass, self.radius)
    }

    pub fn surrounds(&self, point: Vec3) -> bool {
        (point - self.centre).norm() < 3.0 * ISOLATION * self.radius
    }

    /// One over the time in which the two would pass each other on straight paths, or 0 if they part.
    pub fn passing_rate(&self, other: &Self) -> f64 {
        let (apart, velocity) = (other.centre - self.centre, other.velocity - self.velocity);
        let miss = apart.cross(&velocity).norm() / velocity.norm();
        if apart.dot(&velocity) < 0.0 {
            velocity.norm() / miss.hypot(self.radius + other.radius)
        } else {
            0.0
        }
    }

    pub fn binding_energy(&self, g: f64) -> f64 {
        self.mass * self.dispersion(g).powi(2) / 2.0
    }
}

/// Some of the sample, with the mass of those that are left out. Heavy bodies are all kept.
fn thinned(sample: &[Sampled]) -> Vec<Sampled> {
    let stride = sample.len().div_ceil(SEARCHED);
    let total: f64 = sample.iter().map(|each| each.body.mass).sum();
    let kept = sample.iter().enumerate().filter_map(|(index, &(mut each))| {
        if each.body.mass * SEARCHED as f64 > total * stride as f64 {
            return Some(each);
        }
        each.body.mass *= stride as f64;
        each.stands_for *= stride as f64;
        (index % stride == 0).then_some(each)
    });
    kept.collect()
}

/// The edges of the bodies' minimum spanning tree by Prim's method, the shortest first.
fn spanning_tree(bodies: &[Sampled]) -> Vec<(f64, usize, usize)> {
    let mut outside: Vec<_> = (1..bodies.len()).map(|body| (f64::INFINITY, 0, body)).collect();
    let (mut edges, mut newest) = (Vec::new(), 0);
    while !outside.is_empty() {
        for (length, from, body) in &mut outside {
            let apart = (bodies[*body].body.position - bodies[newest].body.position).norm();
            if apart < *length {
                (*length, *from) = (apart, newest);
            }
        }
        let nearest = (0..outside.len()).min_by(|&a, &b| outside[a].0.total_cmp(&outside[b].0));
        let edge = outside.swap_remove(nearest.unwrap_or(0));
        newest = edge.2;
        edges.push(edge);
    }
    edges.sort_by(|a, b| a.0.total_cmp(&b.0));
    edges
}

/// The smallest bound systems, by single-linkage clustering: friends of friends at every length.
pub fn find_bound_systems(sample: &[Sampled], g: f64) -> Vec<BoundSystem> {
    let bodies = thinned(sample);
    // A cluster's bodies, and whether a system has been found in it.
    let mut clusters: Vec<_> = (0..bodies.len()).map(|body| (vec![body], false)).collect();
    let (mut cluster_of, mut systems): (Vec<_>, _) = ((0..bodies.len()).collect(), Vec::new());
    let mut examine = |(members, is_found): &mut (Vec<usize>, bool), gap: f64| {
        if !*is_found && members.len() >= LEAST_MEMBERS {
            let members: Vec<_> = members.iter().map(|&body| bodies[body]).collect();
            let system = BoundSystem::of(&members, gap, g);
            *is_found = system.is_some();
            systems.extend(system);
        }
    };
    for (gap, a, b) in spanning_tree(&bodies) {
        let mut pair = [cluster_of[a], cluster_of[b]];
        pair.sort_by_key(|&cluster| clusters[cluster].0.len());
        pair.iter().for_each(|&cluster| examine(&mut clusters[cluster], gap));
        let [smaller, larger] = pair;
        let (members, is_found) = std::mem::take(&mut clusters[smaller]);
        members.iter().for_each(|&body| cluster_of[body] = larger);
        clusters[larger].0.extend(members);
        clusters[larger].1 |= is_found;
    }
    examine(&mut clusters[cluster_of[0]], f64::INFINITY);
    systems
}
