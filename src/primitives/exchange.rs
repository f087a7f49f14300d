//! Keeping each particle on the rank that owns its place, with copies on those that it is near: the host for
//! `cl/lib/exchange.cl`. It knows no physics.

use std::cell::Cell;
use std::ops::Range;

use super::decomposition::{
    Decomposition, KEY_BITS, MOST_COUNT_OVER_MEAN, Sample, Workload, density_in, grain_of,
    regions_of,
};
use super::messages::send_to_ranks;
use super::regions::{Region, Regions};
use super::sort::Sort;
use super::store::{ParticleStore, Population};
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Tuning, Value, Work, kernel_structs};
use crate::geometry::{Cuboid, Domain, Float3, Float4, Vec3, float3};
use crate::{Result, ranks};

/// The most particles that one rank samples for a decomposition, and the most that all the ranks do together.
const SAMPLES: usize = 1 << 15;
const ALL_SAMPLES: usize = 1 << 21;
/// Space is divided again once a rank's weight is this many times the mean, or its particles this many times their
/// limit.
const MOST_IMBALANCE: f64 = 1.04;
/// Particles that have just been loaded may all have to move. They go in this many rounds, so that messages stay small.
const ROUNDS: usize = 16;
/// The number of consecutive sorted particles that are classified together. It is a whole number of clusters.
pub const RUN: usize = 16;

kernel_structs! {
    struct Space in "lib/exchange.cl" {
        low: Float3,
        high: Float3,
        period: Float3,
        density: f32,
        reach: f32,
        short_reach: f32,
        rank: u32,
        ranks: u32,
        grain: u32,
        _padding: [u32; 2],
    }
}

/// Which particles a kernel that takes `PASS_ARGUMENTS` is launched for, as in `cl/lib/roles.cl`.
#[derive(Clone, Copy)]
pub enum Role {
    Interior = 1,
    Boundary = 2,
}

/// Which of the other ranks' particles a family needs copies of.
#[derive(Clone, Copy)]
pub struct Halo {
    /// Where most of the particles are, in the device's coordinates.
    pub domain: Domain,
    /// A rank gets copies of the particles within this distance of its region. It is 0 for none.
    pub reach: f64,
    /// The same for the particles that the family has marked in `short_reach_flags`.
    pub short_reach: f64,
    /// The farthest that a particle moves between `classify` and `run`.
    pub travel: f64,
    /// The places that are kept free after the halo, for particles that are born.
    pub headroom: usize,
}

impl Halo {
    /// One that has the same reach for every particle, and none that moves or is born during an exchange.
    pub fn within(domain: Domain, reach: f64) -> Self {
        Self { domain, reach, short_reach: reach, travel: 0.0, headroom: 0 }
    }
}

/// Particles that are never exchanged but add to a rank's work, such as those of walls.
pub struct FixedParticles {
    pub places: Buffer<Float4>,
    /// The work that each takes, as a fraction of an ordinary particle's.
    pub work: f64,
    /// Those from this index on are on every rank, so they do not affect the decomposition.
    pub first_replicated: usize,
}

/// After an exchange, a store's living particles are the rank's own, and its halo follows them.
pub struct Exchange {
    pub halo: Halo,
    pub fixed_particles: Option<FixedParticles>,
    /// The number of particles in the store, including the halo.
    pub present: Buffer<Population>,
    pub roles: Buffer<u8>,
    has_short_reach: Buffer<u8>,
    /// Which particles stay. While an exchange is under way, a family may clear the flags of any that it drops.
    pub keep: Buffer<u32>,
    /// The key at which each of the decomposition's cells starts.
    pub cells: Buffer<u64>,
    splitters: Buffer<u64>,
    /// The decomposition's `blend`.
    blend: Buffer<f32>,
    /// The side, in the curve's cells, of the largest cubes that no boundary between those cells cuts. Keys need be no
    /// finer than that. `splitters_grain` is the same for the boundaries between ranks.
    pub cells_grain: Cell<u32>,
    splitters_grain: Cell<u32>,
    regions: Buffer<Region>,
    list: Sort<u64>,
    counts: Buffer<u32>,
    /// The migrants and then the halo copies: first those that are sent, and later those that have come.
    message: Buffer<u32>,
    program: Program,
}

