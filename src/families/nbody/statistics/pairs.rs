//! The closest pairs among the listed bodies.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::encounters::Encounter;
use crate::families::nbody::initial_conditions::InitialConditions;
use crate::families::nbody::models::from_file;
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

/// The bodies that no model draws.
pub struct ListedBodies<'a> {
    /// In order along a line.
    points: Vec<Point>,
    /// Each group's ids, and how to find the body that has one of them.
    groups: Vec<(Range<usize>, BodyWithId<'a>)>,
}

type BodyWithId<'a> = Box<dyn Fn(usize) -> Particle + Sync + 'a>;

/// As much of a body as it takes to pass over nearly all of its neighbours.
struct Point {
    position: Vec3,
    mass: f64,
    id: usize,
}

impl ClosePair {
    /// The softened separation, as a part of the distance from the origin.
    pub fn resolution(&self, softening: f64) -> f64 {
        self.separation.hypot(softening) / self.distance.max(f64::MIN_POSITIVE)
    }
}

impl<'a> ListedBodies<'a> {
    pub fn of(initial: InitialConditions<'a>) -> Self {
        let (mut points, mut groups) = (Vec::new(), Vec::new());
        let each = initial.bodies.iter().zip(initial.id_ranges());
        for (group, ids) in each.filter(|(group, _)| group.model.is_none()) {
            let (listed, in_scene) = (group.listed.as_deref(), from_file(group));
            let body = move |row| in_scene(listed.map_or(Particle::default(), |it| it.get(row)));
            // A divided run may list only a sample of a file's rows.
            let (sampled, first) =
                (group.file_share.as_ref().map(|it| &it.sampled_rows), ids.start);
            points.par_extend((0..listed.map_or(1, |it| it.len())).into_par_iter().map(|row| {
                let Particle { position, mass, .. } = body(row);
                Point { position, mass, id: first + sampled.map_or(row, |rows| rows[row]) }
            }));
            let row = move |id| {
                sampled.map_or(id - first, |rows| rows.partition_point(|row| first + row < id))
            };
            groups.push((ids, Box::new(move |id| body(row(id))) as BodyWithId));
        }
        // The line is slanted, so that a lattice's bodies do not all tie.
        let along = |point: &Point| point.position.dot(&Vec3::new(1.0, 0.618_034, 0.414_214));
        points.par_sort_unstable_by(|a, b| along(a).total_cmp(&along(b)).then(a.id.cmp(&b.id)));
        Self { points, groups }
    }

    fn body(&self, id: usize) -> Particle {
        let (_, body) = &self.groups[self.groups.partition_point(|(ids, _)| ids.end <= id)];
        body(id)
    }

    /// The pairs that are within reach along every axis. `reach` gives the first body's, to which each unit of the second's
    /// mass adds `per_mass`. Tracers do not pull on each other, so two of them are no pair.
    fn pairs(
        &self,
        reach: impl Fn(&Point) -> f64 + Send + Sync,
        per_mass: f64,
    ) -> impl ParallelIterator<Item = (&Point, &Point, [usize; 2])> {
        self.points.par_iter().enumerate().flat_map_iter(move |(place, a)| {
            let (ahead, reach) = (self.points[place + 1..].iter().take(LOOK_AHEAD), reach(a));
            let near = ahead.filter(move |b| {
                let is_near =
                    |k: usize| (a.position[k] - b.position[k]).abs() <= reach + per_mass * b.mass;
                (0..3).all(is_near) && a.mass + b.mass > 0.0
            });
            near.map(move |b| (a, b, [a.id.min(b.id), a.id.max(b.id)]))
        })
    }

    /// The pair with the finest `resolution`, if any is finer than `coarsest`.
    pub fn closest(&self, origin: Vec3, softening: f64, coarsest: f64) -> Option<ClosePair> {
        let distance = |position: Vec3| (position - origin).amax();
        let close = self.pairs(|a| coarsest * distance(a.position), 0.0);
        let close = close.map(|(a, b, ids)| ClosePair {
            ids,
            separation: (a.position - b.position).norm(),
            distance: distance(a.position),
        });
        let close = close.map(|pair| (pair.resolution(softening), pair));
        let closest = close.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.ids.cmp(&b.1.ids)));
        closest.map(|(_, pair)| pair)
    }

    /// `dispersion` is the usual speed of the bodies about their centre.
    pub fn hard_binaries(&self, g: f64, dispersion: f64) -> Option<HardBinaries> {
        let per_mass = (g / (dispersion * dispersion)).min(f64::MAX);
        let binaries =
            self.pairs(move |a| per_mass * a.mass, per_mass).filter_map(|(a, b, ids)| {
                let (separation, gm) = ((a.position - b.position).norm(), g * (a.mass + b.mass));
                if separation == 0.0 {
                    return None;
                }
                let (a, b) = (self.body(a.id), self.body(b.id));
                let relative2 = (a.velocity - b.velocity).norm_squared();
                // G M over the semi-major axis, which is the orbit's mean square speed.
                let speed2 = 2.0 * gm / separation - relative2;
                // Chance neighbours in a cold flow are bound too, but they move together.
                let is_orbiting = relative2 > 0.01 * speed2;
                let pericentre = Encounter::of_pair(g, a, b);
                (speed2 > 2.0 * dispersion * dispersion && is_orbiting && pericentre.is_finite())
                    .then_some(HardBinaries { count: 1, ids, separation, pericentre })
            });
        binaries.reduce_with(|a, b| {
            let closer = if (a.separation, a.ids) < (b.separation, b.ids) { a } else { b };
            HardBinaries { count: a.count + b.count, ..closer }
        })
    }
}
