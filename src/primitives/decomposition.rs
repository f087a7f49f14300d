//! Cutting the Hilbert curve into one stretch for each rank, so that the work is even and no rank has too many
//! particles.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::regions::{Region, Regions};
use crate::geometry::{Cuboid, Vec3};

/// The bits of a key for each axis.
pub const KEY_BITS: u32 = 21;
const END: u64 = 1 << (3 * KEY_BITS);
/// A cell is halved until it has no more than this part of a rank's work.
const MOST_WORK_IN_A_CELL: f64 = 1.0 / 512.0;
/// A rank's memory grows with its particles, so it is given at most this many times the mean number.
pub const MOST_COUNT_OVER_MEAN: f64 = 1.25;

/// The work that some particles take, and their number. Both may instead be fractions of the whole run's.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Workload {
    pub work: f64,
    pub count: f64,
}

impl Workload {
    pub fn part_of(self, all: Self) -> Self {
        let count = self.count / all.count.max(1.0);
        Self { work: if all.work > 0.0 { self.work / all.work } else { count }, count }
    }

    /// The quantity that is balanced among the ranks: the work at a `blend` of 0, and the count at 1.
    pub fn weight(self, blend: f64) -> f64 {
        (1.0 - blend) * self.work + blend * self.count
    }

    pub fn total(each: impl Iterator<Item = Self>) -> Self {
        each.fold(Self::zeroed(), |a, b| Self { work: a.work + b.work, count: a.count + b.count })
    }
}

/// A sampled particle's key, with the workload of all the particles that it represents.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sample {
    pub key: u64,
    pub load: Workload,
}

pub struct Decomposition {
    /// The key at which each cell starts. A cell is a box, which is small where there are many particles.
    pub cells: Vec<u64>,
    /// The key at which each rank's cells start.
    pub splitters: Vec<u64>,
    /// The `blend` for `Workload::weight`. It is the least that gives no rank too many particles.
    pub blend: f64,
}

impl Decomposition {
    pub fn of(mut samples: Vec<Sample>, ranks: usize) -> Self {
        samples.par_sort_by_key(|sample| sample.key);
        let all = load_of(&samples);
        samples.iter_mut().for_each(|sample| sample.load = sample.load.part_of(all));
        let mut each =
            (0..8).map(|eighths| Self::with_blend(&samples, ranks, f64::from(eighths) / 8.0));
        let fitting =
            each.find(|it| it.largest_count(&samples) * ranks as f64 <= MOST_COUNT_OVER_MEAN);
        fitting.unwrap_or_else(|| Self::with_blend(&samples, ranks, 1.0))
    }

    fn with_blend(samples: &[Sample], ranks: usize, blend: f64) -> Self {
        let (each, mut cells) = (1.0 / ranks as f64, Vec::new());
        cut(0..END, samples, (blend, MOST_WORK_IN_A_CELL * each), &mut cells);
        let (mut splitters, mut done) = (vec![0], 0.0);
        for &(start, weight) in &cells {
            while splitters.len() < ranks && done + weight / 2.0 > each * splitters.len() as f64 {
                splitters.push(start);
            }
            done += weight;
        }
        splitters.resize(ranks, END);
        Self { cells: cells.into_iter().map(|(start, _)| start).collect(), splitters, blend }
    }

    /// The greatest count of any rank.
    fn largest_count(&self, samples: &[Sample]) -> f64 {
        let first_at = |&key: &u64| samples.partition_point(|sample| sample.key < key);
        let firsts = Vec::from_iter(self.splitters.iter().chain([&END]).map(first_at));
        firsts.windows(2).map(|ends| load_of(&samples[ends[0]..ends[1]]).count).fold(0.0, f64::max)
    }
}

fn load_of(samples: &[Sample]) -> Workload {
    Workload::total(samples.iter().map(|sample| sample.load))
}

/// Lists the start and the weight of the cells within some `keys`, which hold these samples.
fn cut(
    keys: Range<u64>,
    samples: &[Sample],
    (blend, most): (f64, f64),
    cells: &mut Vec<(u64, f64)>,
) {
    let (weight, middle) = (load_of(samples).weight(blend), keys.start.midpoint(keys.end));
    if weight <= most || samples.first().map(|it| it.key) == samples.last().map(|it| it.key) {
        return cells.push((keys.start, weight));
    }
    let (lower, upper) = samples.split_at(samples.partition_point(|sample| sample.key < middle));
    cut(keys.start..middle, lower, (blend, most), cells);
    cut(middle..keys.end, upper, (blend, most), cells);
}

/// The cell that has a key: the inverse of `hilbert_key` in `cl/lib/hilbert.cl`.
fn cell_at(key: u64) -> [u32; 3] {
    let gray = key ^ key >> 1;
    let mut cell = [2, 1, 0].map(|axis| {
        (0..KEY_BITS).map(|bit| ((gray >> (3 * bit + axis) & 1) as u32) << bit).sum::<u32>()
    });
    for bit in (1..KEY_BITS).map(|power| 1 << power) {
        for axis in (0..3).rev() {
            let differing =
                if cell[axis] & bit != 0 { 0 } else { (cell[0] ^ cell[axis]) & (bit - 1) };
            cell[0] ^= if cell[axis] & bit != 0 { bit - 1 } else { differing };
            cell[axis] ^= differing;
        }
    }
    cell
}

