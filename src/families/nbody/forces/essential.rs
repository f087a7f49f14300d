//! Exchanging the branches of their trees that ranks need of one another: the host for `cl/nbody/forces/essential.cl`.

use super::force::Targets;
use super::tree::Tree;
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Value, Work, kernel_structs};
use crate::families::nbody::device::{BodyArrays, Real};
use crate::geometry::{Cuboid, Float4};
use crate::numeric::consecutive_ranges;
use crate::primitives::{Exchange, KEY_BITS, Region, Regions, send_to_ranks};
use crate::{Result, ranks};

/// How many numbers bound a cell's targets: `EXTREMES` in the kernels.
const EXTREMES: usize = 8;
/// No tree is deeper than this. So many depths are submitted between looks at whether the last has been reached.
const DEEPEST: usize = 96;
const DEPTHS_AT_ONCE: usize = 32;
/// The bodies that one item bounds.
const RUN: usize = 32;
/// The vectors in a node.
const NODE: usize = 4;

kernel_structs! {
    pub struct WalkParameters in "nbody/forces/tolerance.cl" {
        pub first_group: u32,
        pub count: u32,
        pub root: u32,
        pub only_potential: u32,
        pub soft2: f32,
        pub tolerance: f32,
        pub far: f32,
    }

    struct Export in "nbody/forces/essential.cl" {
        node: u32,
        rank: u32,
        place: u32,
        link: u32,
    }
}

/// The arguments of one walk of the tree.
#[derive(Clone, Copy)]
pub struct Walk<'a, R> {
    pub bodies: &'a BodyArrays<R>,
    pub tree: &'a Tree<R>,
    pub targets: Targets,
    pub parameters: WalkParameters,
    pub calibration: &'a Buffer<f32>,
}

impl<R: Real> Walk<'_, R> {
    fn launch(
        &self,
        on: &Compute,
        kernel: &'static str,
        items: usize,
        arguments: &[&dyn Arg],
    ) -> Result<()> {
        on.launch(&self.program(), kernel, Work::Items(items), arguments)
    }

    fn program(&self) -> Program {
        self.targets
            .of(self.bodies.program("nbody/forces/essential.cl"))
            .with("KEY_BITS", KEY_BITS)
            .with("RUN", RUN as u32)
    }
}

/// The locally essential trees: the branches that this rank sends and receives. Its arrays are empty on a rank that is alone.
pub struct EssentialTrees {
    /// The branches for the other ranks and then, after `exchange`, theirs for this one.
    pub vectors: Buffer<Float4>,
    pub residuals: Buffer<Float4>,
    /// The first node from each rank that has sent any.
    pub roots: Buffer<u32>,
    /// The error that each target allows of a node, in the tree's order.
    pub allowances: Buffer<f32>,
    extremes: Buffer<[u32; EXTREMES]>,
    regions: Buffer<Region>,
    region_starts: Buffer<u32>,
    tallies: Buffer<u32>,
    exports: Buffer<Export>,
    starts: Buffer<[u32; 2]>,
}

/// The region of a cell's targets, if it has any.
fn region_of(extremes: [u32; EXTREMES], is_strict: bool) -> Option<Region> {
    let unordered =
        |bits: u32| f32::from_bits(if bits >> 31 == 1 { bits & !(1 << 31) } else { !bits });
    let [x, y, z, minus_x, minus_y, minus_z, minus_allowance, softness] = extremes.map(unordered);
    let strictness = if is_strict { (-minus_allowance).powf(-0.4) } else { 0.0 };
    let bounds = Cuboid {
        min: [-minus_x, -minus_y, -minus_z].map(f64::from),
        max: [x, y, z].map(f64::from),
    };
    (extremes[0] > 0).then(|| Region::new(bounds, ranks::rank(), [strictness, softness]))
}

impl EssentialTrees {
    pub fn declare<R: Real>(layout: &mut Layout, bodies: &BodyArrays<R>) -> Self {
        let count = bodies.len() * usize::from(ranks::is_divided());
        // No bodies migrate during a walk, so the exchange can spare this.
        let spare = bodies.exchange.as_ref().map(|exchange| exchange.keep.cast());
        Self {
            // What a rank with as many neighbours as there can be is likely to need.
            vectors: layout.scratch("branches.vectors", count / 2),
            residuals: layout.scratch("branches.residuals", 0),
            roots: layout.scratch("branches.roots", 0),
            allowances: spare.unwrap_or_else(|| layout.scratch("branches.allowances", 0)),
            extremes: layout.scratch("branches.extremes", 0),
            regions: layout.scratch("branches.regions", 0),
            region_starts: layout.scratch("branches.region_starts", 0),
            tallies: layout.scratch("branches.tallies", 0),
            exports: layout.scratch("branches.exports", count / 16),
            starts: layout.scratch("branches.starts", 0),
        }
    }