impl Exchange {
    /// An exchange for a store of about `count` particles, or None if the run has one rank.
    pub fn declare(layout: &mut Layout, tuning: Tuning, halo: Halo, count: usize) -> Option<Self> {
        ranks::is_divided().then(|| Self {
            halo,
            fixed_particles: None,
            cells_grain: Cell::new(1),
            splitters_grain: Cell::new(1),
            present: layout.state("exchange.present", 1),
            cells: layout.state("exchange.cells", 0),
            splitters: layout.state("exchange.splitters", ranks::count()),
            blend: layout.state("exchange.blend", 1),
            roles: layout.scratch("exchange.roles", count),
            keep: layout.scratch("exchange.keep", count),
            regions: layout.scratch("exchange.regions", 0),
            list: Sort::declare(layout, tuning, count / ROUNDS),
            counts: layout.scratch("exchange.counts", 2 * ranks::count() + 1),
            message: layout.scratch("exchange.message", 0),
            has_short_reach: layout.scratch("exchange.has_short_reach", count.div_ceil(RUN)),
            program: Program::new("lib/exchange.cl")
                .with("KEY_BITS", KEY_BITS)
                .with("RUN", RUN as u32),
        })
    }

    fn space(&self, [reach, short_reach]: [f64; 2]) -> Value<Space> {
        let domain @ Domain { bounds, .. } = self.halo.domain;
        Value(Space {
            low: float3(bounds.low()),
            high: float3(bounds.high()),
            period: float3(domain.periods()),
            density: density_in(&bounds) as f32,
            reach: (1.001 * reach) as f32,
            short_reach: (1.001 * short_reach) as f32,
            rank: ranks::rank() as u32,
            ranks: ranks::count() as u32,
            grain: self.splitters_grain.get(),
            _padding: [0; 2],
        })
    }

    /// The parts of the domain that the ranks own.
    pub fn regions(&self, on: &Compute) -> Result<Regions> {
        Ok(regions_of(&on.read(&self.splitters)?, &self.halo.domain.bounds))
    }

    /// Rebuilds what follows from the decomposition, and returns the box that holds this rank's region and its halo.
    pub fn resume(&self, on: &Compute) -> Result<Cuboid> {
        let (regions, Halo { domain, reach, .. }) = (self.regions(on)?, self.halo);
        on.replace(&self.regions, &regions.0)?;
        self.cells_grain.set(grain_of(&on.read(&self.cells)?));
        self.splitters_grain.set(grain_of(&on.read(&self.splitters)?));
        Ok(regions
            .bounds_of(ranks::rank())
            .unwrap_or(domain.bounds)
            .grown(Vec3::repeat(2.0 * reach)))
    }

    /// Whether the ranks' loads are uneven enough to be worth dividing again, given the `work` that this one's particles took.
    pub fn is_uneven(&self, on: &Compute, store: &ParticleStore, work: f64) -> Result<bool> {
        let own = Workload { work, count: store.live(on)? as f64 };
        let each = ranks::each(Workload::total(
            [own].into_iter().chain(self.fixed().map(|(_, load)| load)),
        ));
        let (all, blend) = (Workload::total(each.iter().copied()), on.read(&self.blend)?[0].into());
        let excess = |part: Workload| {
            part.weight(blend).max(part.count / MOST_COUNT_OVER_MEAN) * each.len() as f64
        };
        Ok(each.iter().any(|load| excess(load.part_of(all)) > MOST_IMBALANCE))
    }

    /// The positions of the fixed particles, and their workload.
    fn fixed(&self) -> Option<(&Buffer<Float4>, Workload)> {
        let FixedParticles { places, work, first_replicated } = self.fixed_particles.as_ref()?;
        let count = places.len().min(*first_replicated) as f64;
        Some((places, Workload { work: work * count, count }))
    }