/// The boxes that some keys fill, measured in cells. A run of keys whose length is a power of two, and
/// divides its start, is one, two or four cubes that make a box.
fn boxes_of(mut keys: Range<u64>) -> impl Iterator<Item = Cuboid> {
    std::iter::from_fn(move || {
        let power = keys.start.trailing_zeros().min((keys.end - keys.start).checked_ilog2()?);
        let (side, run) = (1u32 << (power / 3), keys.start..keys.start + (1 << power));
        keys.start = run.end;
        let cube = |key| {
            let low = Vec3::from(cell_at(key).map(|k| f64::from(k / side * side)));
            Cuboid::new(low, low.add_scalar(side.into()))
        };
        (0..1 << (power % 3))
            .map(|k| cube(run.start + k * u64::from(side).pow(3)))
            .reduce(Cuboid::union)
    })
}

/// The side, in the curve's cells, of the largest cubes that none of these keys cuts.
pub fn grain_of(keys: &[u64]) -> u32 {
    1 << keys.iter().fold(KEY_BITS, |least, key| least.min(key.trailing_zeros() / 3))
}

/// The curve's cells in each unit of length, when its cube starts at the low corner of `bounds` and holds them.
pub fn density_in(bounds: &Cuboid) -> f64 {
    f64::from(1 << KEY_BITS) / bounds.size().max()
}

/// The parts of `bounds` that the ranks own.
pub fn regions_of(splitters: &[u64], bounds: &Cuboid) -> Regions {
    let ends = splitters.iter().skip(1).chain([&END]);
    let leaves = splitters.iter().zip(ends).enumerate().flat_map(|(rank, (&start, &end))| {
        boxes_of(start..end).filter_map(move |cells| {
            // A device's rounding may put a particle in the next cell.
            let cells = cells.grown(Vec3::repeat(1.0));
            let [low, high] =
                [cells.low(), cells.high()].map(|at| bounds.low() + at / density_in(bounds));
            Some(Region::new(Cuboid::new(low, high).intersection(bounds)?, rank, [0.0; 2]))
        })
    });
    Regions::over(&leaves.collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::primitives::random::Draws;

    fn key(k: usize) -> u64 {
        (Draws::new(1, 0, k).uniform().powi(3) * END as f64) as u64 + k as u64
    }

    #[test]
    fn keys_that_follow_one_another_are_cells_that_share_a_face() {
        for key in (0..200).map(key).chain((1..63).map(|power| (1 << power) - 1)) {
            let [here, next] = [key, key + 1].map(cell_at);
            assert_eq!((0..3).map(|axis| here[axis].abs_diff(next[axis])).sum::<u32>(), 1);
        }
    }

    #[test]
    fn the_boxes_of_a_stretch_have_its_volume() {
        for [start, end] in [[0, END], [5, 5], [3, 1000], [END / 3, END / 2 + 12_345]] {
            let volume: f64 = boxes_of(start..end).map(|it| it.volume()).sum();
            assert!((volume - (end - start) as f64).abs() <= 1e-12 * volume);
        }
    }

    /// Each of seven ranks' loads over their mean, where a particle's work depends on its key.
    fn loads(work_at: impl Fn(u64) -> f64) -> [Workload; 7] {
        let sample = |key| Sample { key, load: Workload { work: work_at(key), count: 1.0 } };
        let samples = Vec::from_iter((0..50_000).map(key).map(sample));
        let Decomposition { splitters, .. } = Decomposition::of(samples.clone(), 7);
        std::array::from_fn(|rank| {
            let own = samples
                .iter()
                .filter(|it| splitters.partition_point(|&start| start <= it.key) == rank + 1);
            let Workload { work, count } =
                Workload::total(own.map(|it| it.load)).part_of(load_of(&samples));
            Workload { work: 7.0 * work, count: 7.0 * count }
        })
    }

    #[test]
    fn each_rank_gets_an_even_part_of_uneven_work() {
        let loads = loads(|key| 1.0 + (key >> 60) as f64 / 8.0);
        assert!(loads.iter().all(|own| (own.work - 1.0).abs() < 0.005));
    }

    #[test]
    fn work_is_as_even_as_the_bound_on_particles_allows() {
        // The work rises from 1 to 8 along the curve, and the kth eighth ends after ∛(k / 8) of the keys. So the least
        // blend that keeps the bound is 6/8, which leaves the last rank 1.93 times the mean work. Even counts give 2.64.
        let loads = loads(|key| 1.0 + (key >> 60) as f64);
        assert!(loads.iter().all(|own| own.count < 1.251));
        assert!((loads[6].work / 1.93 - 1.0).abs() < 0.02, "{}", loads[6].work);
    }

    #[test]
    fn particles_that_take_no_work_do_not_all_go_to_one_rank() {
        // Half of the keys are in the first eighth of the curve. Even counts would give a rank twice the mean
        // work, and a blend of 7/8 gives it 16/9. The sample and the cells are each good to about 1%.
        let loads = loads(|key| f64::from(key >= END / 8));
        for Workload { work, count } in loads {
            assert!(count < 1.251 && work < 1.02 * 16.0 / 9.0, "{count} and {work}");
        }
    }
}