    /// Sends each rank what it needs of the tree, and receives the same.
    /// `local` submits the walk of this rank's own tree, which runs while the branches travel.
    pub fn exchange<R: Real>(
        &self,
        on: &Compute,
        walk: Walk<R>,
        exchange: &Exchange,
        local: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let region_counts = self.share_regions(on, walk, exchange)?;
        let has_targets = |&rank: &usize| {
            rank != ranks::rank() && region_counts[rank] > 0 && walk.bodies.len() > 0
        };
        let sizes =
            self.find(on, walk, &Vec::from_iter((0..ranks::count()).filter(has_targets)))?;
        let lengths = self.pack(on, walk, &sizes)?;
        let transfers = on.overlapping(local)?;
        let received = send_to_ranks(transfers, &self.vectors, &lengths)?;
        if walk.bodies.has_residuals() {
            send_to_ranks(transfers, &self.residuals, &lengths)?;
        }
        let messages = consecutive_ranges(received).filter(|message| !message.is_empty());
        let roots = messages.map(|message| (message.start / NODE) as u32);
        transfers.replace(&self.roots, &roots.collect::<Vec<_>>())
    }

    /// Tells every rank where this one's targets are. Returns how many regions each has.
    fn share_regions<R: Real>(
        &self,
        on: &Compute,
        walk: Walk<R>,
        exchange: &Exchange,
    ) -> Result<Vec<usize>> {
        let (Self { extremes, allowances, .. }, Walk { bodies, tree, parameters, calibration, .. }) =
            (self, walk);
        let cells = &exchange.cells;
        extremes.resize(cells.len());
        allowances.resize(bodies.len());
        on.clear(extremes)?;
        walk.launch(
            on,
            "essential_bound",
            bodies.len().div_ceil(RUN),
            &[
                &Value(parameters),
                calibration,
                &tree.sorted,
                &tree.residuals,
                tree.order(),
                &bodies.field,
                &bodies.levels,
                &bodies.due,
                cells,
                &Value(cells.len() as u32),
                &Value(exchange.cells_grain.get()),
                extremes,
                allowances,
            ],
        )?;
        let own = on
            .read(extremes)?
            .into_iter()
            .filter_map(|it| region_of(it, parameters.tolerance > 0.0));
        let (mut all, counts) = ranks::all_gather(&Regions::over(&own.collect::<Vec<_>>()).0);
        let mut starts = vec![0];
        for &count in &counts {
            let start = starts[starts.len() - 1];
            all[start as usize..][..count].iter_mut().for_each(|region| region.end += start);
            starts.push(start + count as u32);
        }
        on.replace(&self.regions, &all)?;
        on.replace(&self.region_starts, &starts).map(|()| counts)
    }

    /// Lists the nodes that these ranks need. Returns how many nodes and bodies go to each rank.
    fn find<R: Real>(
        &self,
        on: &Compute,
        walk: Walk<R>,
        wanting: &[usize],
    ) -> Result<Vec<[u32; 2]>> {
        let (Self { regions, region_starts, tallies, exports, .. }, Walk { tree, .. }) =
            (self, walk);
        let (ranks, mut room) =
            (ranks::count(), exports.len() + exports.len() / 8 + 2 * ranks::count());
        let roots = wanting.iter().map(|&rank| Export {
            node: tree.root(),
            rank: rank as u32,
            place: 0,
            link: 0,
        });
        let mut counted = vec![0; 2 * ranks + DEEPEST + 1];
        wanting.iter().for_each(|rank| counted[2 * rank] = 1);
        counted[2 * ranks] = wanting.len() as u32;
        loop {
            on.replace(exports, &Vec::from_iter(roots.clone()))?;
            on.replace(tallies, &counted)?;
            exports.resize(room);
            let mut found = Vec::new();
            for depth in 0..DEEPEST {
                let [count, at, room] = &[ranks, depth, room].map(|it| Value(it as u32));
                walk.launch(
                    on,
                    "essential_descend",
                    4 * on.tuning.units * on.tuning.group.max(64),
                    &[
                        &Value(walk.parameters),
                        walk.calibration,
                        &tree.nodes,
                        &tree.node_residuals,
                        regions,
                        region_starts,
                        count,
                        at,
                        room,
                        tallies,
                        exports,
                    ],
                )?;
                if (depth + 1) % DEPTHS_AT_ONCE == 0 {
                    found = on.read(tallies)?;
                    if found[2 * ranks + depth + 1] == 0 {
                        break;
                    }
                }
            }
            let needed = found.split_off(2 * ranks).into_iter().sum::<u32>() as usize;
            if needed <= room {
                exports.resize(needed);
                return Ok(found.as_chunks().0.to_vec());
            }
            room = needed + needed / 2;
        }
    }

    /// Fills `vectors` with a message for each rank, and returns their lengths.
    fn pack<R: Real>(&self, on: &Compute, walk: Walk<R>, sizes: &[[u32; 2]]) -> Result<Vec<usize>> {
        let (Self { vectors, residuals, exports, starts, .. }, Walk { tree, bodies, .. }) =
            (self, walk);
        let (mut lengths, mut places, mut end) = (Vec::new(), Vec::new(), 0);
        for [nodes, leaves_bodies] in sizes.iter().map(|size| size.map(|count| count as usize)) {
            let length = NODE * nodes + leaves_bodies.next_multiple_of(NODE);
            places.push([end, end + NODE * nodes].map(|place| place as u32));
            lengths.push(length);
            end += length;
        }
        on.replace(starts, &places)?;
        vectors.resize(end);
        residuals.resize(end * usize::from(bodies.has_residuals()));
        walk.launch(
            on,
            "essential_pack",
            exports.len(),
            &[
                exports,
                &Value(exports.len() as u32),
                starts,
                &tree.nodes,
                &tree.node_residuals,
                &tree.sorted,
                &tree.residuals,
                vectors,
                residuals,
            ],
        )?;
        Ok(lengths)
    }
}
