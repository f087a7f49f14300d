//! Reading what a run has written.

use std::path::{Path, PathBuf};

use super::contents::{CHECKPOINT, DIAGNOSTICS, FINAL, GAUGES, SCENE, TIMES, snapshot_stem};
use crate::formats::{Format, built_in};
use crate::{Column, Error, Result, Snapshot};

/// The formats that can be read, from the one that holds most to the one that holds least.
const READABLE: [Format; 4] = [Format::Npz, Format::Hdf5, Format::Csv, Format::Tipsy];

/// The folder that `motes run -o` wrote. Each file is read when it is asked for.
#[derive(Clone, Debug)]
pub struct RunFolder {
    folder: PathBuf,
    times: Vec<f64>,
}

/// Every column of a log.
fn read_log(path: &Path) -> Result<Vec<Column>> {
    let unreadable = |cause| Error::reading(path, cause);
    let mut reader =
        csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(path).map_err(unreadable)?;
    let header = reader.headers().map_err(unreadable)?.clone();
    if !header.iter().any(|name| name == "time") {
        return Err(Error::reading(path, "it has no `time` column"));
    }
    let rows: Vec<Vec<f64>> = reader.deserialize().collect::<Result<_, _>>().map_err(unreadable)?;
    if rows.is_empty() || rows.iter().flatten().any(|value| !value.is_finite()) {
        return Err(Error::reading(path, "it has no rows, or a value that is not finite"));
    }
    let columns = header.iter().enumerate().map(|(place, name)| {
        let values = rows.iter().map(|row| row[place]).collect();
        Column {
            is_whole: name == "step",
            ..Column::new(name.strip_prefix('\'').unwrap_or(name), values)
        }
    });
    Ok(columns.collect())
}

/// Takes the times out of a log.
pub(super) fn take_times(log: &mut Vec<Column>) -> Vec<f64> {
    let place = log.iter().position(|column| column.name == "time");
    place.map_or(Vec::new(), |place| log.remove(place).values)
}

impl RunFolder {
    /// Opens a run's folder, which may still be being written.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        if ![DIAGNOSTICS, CHECKPOINT].iter().any(|file| folder.join(file).is_file()) {
            return Err(Error::reading(
                folder,
                "it is not the folder of a run, as `motes run -o` makes",
            ));
        }
        let index = folder.join(TIMES);
        let times = if index.exists() { take_times(&mut read_log(&index)?) } else { Vec::new() };
        Ok(Self {
            folder: std::path::absolute(folder).map_err(|cause| Error::reading(folder, cause))?,
            times,
        })
    }

    /// The text of its `scene.toml`.
    pub fn scene(&self) -> Result<String> {
        built_in::read_text(&self.folder.join(SCENE), u32::MAX.into())
    }

    /// The path of its checkpoint, for [`Simulation::restore`](crate::Simulation::restore).
    pub fn checkpoint(&self) -> PathBuf {
        self.folder.join(CHECKPOINT)
    }

    /// The columns of `diagnostics.csv`.
    pub fn diagnostics(&self) -> Result<Vec<Column>> {
        read_log(&self.folder.join(DIAGNOSTICS))
    }

    /// The columns of `gauges.csv`, or none if the scene has no gauges.
    pub fn gauges(&self) -> Result<Vec<Column>> {
        let log = self.folder.join(GAUGES);
        if log.exists() { read_log(&log) } else { Ok(Vec::new()) }
    }

    /// The true time of each snapshot.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The snapshot with this index, counted from 0.
    pub fn snapshot(&self, index: usize) -> Result<Snapshot> {
        let time = self.times.get(index).ok_or_else(|| {
            Error::input(format!(
                "the run has {} snapshots, so none has the index {index}",
                self.times.len()
            ))
        })?;
        self.state(&snapshot_stem(index), *time)
    }

    /// The state in which the run ended.
    pub fn last(&self) -> Result<Snapshot> {
        let times = take_times(&mut self.diagnostics()?);
        self.state(FINAL, times[times.len() - 1])
    }

    fn state(&self, stem: &str, time: f64) -> Result<Snapshot> {
        let stem = self.folder.join(stem);
        let file = READABLE.iter().map(|format| format.file(&stem)).find(|file| file.exists());
        let why =
            "there is no such file in a format that Motes reads, which is npz, hdf5, csv or tipsy";
        let snapshot =
            Snapshot::read(file.ok_or_else(|| Error::reading(&stem, why))?, &mut Vec::new())?;
        Ok(Snapshot { time, ..snapshot })
    }
}
