//! GADGET's snapshots, binary or HDF5, in one file or several.

mod binary;
mod hdf5;
mod header;
mod writer;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use writer::write;

use super::columns::require_room;
use super::extras::take_ids;
use super::physics::Physics;
use super::reading::{Keep, Request};
use super::snapshot::Snapshot;
use crate::particles::units::System;
use crate::particles::{KIND, SOFTENING};
use crate::text::brief;
use crate::{Column, Particles};
use binary::Binary;
use hdf5::Hdf5;
use header::{Block, Header, MOST_KINDS, sum};

/// Whether a file starts like one of GADGET's.
pub fn begins(start: &[u8]) -> bool {
    start.starts_with(hdf5::MAGIC) || binary::byte_order(start).is_some()
}

/// One of a snapshot's files.
enum Part {
    Binary(Binary<BufReader<File>>),
    Hdf5(Hdf5),
}

impl Part {
    fn open(path: &Path) -> Result<Self, String> {
        let file = File::open(path).map_err(|cause| cause.to_string())?;
        let metadata = file.metadata().map_err(|cause| cause.to_string())?;
        if !metadata.is_file() {
            return Err("a GADGET snapshot cannot come through a pipe; give its file".into());
        }
        let mut source = BufReader::new(file);
        let is_binary = source.fill_buf().is_ok_and(|start| binary::byte_order(start).is_some());
        let part = match is_binary {
            true => Self::Binary(Binary::open(source, metadata.len())?),
            false => Self::Hdf5(Hdf5::open(path)?),
        };
        part.header().require_sensible().map(|()| part)
    }

    /// Opens `path` if it is a GADGET file. Nothing is taken from a pipe.
    fn sniff(path: &Path) -> Option<Self> {
        let mut source = BufReader::new(path.is_file().then(|| File::open(path).ok())??);
        begins(source.fill_buf().ok()?).then(|| Self::open(path).ok())?
    }

    fn header(&self) -> &Header {
        match self {
            Self::Binary(file) => &file.header,
            Self::Hdf5(file) => &file.header,
        }
    }

    /// Reads the `rows` of each kind, which are given the kind and its number of bodies.
    fn blocks(
        self,
        keep: Keep,
        rows: impl Fn(usize, usize) -> Range<usize>,
    ) -> Result<Vec<Block>, String> {
        let header = self.header().clone();
        let wanted: Vec<_> = header
            .kinds()
            .map(|(kind, count)| (kind, rows(kind, count)))
            .filter(|(_, rows)| !rows.is_empty())
            .collect();
        require_room(sum(&Vec::from_iter(wanted.iter().map(|(_, rows)| rows.len() as u64))))?;
        let mut blocks = match self {
            _ if wanted.is_empty() => Vec::new(),
            Self::Binary(file) => {
                let cut = |(kind, bodies): Block| match rows(kind, bodies.position.len()) {
                    rows if rows.len() == bodies.position.len() => (kind, bodies),
                    rows => (kind, bodies.select(&Vec::from_iter(rows))),
                };
                file.blocks()?.into_iter().map(cut).collect()
            }
            Self::Hdf5(file) => wanted
                .into_iter()
                .map(|(kind, rows)| Ok((kind, file.block(kind, rows, keep)?)))
                .collect::<Result<_, String>>()?,
        };
        blocks.iter_mut().for_each(|block| header.complete(block));
        Ok(blocks)
    }
}

