//! Friends-of-friends halos in a box (Davis et al., Astrophys. J. 292, 1985).
//!
//! Each rank searches a slab of the box, with copies of the bodies just above it. The first rank joins the
//! groups that have such a body in common.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::geometry::Vec3;
use crate::{Column, Particles, ranks};

/// Smaller groups are mostly chance.
const LEAST_MEMBERS: usize = 20;
/// How many cells' links are held at once.
const BATCH: usize = 1 << 18;

fn nearest_image(offset: Vec3, side: f64) -> Vec3 {
    offset.map(|x| {
        if x > side / 2.0 {
            x - side
        } else if x < -side / 2.0 {
            x + side
        } else {
            x
        }
    })
}

/// The first member of a member's set, where each has one of its set for a parent.
fn root(parents: &mut [usize], mut member: usize) -> usize {
    while parents[member] != member {
        (parents[member], member) = (parents[parents[member]], parents[member]);
    }
    member
}

fn join(parents: &mut [usize], members: [usize; 2]) {
    let [a, b] = members.map(|member| root(parents, member));
    parents[a.max(b)] = a.min(b);
}

/// The bodies with mass, sorted into cells so small that those in one are all friends.
struct Cells {
    side: f64,
    link: f64,
    per_side: u64,
    /// The number of each cell that has bodies, along x first, and where they start.
    keys: Vec<u64>,
    starts: Vec<usize>,
    /// Where each plane's keys start.
    planes: Vec<usize>,
    rows: Vec<u32>,
    positions: Vec<Vec3>,
}

impl Cells {
    fn of(bodies: &Particles, side: f64, link: f64) -> Self {
        let massive =
            (0..bodies.len() as u32).into_par_iter().filter(|&row| bodies.mass[row as usize] > 0.0);
        let per_side = (3f64.sqrt() * side / link).ceil() as u64;
        let position =
            |row: u32| Vec3::from(bodies.position[row as usize]).map(|x| x.rem_euclid(side));
        let key = |row| {
            position(row).iter().rev().fold(0, |key, x| {
                key * per_side + ((x / side * per_side as f64) as u64).min(per_side - 1)
            })
        };
        let mut sorted: Vec<_> = massive.map(|row| (key(row), row)).collect();
        sorted.par_sort_unstable();
        let mut starts: Vec<_> =
            (0..sorted.len()).filter(|&k| k == 0 || sorted[k].0 != sorted[k - 1].0).collect();
        let keys: Vec<_> = starts.iter().map(|&start| sorted[start].0).collect();
        starts.push(sorted.len());
        let planes = (0..=per_side)
            .map(|z| keys.partition_point(|&key| key < z * per_side * per_side))
            .collect();
        let (rows, positions) = sorted.par_iter().map(|&(_, row)| (row, position(row))).unzip();
        Self { side, link, per_side, keys, starts, planes, rows, positions }
    }

    fn places(&self, cell: usize) -> std::ops::Range<usize> {
        self.starts[cell]..self.starts[cell + 1]
    }

    fn are_linked(&self, a: usize, b: usize) -> bool {
        let are_friends = |p: &Vec3, q: &Vec3| {
            nearest_image(p - q, self.side).norm_squared() < self.link * self.link
        };
        self.positions[self.places(a)]
            .iter()
            .any(|p| self.positions[self.places(b)].iter().any(|q| are_friends(p, q)))
    }

    /// The cells within two of this one along each axis, in the half of that cube that comes after it, and a few more.
    fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> {
        let (n, key) = (self.per_side as i64, self.keys[cell] as i64);
        let lines = (2..15)
            .map(move |k| ((key / n + k % 5 - 2).rem_euclid(n), (key / (n * n) + k / 5) % n));
        lines.flat_map(move |(y, z)| {
            let (first, end) = (self.planes[z as usize], self.planes[z as usize + 1]);
            let spans =
                [-n, 0, n].map(|turn| ((key % n + turn - 2).max(0), (key % n + turn + 3).min(n)));
            spans.into_iter().filter(|(from, to)| from < to).flat_map(move |(from, to)| {
                let line = (z * n + y) * n;
                let start = first
                    + self.keys[first..end].partition_point(|&key| (key as i64) < line + from);
                (start..end).take_while(move |&other| (self.keys[other] as i64) < line + to)
            })
        })
    }

    /// For each cell, the first that friends join it to.
    fn roots(&self) -> Vec<usize> {
        let mut parents: Vec<_> = (0..self.keys.len()).collect();
        for first in (0..self.keys.len()).step_by(BATCH) {
            let links =
                (first..self.keys.len().min(first + BATCH)).into_par_iter().flat_map_iter(|cell| {
                    self.neighbours(cell)
                        .filter(move |&other| other != cell && self.are_linked(cell, other))
                        .map(move |other| [cell, other])
                });
            for link in links.collect::<Vec<_>>() {
                join(&mut parents, link);
            }
        }
        (0..parents.len()).map(|cell| root(&mut parents, cell)).collect()
    }
}

/// A body that has been sent to a slab's rank.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SlabBody {
    position: [f64; 3],
    velocity: [f64; 3],
    mass: f64,
    id: u64,
    /// Whether this is a copy, and whether any rank has one.
    is_copy: u32,
    is_copied: u32,
}