    /// Cuts the curve afresh, given the `work` that this rank's particles took. The next exchange moves them.
    pub fn divide(
        &self,
        on: &Compute,
        store: &ParticleStore,
        places: &Buffer<Float4>,
        work: f64,
    ) -> Result<()> {
        let mut samples =
            self.sample(on, places, Workload { work, count: store.live(on)? as f64 })?;
        if let Some((places, load)) = self.fixed() {
            samples.extend(self.sample(on, places, load)?);
        }
        let Decomposition { cells, splitters, blend } =
            Decomposition::of(ranks::all_gather(&samples).0, ranks::count());
        on.write(&self.blend, &[blend as f32])?;
        on.replace(&self.cells, &cells)?;
        on.write(&self.splitters, &splitters)?;
        self.resume(on).map(drop)
    }

    /// Samples the particles at `places`, and shares their total workload evenly among the samples.
    fn sample(&self, on: &Compute, places: &Buffer<Float4>, all: Workload) -> Result<Vec<Sample>> {
        let own = all.count as usize;
        let count = own.min(SAMPLES).min(ALL_SAMPLES / ranks::count());
        self.list.resize(count);
        let arguments: [&dyn Arg; 5] = [
            &self.space([0.0; 2]),
            places,
            &Value(own as u32),
            &Value(count as u32),
            &self.list.keys,
        ];
        on.launch(&self.program, "exchange_sample", Work::Items(count), &arguments)?;
        let load = Workload { work: all.work / count as f64, count: all.count / count as f64 };
        Ok(on.read(&self.list.keys)?.into_iter().map(|key| Sample { key, load }).collect())
    }

    /// Divides particles that have just been loaded, and takes each to its rank. `places` finds their positions.
    pub fn distribute(
        &self,
        on: &Compute,
        store: &ParticleStore,
        places: impl Fn() -> Result<Buffer<Float4>>,
        spare: &Buffer<u8>,
    ) -> Result<()> {
        let (loaded, mut stayed) = (store.live(on)?, 0);
        self.divide(on, store, &places()?, loaded as f64)?;
        for round in 0..ROUNDS {
            let offered = loaded * (round + 1) / ROUNDS - loaded * round / ROUNDS;
            self.offer(on, store, stayed..stayed + offered)?;
            stayed +=
                offered - self.transfer(on, store, (&places()?, [0.0; 2]), spare, || Ok(()))?;
        }
        self.settle(on, store, &places()?, spare)
    }

    /// An exchange with no work to overlap, of particles that are in the store's order.
    pub fn settle(
        &self,
        on: &Compute,
        store: &ParticleStore,
        places: &Buffer<Float4>,
        spare: &Buffer<u8>,
    ) -> Result<()> {
        self.offer(on, store, 0..store.capacity())?;
        self.transfer(on, store, (places, [self.halo.reach; 2]), spare, || Ok(())).map(drop)
    }

    /// Marks the `offered` particles as the only ones that the next transfer may send.
    fn offer(&self, on: &Compute, store: &ParticleStore, offered: Range<usize>) -> Result<()> {
        let [capacity, first, end] =
            &[store.capacity(), offered.start, offered.end].map(|it| Value(it as u32));
        self.roles.resize(store.capacity());
        on.launch(
            &self.program,
            "exchange_offer",
            Work::Items(store.capacity()),
            &[&store.population, capacity, first, end, &self.roles],
        )
    }

    /// Finds the `roles` of the particles, which are at `sorted` once they are put in this `order`.
    pub fn classify(
        &self,
        on: &Compute,
        store: &ParticleStore,
        order: &Buffer<u32>,
        sorted: &Buffer<Float4>,
    ) -> Result<()> {
        let Self { halo, present, roles, regions, .. } = self;
        roles.resize(store.capacity());
        on.launch(
            &self.program,
            "exchange_classify",
            Work::Items(roles.len().div_ceil(RUN)),
            &[
                &self.space([halo.reach + halo.travel; 2]),
                regions,
                &Value(regions.len() as u32),
                &store.population,
                present,
                &Value(roles.len() as u32),
                order,
                sorted,
                roles,
            ],
        )
    }

