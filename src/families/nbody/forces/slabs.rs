//! Sharing a box's mesh among the ranks, each of which has a slab of its planes.

use std::ops::Range;

use crate::compute::kernel_structs;
use crate::families::nbody::device::Real;
use crate::families::nbody::force_split::SIDE;
use crate::numeric::consecutive_ranges;
use crate::ranks;

/// The planes below a body's own that its splines reach, and those above.
const BELOW: usize = 2;
const ABOVE: usize = 3;

kernel_structs! {
    pub struct Slab in "nbody/forces/mesh.cl" {
        first: u32,
        pub planes: u32,
        own_first: u32,
        own: u32,
        first_row: u32,
        pub rows: u32,
    }
}

impl Slab {
    /// A rank's part of a mesh that has so many cells along each `side`.
    pub fn of(rank: usize, side: usize) -> Self {
        let own = ranks::share_for(rank, side);
        let (first, planes) = match own.len() {
            0 => (0, 0),
            some if some + BELOW + ABOVE >= side => (0, side),
            some => ((own.start + side - BELOW) % side, some + BELOW + ABOVE),
        };
        let [first, planes, own_first, own] =
            [first, planes, own.start, own.len()].map(|it| it as u32);
        Self { first, planes, own_first, own, first_row: own_first, rows: own }
    }

    /// The cells of a plane that are in its rows.
    fn part_of_plane(&self, side: usize) -> Range<usize> {
        self.first_row as usize * side..(self.first_row + self.rows) as usize * side
    }

    /// Where each of its planes is in the whole mesh.
    fn heights(self, side: usize) -> impl Iterator<Item = usize> {
        (self.first..self.first + self.planes).map(move |plane| plane as usize % side)
    }
}

fn all_slabs(side: usize) -> impl Iterator<Item = Slab> {
    (0..ranks::count()).map(move |rank| Slab::of(rank, side))
}

/// Where bodies went when they were sent to the ranks whose slabs they are in.
pub struct SlabRouting {
    /// The rank that each of this one's went to.
    destinations: Vec<u32>,
    /// How many came here from each rank.
    arrivals: Vec<usize>,
}

impl SlabRouting {
    /// Sends each body to its slab's rank, and returns those that are in this rank's slab too.
    pub fn send<R: Real>(mut bodies: Vec<[R; 4]>, side: usize) -> (Self, Vec<[R; 4]>) {
        // After a blow-up, a body must still be within the slab that it is sent to.
        let is_lost = |body: &&mut [R; 4]| !(0.0..=SIDE).contains(&body[2].into().abs());
        bodies.iter_mut().filter(is_lost).for_each(|body| body[2] = R::of(0.0));
        let plane = |body: &[R; 4]| {
            ((body[2].into() * side as f64 / SIDE).floor() as isize).rem_euclid(side as isize)
        };
        let destinations = Vec::from_iter(
            bodies.iter().map(|body| ranks::holder_of(plane(body) as usize, side) as u32),
        );
        let (arrived, arrivals) =
            ranks::route(destinations.iter().map(|&rank| rank as usize).zip(bodies));
        (Self { destinations, arrivals }, arrived)
    }

    /// Sends back the `fields` of the slab's bodies, and returns those of this rank's own.
    pub fn send_back<R: Real>(self, fields: &[[R; 4]]) -> Vec<[R; 4]> {
        let (returned, lengths) = ranks::all_to_all(fields, &self.arrivals);
        let mut next: Vec<_> = consecutive_ranges(lengths).map(|run| run.start).collect();
        let own = self.destinations.iter().map(|&rank| {
            next[rank as usize] += 1;
            returned[next[rank as usize] - 1]
        });
        own.collect()
    }
}

/// Turns the ranks' slabs of planes into this rank's rows of every plane. Where slabs overlap, they are added up.
pub fn planes_to_rows(planes: &[f32], side: usize) -> Vec<f32> {
    let (mut sent, mut lengths) = (Vec::with_capacity(planes.len()), Vec::new());
    for slab in all_slabs(side) {
        planes.chunks(side * side).for_each(|plane| sent.extend(&plane[slab.part_of_plane(side)]));
        lengths.push(planes.len() / side * slab.rows as usize);
    }
    let (received, _) = ranks::all_to_all(&sent, &lengths);
    let width = ranks::share(side).len() * side;
    let mut rows = vec![0.0; side * width];
    for (part, z) in
        received.chunks(width.max(1)).zip(all_slabs(side).flat_map(|slab| slab.heights(side)))
    {
        rows[z * width..].iter_mut().zip(part).for_each(|(cell, its)| *cell += its);
    }
    rows
}

/// Turns the ranks' rows back into this rank's slab.
pub fn rows_to_planes(rows: &[f32], side: usize) -> Vec<f32> {
    let (width, mut sent) = (rows.len() / side, Vec::with_capacity(rows.len()));
    all_slabs(side)
        .flat_map(|slab| slab.heights(side))
        .for_each(|z| sent.extend(&rows[z * width..][..width]));
    let (received, _) = ranks::all_to_all(
        &sent,
        &Vec::from_iter(all_slabs(side).map(|slab| slab.planes as usize * width)),
    );
    let (mut planes, mut rest) = (vec![0.0; received.len()], &received[..]);
    for part in all_slabs(side).map(|slab| slab.part_of_plane(side)) {
        for plane in planes.chunks_mut(side * side) {
            plane[part.clone()]
                .copy_from_slice(rest.split_off(..part.len()).expect("each rank sent its rows"));
        }
    }
    planes
}