/// The bodies with mass that are in this rank's slab, or within a `link` above it.
fn slab_bodies(bodies: &Particles, side: f64, link: f64) -> Vec<SlabBody> {
    let count = ranks::count() as i64;
    let slab = |z: f64| (z / side * count as f64).floor() as i64;
    let sent = (0..bodies.len()).filter(|&row| bodies.mass[row] > 0.0).flat_map(|row| {
        let (position, velocity, mass) =
            (bodies.position[row], bodies.velocity[row], bodies.mass[row]);
        let own = slab(position[2]);
        let lowest = slab(position[2] - link).max(own + 1 - count);
        (lowest..=own).map(move |slab| {
            let (is_copy, is_copied) = ((slab < own).into(), (lowest < own).into());
            (
                slab.rem_euclid(count) as usize,
                SlabBody { position, velocity, mass, id: bodies.wide_id(row), is_copy, is_copied },
            )
        })
    });
    ranks::route(sent).0
}

/// The sums over some friends. Their moment is about the place of one of them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Group {
    members: f64,
    mass: f64,
    place: [f64; 3],
    moment: [f64; 3],
    momentum: [f64; 3],
}

impl Group {
    fn add(&mut self, other: Self, side: f64) {
        let moment = Vec3::from(other.moment)
            + other.mass * nearest_image(Vec3::from(other.place) - Vec3::from(self.place), side);
        (self.members, self.mass) = (self.members + other.members, self.mass + other.mass);
        self.moment = (Vec3::from(self.moment) + moment).into();
        self.momentum = (Vec3::from(self.momentum) + Vec3::from(other.momentum)).into();
    }
}

/// The groups that may be halos or parts of them, each with the ids of its bodies that another rank has too.
/// `slab_bodies` describes the `bodies`, or is empty on a rank that is alone.
fn groups(
    bodies: &Particles,
    slab_bodies: &[SlabBody],
    side: f64,
    link: f64,
) -> Vec<(Group, Vec<u64>)> {
    let cells = Cells::of(bodies, side, link);
    let mut by_root: Vec<_> = cells.roots().into_iter().zip(0..).collect();
    by_root.par_sort_unstable();
    let groups = by_root.par_chunk_by(|a, b| a.0 == b.0).filter_map(|own| {
        let first = cells.positions[cells.starts[own[0].1]];
        let (mut group, mut shared) =
            (Group { place: first.into(), ..Group::zeroed() }, Vec::new());
        for place in own.iter().flat_map(|&(_, cell)| cells.places(cell)) {
            let (body, slab_body) = (
                bodies.get(cells.rows[place] as usize),
                slab_bodies.get(cells.rows[place] as usize),
            );
            shared.extend(slab_body.filter(|it| it.is_copied == 1).map(|it| it.id));
            if slab_body.is_none_or(|it| it.is_copy == 0) {
                let (place, momentum) =
                    (cells.positions[place].into(), (body.mass * body.velocity).into());
                group.add(
                    Group { members: 1.0, mass: body.mass, place, moment: [0.0; 3], momentum },
                    side,
                );
            }
        }
        (group.members >= LEAST_MEMBERS as f64 || !shared.is_empty()).then_some((group, shared))
    });
    groups.collect()
}

/// Every rank's groups on the first rank, where those that have a body in common are made one.
fn joined(own: Vec<(Group, Vec<u64>)>, side: f64) -> Vec<Group> {
    let numbers = ranks::before(own.len()) as u64..;
    let shared =
        numbers.zip(&own).flat_map(|(number, (_, ids))| ids.iter().map(move |&id| [id, number]));
    let shared = ranks::gather(&shared.collect::<Vec<_>>());
    let mut all = ranks::gather(&Vec::from_iter(own.iter().map(|(group, _)| *group)));
    let (mut parents, mut first_with) = (Vec::from_iter(0..all.len()), HashMap::new());
    for [id, number] in shared {
        join(&mut parents, [*first_with.entry(id).or_insert(number), number].map(|it| it as usize));
    }
    for number in 0..all.len() {
        let (first, group) = (root(&mut parents, number), all[number]);
        if first != number {
            all[first].add(group, side);
            all[number].members = 0.0;
        }
    }
    all
}

/// Each halo's mass, members, centre of mass and velocity, the heaviest first. The `linking_length` is a part of the
/// mean spacing of the bodies with mass.
pub fn halos(bodies: &Particles, side: f64, linking_length: f64) -> Vec<Column> {
    let massive = ranks::total(bodies.mass.par_iter().filter(|&&mass| mass > 0.0).count());
    let link = linking_length * side / (massive.max(1) as f64).cbrt();
    let own = if ranks::is_divided() {
        let slab_bodies = slab_bodies(bodies, side, link);
        let (position, velocity, mass) =
            slab_bodies.iter().map(|it| (it.position, it.velocity, it.mass)).collect();
        let id = (0..slab_bodies.len() as u32).collect();
        groups(
            &Particles { id, position, velocity, mass, ..Particles::default() },
            &slab_bodies,
            side,
            link,
        )
    } else {
        groups(bodies, &[], side, link)
    };
    let halos = joined(own, side).into_iter().filter(|it| it.members >= LEAST_MEMBERS as f64);
    let halos = halos.map(|Group { members, mass, place, moment, momentum }| {
        let at = (Vec3::from(place) + Vec3::from(moment) / mass).map(|x| x.rem_euclid(side));
        let v = Vec3::from(momentum) / mass;
        [mass, members, at.x, at.y, at.z, v.x, v.y, v.z]
    });
    let mut halos: Vec<_> = halos.collect();
    halos.sort_by(|a, b| b[0].total_cmp(&a[0]));
    let names = ["mass", "members", "x", "y", "z", "vx", "vy", "vz"].into_iter().enumerate();
    names
        .map(|(k, name)| Column {
            is_whole: name == "members",
            ..Column::new(name, halos.iter().map(|halo| halo[k]).collect())
        })
        .collect()
}
