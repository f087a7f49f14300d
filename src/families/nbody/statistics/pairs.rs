//! The closest pairs among the listed bodies.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::encounters::Encounter;
use crate::families::nbody::initial_conditions::InitialConditions;
use crate::families::nbody::models::members;
use crate::geometry::Vec3;
use crate::particles::Particle;

/// How many neighbours along a line each body is compared with. A hard binary among N bodies is
/// about 1 / N of their extent across, which is also their spacing along the line.
const LOOK_AHEAD: usize = 32;

/// The pair whose separation is the smallest part of its distance from the origin, and so the most rounded.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ClosePair {
    pub ids: [usize; 2],
    pub separation: f64,
    /// From the origin of the device's coordinates.
    pub distance: f64,
}

/// The bound pairs that orbit faster than the bodies round them move.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct HardBinaries {
    pub count: usize,
    /// The closest of them.
    pub ids: [usize; 2],
    pub separation: f64,
    pub pericentre: Encounter,
}

/// The bodies that no model draws, with their ids, in order along a line.
pub struct ListedBodies(Vec<(Particle, usize)>);

impl ClosePair {
    /// The softened separation, as a part of the distance from the origin.
    pub fn resolution(&self, softening: f64) -> f64 {
        self.separation.hypot(softening) / self.distance.max(f64::MIN_POSITIVE)
    }
}

impl ListedBodies {
    pub fn of(initial: InitialConditions) -> Self {
        let mut bodies = Vec::new();
        for (index, ids) in initial.id_ranges().enumerate() {
            if initial.bodies[index].model.is_none() {
                bodies.extend(members(initial, index, 0, usize::MAX).into_iter().zip(ids.start..));
            }
        }
        // The line is slanted, so that a lattice's bodies do not all tie.
        let along = |body: &Particle| body.position.dot(&Vec3::new(1.0, 0.618_034, 0.414_214));
        bodies.par_sort_unstable_by(|a, b| along(&a.0).total_cmp(&along(&b.0)).then(a.1.cmp(&b.1)));
        Self(bodies)
    }

    /// Tracers do not pull on each other, so two of them are no pair.
    fn pairs(&self) -> impl ParallelIterator<Item = (&Particle, &Particle, [usize; 2])> {
        self.0.par_iter().enumerate().flat_map_iter(|(place, (a, id))| {
            let ahead = self.0[place + 1..].iter().take(LOOK_AHEAD);
            let pulling = ahead.filter(|(b, _)| a.mass + b.mass > 0.0);
            pulling.map(move |(b, other)| (a, b, [*id.min(other), *id.max(other)]))
        })
    }

    /// The pair with the finest `resolution`, if any is finer than `coarsest`.
    pub fn closest(&self, origin: Vec3, softening: f64, coarsest: f64) -> Option<ClosePair> {
        let close = self.pairs().filter_map(|(a, b, ids)| {
            let (apart, distance) = (a.position - b.position, (a.position - origin).amax());
            (apart.amax() <= coarsest * distance).then(|| ClosePair {
                ids,
                separation: apart.norm(),
                distance,
            })
        });
        close.min_by(|a, b| {
            a.resolution(softening).total_cmp(&b.resolution(softening)).then(a.ids.cmp(&b.ids))
        })
    }

    /// `dispersion` is the usual speed of the bodies about their centre.
    pub fn hard_binaries(&self, g: f64, dispersion: f64) -> Option<HardBinaries> {
        let binaries = self.pairs().filter_map(|(a, b, ids)| {
            let (apart, gm) = (a.position - b.position, g * (a.mass + b.mass));
            if apart.amax() * dispersion * dispersion > gm {
                return None;
            }
            let separation = apart.norm();
            let relative2 = (a.velocity - b.velocity).norm_squared();
            // G M over the semi-major axis, which is the orbit's mean square speed.
            let speed2 = 2.0 * gm / separation - relative2;
            // Chance neighbours in a cold flow are bound too, but they move together.
            let is_orbiting = relative2 > 0.01 * speed2;
            let pericentre = Encounter::of_pair(g, *a, *b);
            (speed2 > 2.0 * dispersion * dispersion && is_orbiting && pericentre.is_finite())
                .then_some(HardBinaries { count: 1, ids, separation, pericentre })
        });
        binaries.reduce_with(|a, b| {
            let closer = if (a.separation, a.ids) < (b.separation, b.ids) { a } else { b };
            HardBinaries { count: a.count + b.count, ..closer }
        })
    }
}
