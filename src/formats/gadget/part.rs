//! One of a snapshot's files, whether binary or HDF5, and the names of the others.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::binary::{self, Binary};
use super::hdf5::{self, Hdf5};
use super::header::{Block, Header, sum};
use crate::formats::capacity::require_room;
use crate::formats::reading::Keep;

/// Whether a file starts like one of GADGET's.
pub fn begins(start: &[u8]) -> bool {
    start.starts_with(hdf5::MAGIC) || binary::byte_order(start).is_some()
}

/// One of a snapshot's files.
pub enum Part {
    Binary(Binary<BufReader<File>>),
    Hdf5(Hdf5),
}

impl Part {
    pub fn open(path: &Path) -> Result<Self, String> {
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
    pub fn sniff(path: &Path) -> Option<Self> {
        let mut source = BufReader::new(path.is_file().then(|| File::open(path).ok())??);
        begins(source.fill_buf().ok()?).then(|| Self::open(path).ok())?
    }

    pub fn header(&self) -> &Header {
        match self {
            Self::Binary(file) => &file.header,
            Self::Hdf5(file) => &file.header,
        }
    }

    /// Reads some of the bodies of each kind. `rows` is given a kind and its count in this file, and picks
    /// the range.
    pub fn blocks(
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
pub fn parts(path: &Path, count: usize) -> Result<Vec<PathBuf>, String> {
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