    /// A flag for each `RUN` of the sorted particles, resized to fit the store. After `classify`, a family may set
    /// the flags of the runs that other ranks need only within the halo's `short_reach`.
    pub fn short_reach_flags(&self, store: &ParticleStore) -> &Buffer<u8> {
        self.has_short_reach.resize(store.capacity().div_ceil(RUN));
        &self.has_short_reach
    }

    /// Sends off the boundary particles, which are at `places`, and replaces the halo. `interior` submits the work
    /// that is to be done while they travel. `spare` is scratch that it may overwrite once that is done.
    pub fn run(
        &self,
        on: &Compute,
        store: &ParticleStore,
        places: &Buffer<Float4>,
        spare: &Buffer<u8>,
        interior: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let reaches = [self.halo.reach, self.halo.short_reach];
        self.transfer(on, store, (places, reaches), spare, interior).map(drop)
    }

    /// Sends the migrants and the halo copies, and stores those that arrive. Returns how many particles have left.
    fn transfer(
        &self,
        on: &Compute,
        store: &ParticleStore,
        (places, reaches): (&Buffer<Float4>, [f64; 2]),
        spare: &Buffer<u8>,
        interior: impl FnOnce() -> Result<()>,
    ) -> Result<usize> {
        let (counts, words) = (self.route(on, store, places, reaches)?, store.packed_words());
        store.pack(on, &self.list.keys, &self.message)?;
        let lengths = Vec::from_iter(counts.iter().map(|count| count * words));
        let received = send_to_ranks(on.overlapping(interior)?, &self.message, &lengths)?;

        let length = spare.len();
        spare.resize(length.max(store.widest_bytes()));
        store.compact(on, &self.keep, spare)?;
        spare.resize(length);
        let (arrived, all) =
            (received[..ranks::count()].iter().sum::<usize>() / words, self.message.len() / words);
        let kept = store.live(on)?;
        store.resize(kept + all + self.halo.headroom);
        store.unpack(on, &self.message, kept)?;
        let [arrived, all] = &[arrived, all].map(|count| Value(count as u32));
        let arguments: [&dyn Arg; 4] = [arrived, all, &store.population, &self.present];
        on.launch(&self.program, "exchange_admit", Work::Items(1), &arguments)?;
        Ok(counts[..ranks::count()].iter().sum())
    }

    /// Lists the places to send, by message and then in order, and returns how many each message has.
    fn route(
        &self,
        on: &Compute,
        store: &ParticleStore,
        places: &Buffer<Float4>,
        reaches: [f64; 2],
    ) -> Result<Vec<usize>> {
        let (Self { splitters, regions, roles, keep, counts, list, .. }, capacity) =
            (self, store.capacity());
        keep.resize(capacity);
        let has_short_reach = self.short_reach_flags(store);
        let mut room = list.keys.len() + list.keys.len() / 8 + 1024;
        loop {
            list.resize(room);
            on.clear(counts)?;
            let [region_count, capacity, listed] =
                &[regions.len(), capacity, room].map(|it| Value(it as u32));
            on.launch(
                &self.program,
                "exchange_route",
                Work::Items(keep.len()),
                &[
                    &self.space(reaches),
                    splitters,
                    regions,
                    region_count,
                    places,
                    roles,
                    has_short_reach,
                    capacity,
                    &store.population,
                    keep,
                    counts,
                    listed,
                    &list.keys,
                ],
            )?;
            let mut found =
                Vec::from_iter(on.read(counts)?.into_iter().map(|count| count as usize));
            match found.pop().unwrap_or(0) {
                needed if needed > room => room = needed,
                needed => {
                    list.resize(needed);
                    return list.run(on, (found.len() as u64) << 32).map(|()| found);
                }
            }
        }
    }
}
