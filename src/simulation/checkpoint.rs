//! Reading a checkpoint, which may be in parts.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Cursor, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::header::{Arrays, Header, columns_mut};
use super::migration;
use crate::formats::checkpoint::{self, damaged};
use crate::numeric::is_in_sample;
use crate::particles::{State, Table};
use crate::solver::Clock;
use crate::{Device, Error, Overrides, Result, Scene};

/// A checkpoint file whose state has yet to be read.
pub struct Checkpoint {
    path: PathBuf,
    pub(super) header: Header,
    arrays: Arrays,
}

impl Checkpoint {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::reading(path, cause))?;
        let size = file.metadata().map_err(|cause| Error::reading(path, cause))?.len();
        Self::read(path, BufReader::new(file), size)
    }

    pub(super) fn from_bytes(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let size = bytes.len() as u64;
        Self::read(path, Cursor::new(bytes), size)
    }

    /// `path` names it in errors, and its scene's paths are relative to that.
    fn read(path: &Path, source: impl Read + 'static, size: u64) -> Result<Self> {
        let opened = checkpoint::open(source, size).and_then(|(content, opened)| {
            migration::upgrade(opened.version, content, Box::new(opened.arrays()))
        });
        let (header, arrays) = opened.map_err(|why| Error::reading(path, why))?;
        Ok(Self { path: path.into(), header, arrays })
    }

    pub fn scene(&self, overrides: &Overrides) -> Result<Scene> {
        // For a divided run's checkpoint, `-n` gives the size of the sample to show, and does not change the
        // scene.
        let overrides =
            &if self.is_divided() { overrides.without_count() } else { overrides.clone() };
        if self.header.scene.is_empty() {
            return Err(self.unreadable(
                "this is only one rank's part of a checkpoint; open the run's folder",
            ));
        } else if !overrides.changes_only_the_view() {
            return Err(Error::input(
                "a checkpoint opens with only its `view.` keys changed. Change live keys in the viewer's panel, or with `motes resume --set`",
            ));
        }
        let (Header { name, scene, input_summary, .. }, path) = (&self.header, &self.path);
        let whole = std::path::absolute(path).map_err(|cause| Error::reading(path, cause))?;
        Scene::restore(
            name,
            scene,
            input_summary.clone(),
            whole.parent().unwrap_or(&whole),
            overrides,
        )
    }

    pub fn scene_text(&self) -> &str {
        &self.header.scene
    }

    pub fn clock(&self) -> Clock {
        self.header.clock
    }

    /// The device that ran it last, or else another of the same name.
    pub fn find_device(&self, devices: Vec<Device>) -> Option<Device> {
        let alike = devices.into_iter().filter(|device| device.name == self.header.device);
        alike.min_by_key(|device| Some(device.index) != self.header.device_index)
    }

    /// The `RunRecord` of the command that wrote it, as JSON, or null if the library did.
    pub fn run(&self) -> &Value {
        &self.header.run
    }

    /// Whether several ranks wrote it.
    pub fn is_divided(&self) -> bool {
        !self.header.parts.is_empty()
    }

    pub(super) fn unreadable(&self, why: impl std::fmt::Display) -> Error {
        Error::reading(&self.path, why)
    }

    /// The next array, which must have this name.
    pub(super) fn next_array(&mut self, wanted: &str) -> Result<Vec<u8>> {
        let array = self.arrays.next().transpose().map_err(|why| self.unreadable(why))?;
        let bytes = array.filter(|(name, _)| name == wanted).map(|(_, bytes)| bytes);
        bytes.ok_or_else(|| {
            self.unreadable(damaged(format!("`{wanted}` is missing, or out of its place")))
        })
    }

    /// Reads the portable state. `kept` is given a table's name and its number of rows, and says which to take.
    pub(super) fn read_state(
        &mut self,
        kept: impl Fn(&str, usize) -> RowSelection,
    ) -> Result<State> {
        let mut state = std::mem::take(&mut self.header.state);
        for (table, name, column) in columns_mut(&mut state) {
            column.bytes = self.next_array(&name)?;
            let size = column.scalar.bytes();
            column.bytes = match kept(table, column.len()) {
                RowSelection::Range(rows) if rows == (0..column.len()) => continue,
                RowSelection::Range(rows) => column
                    .bytes
                    .chunks(size)
                    .take(rows.end)
                    .skip(rows.start)
                    .flatten()
                    .copied()
                    .collect(),
                RowSelection::Sample(part) => {
                    let rows = column
                        .bytes
                        .chunks(size)
                        .enumerate()
                        .filter(|&(row, _)| is_in_sample(row, part));
                    rows.flat_map(|(_, cell)| cell).copied().collect()
                }
            };
        }
        Ok(state)
    }

    /// Reads what is left, so that a damaged file is always refused.
    pub(super) fn read_rest(mut self) -> Result<()> {
        self.arrays.try_for_each(|array| array.map(drop)).map_err(|why| self.unreadable(why))
    }

    /// Opens the part that one rank saved. Parts must be asked for in the order of their ranks, since they
    /// may be arrays of this file.
    pub(super) fn part(&mut self, rank: usize) -> Result<Self> {
        let part = match &self.header.parts[rank].file {
            Some(file) => Self::open(&self.path.with_file_name(file)),
            None => {
                let is_wanted = |array: &Result<(String, _), _>| {
                    array.as_ref().map_or(true, |(name, _)| *name == format!("part/{rank}"))
                };
                let array = self
                    .arrays
                    .find(is_wanted)
                    .unwrap_or_else(|| Err(damaged("a part is missing")));
                Self::from_bytes(&self.path, array.map_err(|why| self.unreadable(why))?.1)
            }
        }?;
        match part.header.clock == self.header.clock
            && part.header.exact.as_ref() == Some(&self.header.parts[rank].exact)
        {
            true => Ok(part),
            false => Err(part.unreadable("this part is from another checkpoint")),
        }
    }

    /// Reads the portable state, and joins its parts if it has any. `wanted` is given a table's name and its
    /// total number of rows, and picks the rows to keep. It returns `None` for a table of which every part
    /// has the same copy.
    pub(super) fn read_joined(
        mut self,
        wanted: impl Fn(&str, usize) -> Option<RowSelection>,
    ) -> Result<State> {
        if !self.is_divided() {
            let state = self.read_state(|table, rows| {
                wanted(table, rows).unwrap_or(RowSelection::Range(0..rows))
            })?;
            return self.read_rest().map(|()| state);
        }
        let parts = self.header.parts.clone();
        let rows_before = |table: &str, rank: usize| {
            parts[..rank].iter().filter_map(|it| it.rows.get(table)).sum::<usize>()
        };
        let mut joined = BTreeMap::<_, Table>::new();
        for (rank, part) in parts.iter().enumerate() {
            let of_part =
                |table: &str, rows: usize| match wanted(table, rows_before(table, parts.len())) {
                    Some(RowSelection::Range(run)) => {
                        let [start, end] = [run.start, run.end]
                            .map(|row| row.saturating_sub(rows_before(table, rank)).min(rows));
                        RowSelection::Range(start..end)
                    }
                    Some(sample) => sample,
                    None => RowSelection::Range(0..if joined.is_empty() { rows } else { 0 }),
                };
            let is_shared = |table: &str| wanted(table, 0).is_some();
            let has_wanted = part.rows.iter().any(|(table, &rows)| {
                is_shared(table)
                    && !matches!(of_part(table, rows), RowSelection::Range(run) if run.is_empty())
            });
            if has_wanted || joined.is_empty() && rank + 1 == parts.len() {
                let mut part = self.part(rank)?;
                let state = part.read_state(of_part)?;
                state
                    .0
                    .into_iter()
                    .for_each(|(name, table)| joined.entry(name).or_default().extend(&table));
                part.read_rest()?;
            }
        }
        self.read_rest().map(|()| State(joined))
    }
}

/// Some of a table's rows.
pub(super) enum RowSelection {
    Range(Range<usize>),
    /// An even sample of about this fraction of them.
    Sample(f64),
}
