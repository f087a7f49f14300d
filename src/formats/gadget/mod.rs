//! GADGET's snapshots, binary or HDF5, in one file or several.

mod binary;
mod hdf5;
mod header;
mod writer;

use std::fs::File;
use std::io::{BufRead, BufReader};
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
use header::{Block, Header, sum};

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

    fn blocks(self, keep: Keep) -> Result<Vec<Block>, String> {
        let header = self.header().clone();
        require_room(sum(&header.counts))?;
        let mut blocks = match self {
            Self::Binary(file) => file.blocks(),
            Self::Hdf5(file) => file.blocks(keep),
        }?;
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

pub fn read(path: &Path, request: Request, notes: &mut Vec<String>) -> Result<Snapshot, String> {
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
    let mut blocks = Vec::new();
    if files.len() == 1 {
        blocks = named.blocks(keep)?;
    } else {
        require_room(sum(&header.totals))?;
        for file in &files {
            let read = Part::open(file).and_then(|part| {
                match part.header().time.total_cmp(&header.time).is_eq() {
                    true => part.blocks(keep),
                    false => Err("it has another time, so it is from another snapshot".into()),
                }
            });
            blocks.extend(read.map_err(|why| format!("its part {}: {why}", file.display()))?);
        }
        require_totals(&header, &blocks)?;
    }
    let particles = joined(blocks, keep, header.is_ours)?;
    let snapshot = Snapshot { time: header.time, ..Snapshot::of(particles, header.physics()) };
    Ok(converted(snapshot, request.physics, notes))
}

/// Refuses parts that do not add up. Older headers hold only the low 32 bits of each total.
fn require_totals(header: &Header, blocks: &[Block]) -> Result<(), String> {
    header.totals.iter().enumerate().try_for_each(|(kind, &total)| {
        let of_kind = blocks.iter().filter(|block| block.0 == kind);
        match of_kind.map(|(_, bodies)| bodies.position.len()).sum::<usize>() {
            found if found as u32 == total as u32 => Ok(()),
            found => Err(format!(
                "its header has {total} particles of kind {kind} in all, but its files hold {found}"
            )),
        }
    })
}

/// All the bodies, by kind and then by file.
fn joined(mut blocks: Vec<Block>, keep: Keep, is_ours: bool) -> Result<Particles, String> {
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
    if count == 0 {
        return Err("it holds no particles".into());
    }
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
    if ids.len() == count {
        take_ids(&mut all, ids, Keep::Labels);
    }
    Ok(all)
}

/// The bodies of a file that Motes wrote, as they were before it sorted them by kind.
fn in_our_order(mut all: Particles, outward_ids: Vec<u64>) -> Particles {
    match all.columns.pop_if(|column| column.name == "id") {
        Some(ids) => {
            all.id = ids.values.into_iter().map(|id| id as u32).collect();
            all.source_id = outward_ids;
        }
        None if outward_ids.len() == all.len() => {
            all.id = outward_ids.into_iter().map(|id| id as u32).collect()
        }
        None => {}
    }
    let mut rows: Vec<_> = (0..all.len()).collect();
    rows.sort_by_key(|&row| all.id[row]);
    all.select(&rows)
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
