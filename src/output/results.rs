//! Reading what a run has written.

use std::path::{Path, PathBuf};

use super::contents::{
    CHECKPOINT, DIAGNOSTICS, ENSEMBLE, EVENTS, FINAL, GAUGES, SCENE, TIMES, snapshot_stem,
};
use crate::formats::{Format, built_in};
use crate::solver::Analysis;
use crate::{Column, Error, Result, Snapshot};

/// The formats that can be read, from the one that holds most to the one that holds least.
const READABLE: [Format; 4] = [Format::Npz, Format::Hdf5, Format::Csv, Format::Tipsy];

/// The folder that `motes run -o` wrote. Each file is read when it is asked for.
#[derive(Clone, Debug)]
pub struct RunFolder {
    folder: PathBuf,
    times: Vec<f64>,
}

/// Every column of a table that a run has written. It has the column `needed`, and only `event` and `outcome` hold words.
fn read_columns(path: &Path, needed: &str) -> Result<Vec<Column>> {
    let unreadable = |cause| Error::reading(path, cause);
    let mut reader =
        csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(path).map_err(unreadable)?;
    let names = reader
        .headers()
        .map_err(unreadable)?
        .iter()
        .map(|name| name.strip_prefix('\'').unwrap_or(name));
    let is_whole = |name| ["step", "member", "id", "other_id", "modes", "members"].contains(&name);
    let mut columns: Vec<_> = names
        .map(|name| Column { is_whole: is_whole(name), ..Column::new(name, Vec::new()) })
        .collect();
    if !columns.iter().any(|column| column.name == needed) {
        return Err(Error::reading(path, format!("it has no `{needed}` column")));
    }
    for row in reader.records() {
        for (cell, Column { name, values, words, .. }) in
            row.map_err(unreadable)?.iter().zip(&mut columns)
        {
            let number = cell.parse().ok().filter(|value: &f64| value.is_finite());
            if number.is_none()
                && ["event", "outcome"].contains(&name.as_str())
                && !words.iter().any(|it| it == cell)
            {
                words.push(cell.into());
            }
            let value = number.or_else(|| Some(words.iter().position(|it| it == cell)? as f64));
            values.push(value.ok_or_else(|| {
                Error::reading(path, format!("its `{name}` has a value that is not finite"))
            })?);
        }
    }
    Ok(columns)
}

/// The same for a log, which always has a row.
fn read_log(path: &Path) -> Result<Vec<Column>> {
    Some(read_columns(path, "time")?)
        .filter(|log| !log[0].values.is_empty())
        .ok_or_else(|| Error::reading(path, "it has no rows"))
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
        self.optional(GAUGES)
    }

    /// The columns of `events.csv`, or none if the scene has no collisions or escapes to look for.
    pub fn events(&self) -> Result<Vec<Column>> {
        self.optional(EVENTS)
    }

    /// The columns of `ensemble.csv`, or none if the scene is no ensemble.
    pub fn ensemble(&self) -> Result<Vec<Column>> {
        self.optional(ENSEMBLE)
    }

    /// The columns of the power spectrum beside the snapshot with this index, or else beside the last state.
    pub fn power_spectrum(&self, index: Option<usize>) -> Result<Vec<Column>> {
        self.analysis(Analysis::Power, index)
    }

    /// The same for the halos.
    pub fn halos(&self, index: Option<usize>) -> Result<Vec<Column>> {
        self.analysis(Analysis::Halos, index)
    }

    pub(crate) fn analysis(&self, analysis: Analysis, index: Option<usize>) -> Result<Vec<Column>> {
        let path = self
            .folder
            .join(index.map_or(FINAL.into(), snapshot_stem))
            .with_extension(analysis.extension());
        match path.exists() {
            true => read_columns(&path, if analysis == Analysis::Power { "power" } else { "mass" }),
            false => Err(Error::reading(
                &path,
                "there is no such file; only a run in a periodic box writes it, beside each state",
            )),
        }
    }

    fn optional(&self, name: &str) -> Result<Vec<Column>> {
        let path = self.folder.join(name);
        if path.exists() { read_columns(&path, "time") } else { Ok(Vec::new()) }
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
        let (whole, part) =
            (self.folder.join(stem), |rank: usize| self.folder.join(format!("{stem}.{rank}")));
        let found = [whole.clone(), part(0)].into_iter().find_map(|stem| {
            Some((READABLE.into_iter().find(|it| it.file(&stem).exists())?, stem))
        });
        let why =
            "there is no such file in a format that Motes reads, which is npz, hdf5, csv or tipsy";
        let (format, first) = found.ok_or_else(|| Error::reading(&whole, why))?;
        let read = |stem: &Path| Snapshot::read(format.file(stem), &mut Vec::new());
        let mut snapshot = read(&first)?;
        // A part of GADGET's names the others, so they have been read with it.
        if first != whole && format != Format::Hdf5 {
            for stem in (1..).map(part).take_while(|stem| format.file(stem).exists()) {
                snapshot.particles.extend(read(&stem)?.particles);
            }
            snapshot.particles = snapshot.particles.in_id_order();
        }
        Ok(Snapshot { time, ..snapshot })
    }
}
