//! GADGET's snapshots, binary or HDF5, in one file or several.

mod binary;
mod conversion;
mod hdf5;
mod header;
mod part;
mod writer;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub use part::begins;
pub use writer::write;

use super::capacity::require_room;
use super::extras::take_ids;
use super::physics::Physics;
use super::reading::{Keep, Request};
use super::snapshot::Snapshot;
use crate::particles::KIND;
use crate::{Column, Particles};
use conversion::converted;
use header::{Block, Header, MOST_KINDS, sum};
use part::{Part, parts};

/// A process may have as few as 256 files open, so any further parts of a snapshot are closed after
/// their headers are read, and opened again for their bodies.
const MOST_OPEN_FILES: usize = 64;

/// Every file of the snapshot that `path` is in, if it is GADGET's.
pub fn files_of(path: &Path) -> Option<Vec<PathBuf>> {
    let part = Part::sniff(path)?;
    let mut files = parts(path, part.header().files).ok()?;
    if let Part::Hdf5(file) = part {
        files.extend(file.sources());
    }
    Some(files)
}

/// What the numbers in `path` mean, if it is a GADGET file.
pub fn physics_of(path: &Path) -> Option<Physics> {
    Some(Part::sniff(path)?.header().physics())
}

/// Reads the range of bodies that `share` picks, given their total number. Bodies are counted by kind, and
/// within a kind by file.
pub fn read(
    path: &Path,
    request: Request,
    share: fn(usize) -> Range<usize>,
    notes: &mut Vec<String>,
) -> Result<Snapshot, String> {
    let named = Part::open(path)?;
    let (header, keep) = (named.header().clone(), request.keep);
    if let Part::Hdf5(file) = &named
        && !(header.is_ours && keep == Keep::Everything)
    {
        notes.extend(file.passed_over());
    }
    let files = parts(path, header.files)?;
    if let Some(missing) = files.iter().find(|file| !file.exists()) {
        return Err(format!(
            "the snapshot is in {} files, and {} is missing",
            files.len(),
            missing.display()
        ));
    }
    let in_part = |file: &Path, why: String| {
        if files.len() == 1 { why } else { format!("its part {}: {why}", file.display()) }
    };
    // Which rows to read from one file depends on the counts in all of them, so the headers come first.
    let (mut named, mut counts, mut opened) = (Some(named), Vec::new(), Vec::new());
    for file in &files {
        let part = named.take_if(|_| file == path).map_or_else(|| Part::open(file), Ok);
        let part = part.map_err(|why| in_part(file, why))?;
        if part.header().time.total_cmp(&header.time).is_ne() {
            return Err(in_part(
                file,
                "it has another time, so it is from another snapshot".into(),
            ));
        }
        counts.push(part.header().counts.clone());
        opened.extend((opened.len() < MOST_OPEN_FILES).then_some(part));
    }
    let in_files = |kind: usize, files: usize| {
        sum(&Vec::from_iter(counts[..files].iter().filter_map(|it| it.get(kind).copied()))) as u64
    };
    let totals = Vec::from_iter((0..MOST_KINDS).map(|kind| in_files(kind, files.len())));
    if files.len() > 1 {
        require_totals(&header, &totals)?;
    }
    if sum(&totals) == 0 {
        return Err("it holds no particles".into());
    }
    let (own, mut blocks) = (share(sum(&totals)), Vec::new());
    require_room(own.len())?;
    let mut opened = opened.into_iter();
    for (place, file) in files.iter().enumerate() {
        let rows = |kind: usize, count: usize| {
            let first = sum(&totals[..kind]) + in_files(kind, place) as usize;
            own.start.saturating_sub(first).min(count)..own.end.saturating_sub(first).min(count)
        };
        let part = opened.next().map_or_else(|| Part::open(file), Ok);
        let read = part.and_then(|part| part.blocks(keep, rows));
        blocks.extend(read.map_err(|why| in_part(file, why))?);
    }
    let particles = joined(blocks, keep, header.is_ours, own.len() == sum(&totals))?;
    let snapshot = Snapshot { time: header.time, ..Snapshot::of(particles, header.physics()) };
    Ok(converted(snapshot, request.physics, notes))
}

/// Refuses parts that do not add up. Older headers hold only the low 32 bits of each total.
fn require_totals(header: &Header, found: &[u64]) -> Result<(), String> {
    header.totals.iter().enumerate().try_for_each(|(kind, &total)| {
        match found.get(kind).copied().unwrap_or(0) {
            found if found as u32 == total as u32 => Ok(()),
            found => Err(format!(
                "its header has {total} particles of kind {kind} in all, but its files hold {found}"
            )),
        }
    })
}

/// Joins the blocks, by kind and then by file. If they are only a share of the snapshot, which `is_whole`
/// denies, the file's ids are always kept: only all the ranks together can tell whether they are needed.
fn joined(
    mut blocks: Vec<Block>,
    keep: Keep,
    is_ours: bool,
    is_whole: bool,
) -> Result<Particles, String> {
    blocks.sort_by_key(|(kind, _)| *kind);
    let (mut all, mut ids, mut kinds) = (Particles::default(), Vec::new(), Vec::new());
    for (kind, mut bodies) in blocks {
        let before = all.position.len();
        all.position.append(&mut bodies.position);
        all.velocity.append(&mut bodies.velocity);
        all.mass.append(&mut bodies.mass);
        ids.append(&mut bodies.source_id);
        kinds.resize(all.position.len(), kind as f64);
        // A kind that lacks a column, as gas may lack softenings, has zeros in it.
        for mut column in bodies.columns {
            let place = all.columns.iter().position(|known| known.name == column.name);
            let place = place.unwrap_or_else(|| {
                all.columns.push(column.with_values(Vec::new()));
                all.columns.len() - 1
            });
            all.columns[place].values.resize(before, 0.0);
            all.columns[place].values.append(&mut column.values);
        }
    }
    let count = all.position.len();
    all.id = (0..count as u32).collect();
    all.columns.iter_mut().for_each(|column| column.values.resize(count, 0.0));
    all.require_valid()?;
    if keep == Keep::Nothing {
        return Ok(Particles { columns: Vec::new(), ..all });
    }
    if is_ours && keep == Keep::Everything {
        return Ok(in_our_order(all, ids));
    }
    all.columns.insert(0, Column::whole(KIND, kinds));
    if ids.len() == count && is_whole {
        take_ids(&mut all, ids, Keep::Labels);
    } else if ids.len() == count {
        all.source_id = ids;
    }
    Ok(all)
}

/// The bodies of a file that Motes wrote, as they were before it sorted them by kind.
fn in_our_order(mut all: Particles, exported_ids: Vec<u64>) -> Particles {
    match all.columns.pop_if(|column| column.name == "id") {
        Some(ids) => {
            all.set_wide_ids(ids.values.iter().map(|&id| id as u64));
            all.source_id = exported_ids;
        }
        None if exported_ids.len() == all.len() => all.set_wide_ids(exported_ids.into_iter()),
        None => {}
    }
    all.in_id_order()
}
