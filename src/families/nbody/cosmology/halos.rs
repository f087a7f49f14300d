//! Friends-of-friends halos in a box (Davis et al., Astrophys. J. 292, 1985).

use rayon::prelude::*;

use crate::geometry::Vec3;
use crate::{Column, Particles};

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
    fn of(bodies: &Particles, side: f64, linking_length: f64) -> Self {
        let massive =
            (0..bodies.len() as u32).into_par_iter().filter(|&row| bodies.mass[row as usize] > 0.0);
        let link = linking_length * side / (massive.clone().count().max(1) as f64).cbrt();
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
        let root = |parents: &mut [usize], mut cell: usize| {
            while parents[cell] != cell {
                (parents[cell], cell) = (parents[parents[cell]], parents[cell]);
            }
            cell
        };
        for first in (0..self.keys.len()).step_by(BATCH) {
            let links =
                (first..self.keys.len().min(first + BATCH)).into_par_iter().flat_map_iter(|cell| {
                    self.neighbours(cell)
                        .filter(move |&other| other != cell && self.are_linked(cell, other))
                        .map(move |other| [cell, other])
                });
            for link in links.collect::<Vec<_>>() {
                let [a, b] = link.map(|cell| root(&mut parents, cell));
                parents[a.max(b)] = a.min(b);
            }
        }
        (0..parents.len()).map(|cell| root(&mut parents, cell)).collect()
    }
}

/// Each halo's mass, members, centre of mass and velocity, the heaviest first. The `linking_length` is a part of the
/// mean spacing of the bodies with mass.
pub fn halos(bodies: &Particles, side: f64, linking_length: f64) -> Vec<Column> {
    let cells = Cells::of(bodies, side, linking_length);
    let mut by_root: Vec<_> = cells.roots().into_iter().zip(0..).collect();
    by_root.par_sort_unstable();
    let halos = by_root.par_chunk_by(|a, b| a.0 == b.0).filter_map(|own| {
        let places = own.iter().flat_map(|&(_, cell)| cells.places(cell));
        let members = Some(places.clone().count()).filter(|&count| count >= LEAST_MEMBERS)?;
        let first = cells.positions[cells.starts[own[0].1]];
        let (mut mass, mut moment, mut momentum) = (0.0, Vec3::zeros(), Vec3::zeros());
        for place in places {
            let body = bodies.get(cells.rows[place] as usize);
            mass += body.mass;
            moment += body.mass * nearest_image(cells.positions[place] - first, side);
            momentum += body.mass * body.velocity;
        }
        let (at, v) = ((first + moment / mass).map(|x| x.rem_euclid(side)), momentum / mass);
        Some([mass, members as f64, at.x, at.y, at.z, v.x, v.y, v.z])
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