/// The files of a snapshot in this many parts, of which `path` is one: `snap.0`, `snap.1` and so on,
/// or `snap.0.hdf5`.
fn parts(path: &Path, count: usize) -> Result<Vec<PathBuf>, String> {
    if count <= 1 {
        return Ok(vec![path.into()]);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut words: Vec<_> = name.split('.').map(String::from).collect();
    let place = (1..words.len()).rev().take(2).find(|&k| words[k].parse::<usize>().is_ok());
    let place = place.ok_or_else(|| {
        format!("its header says that the snapshot is in {count} files, so they should have names such as snap.0.hdf5 and snap.1.hdf5, or snap.0 and snap.1")
    })?;
    let named = |part: usize| {
        words[place] = part.to_string();
        path.with_file_name(words.join("."))
    };
    Ok((0..count).map(named).collect())
}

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

/// Reads the run of its bodies that `share` picks, given their number. They are counted by kind and then by file.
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
    let counts = files.iter().map(|file| {
        match Part::open(file).map_err(|why| in_part(file, why))?.header() {
            own if own.time.total_cmp(&header.time).is_eq() => Ok(own.counts.clone()),
            _ => Err(in_part(file, "it has another time, so it is from another snapshot".into())),
        }
    });
    let counts: Vec<_> = counts.collect::<Result<_, _>>()?;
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
    for (place, file) in files.iter().enumerate() {
        let rows = |kind: usize, count: usize| {
            let first = sum(&totals[..kind]) + in_files(kind, place) as usize;
            own.start.saturating_sub(first).min(count)..own.end.saturating_sub(first).min(count)
        };
        blocks.extend(
            Part::open(file)
                .and_then(|part| part.blocks(keep, rows))
                .map_err(|why| in_part(file, why))?,
        );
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

/// The bodies by kind and then by file. Unless that `is_whole`, their ids are kept whatever they are.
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
                all.columns.push(Column {
                    is_whole: column.is_whole,
                    ..Column::new(&column.name, Vec::new())
                });
                all.columns.len() - 1
            });
            all.columns[place].values.resize(before, 0.0);
            all.columns[place].values.append(&mut column.values);
        }
    }
    let count = all.position.len();
    all.id = (0..count as u32).collect();
    all.columns.iter_mut().for_each(|column| column.values.resize(count, 0.0));
    all.require_sound()?;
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
fn in_our_order(mut all: Particles, outward_ids: Vec<u64>) -> Particles {
    match all.columns.pop_if(|column| column.name == "id") {
        Some(ids) => {
            all.set_wide_ids(ids.values.iter().map(|&id| id as u64));
            all.source_id = outward_ids;
        }
        None if outward_ids.len() == all.len() => all.set_wide_ids(outward_ids.into_iter()),
        None => {}
    }
    all.in_id_order()
}

/// The snapshot in the units of `target`, if that has gravity. It keeps its box and its cosmology
/// only where its numbers are unchanged.
fn converted(mut snapshot: Snapshot, target: Physics, notes: &mut Vec<String>) -> Snapshot {
    let Some(g) = target.g else { return snapshot };
    let own = snapshot.physics;
    if own.g.is_none() && target.cosmology.is_none() {
        if target.system.is_none() {
            notes.push(format!(
                "it states no units, so its numbers are taken as they stand, with G = {}. If they are GADGET's usual kpc, 1e10 Msun and km/s, in which G = {}, set nbody.units=gadget; for any others, set nbody.code_units",
                brief(g), brief(System::GADGET.g())
            ));
        }
        snapshot.physics = Physics { box_size: own.box_size, cosmology: own.cosmology, ..target };
        return snapshot;
    }
    let factors @ [length, mass, speed] = own.factors_to(target);
    if factors == [1.0; 3] {
        return snapshot;
    }
    notes.push(match own.system.and(target.system) {
        _ if target.cosmology.is_some() && [length, mass] == [1.0; 2] => {
            "its velocities are multiplied by √a to make them peculiar, as GADGET's convention has it".into()
        }
        Some(_) => "converted from its own units to the scene's".into(),
        None => format!(
            "its masses are multiplied by {}, since its G is not the scene's {}",
            brief(mass),
            brief(g)
        ),
    });
    let Particles { position, velocity, mass: masses, columns, .. } = &mut snapshot.particles;
    let scale = |values: &mut [f64], factor: f64| values.iter_mut().for_each(|it| *it *= factor);
    scale(position.as_flattened_mut(), length);
    scale(velocity.as_flattened_mut(), speed);
    scale(masses, mass);
    for Column { name, values, .. } in columns {
        match name.as_str() {
            SOFTENING => scale(values, length),
            "ax" | "ay" | "az" => scale(values, speed * speed / length),
            "potential" => scale(values, speed * speed),
            _ => {}
        }
    }
    snapshot.time = if own.cosmology.is_some() { 0.0 } else { snapshot.time * length / speed };
    snapshot.physics = Physics { box_size: own.box_size.map(|size| size * length), ..target };
    snapshot
}
