//! `diagnostics.csv` and `gauges.csv`, which grow a row at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::contents::{DIAGNOSTICS, GAUGES};
use super::schedule::next_row;
use crate::formats::table;
use crate::solver::{Measures, has_reached};
use crate::{Error, Result, Simulation, ranks};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Diagnostics,
    Gauges,
}

/// How far a log has been written. A checkpoint holds this, so that resuming can cut the log back to match.
#[derive(Clone, Serialize, Deserialize)]
pub struct LogPosition {
    kind: Kind,
    pub period: f64,
    /// The number of rows that were written when they fell due. An extra row for the last state is not
    /// counted, and is dropped on resuming.
    rows: u64,
    /// The time of the last of those, and its measures.
    time: f64,
    #[serde(default)]
    values: Vec<f64>,
    /// The time of the first.
    #[serde(default)]
    start: f64,
}

impl LogPosition {
    pub fn is_of_gauges(&self) -> bool {
        self.kind == Kind::Gauges
    }

    /// Whether the diagnostics at `path` could be those of this run, which began with `first`. A log
    /// that is missing or unreadable says nothing against that. A spreadsheet may have rounded it.
    pub fn agrees_with(&self, path: &Path, first: &Measures) -> bool {
        let Ok(reader) = csv::Reader::from_path(path) else { return true };
        let are_alike = |logged: &[f64], known: &[f64]| {
            let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-5 * a.abs().max(b.abs());
            logged.len() == known.len() && logged.iter().zip(known).all(is_near)
        };
        let first: Vec<_> = first.iter().map(|(_, value)| *value).collect();
        let rows = (1..=self.rows).zip(reader.into_deserialize::<Vec<f64>>().map_while(Result::ok));
        rows.into_iter().all(|(number, row)| match &row[..] {
            [_, time, values @ ..] if number == self.rows => {
                are_alike(&[*time], &[self.time])
                    && (self.values.is_empty() || are_alike(values, &self.values))
                    && (*time != self.start || are_alike(values, &first))
            }
            [_, time, values @ ..] if *time == self.start => are_alike(values, &first),
            _ => true,
        })
    }
}

pub struct Log {
    position: LogPosition,
    path: PathBuf,
    /// Only the first rank has it.
    file: Option<File>,
}

impl Log {
    /// Starts a log with its first row.
    pub fn begin(folder: &Path, kind: Kind, period: f64, simulation: &Simulation) -> Result<Self> {
        let mut log = Self::resume(
            folder,
            LogPosition {
                kind,
                period,
                rows: 0,
                time: 0.0,
                values: Vec::new(),
                start: simulation.time(),
            },
        )?;
        log.add_scheduled(simulation)?;
        Ok(log)
    }

    /// Carries on a log, cut back to the rows that `position` counts, or as many of them as are left.
    pub fn resume(folder: &Path, mut position: LogPosition) -> Result<Self> {
        let path = folder.join(if position.kind == Kind::Gauges { GAUGES } else { DIAGNOSTICS });
        let mut reopen = || {
            let file = File::options().read(true).append(true).create(true).open(&path)?;
            let (mut reader, mut line) = (BufReader::new(&file), Vec::new());
            let (mut lines, mut end) = (0, 0);
            while lines <= position.rows
                && reader.read_until(b'\n', &mut line)? > 0
                && line.ends_with(b"\n")
            {
                (lines, end) = (lines + 1, end + line.len() as u64);
                line.clear();
            }
            position.rows = lines.saturating_sub(1);
            File::options().write(true).open(&path)?.set_len(end).map(|()| file)
        };
        let file = ranks::is_first()
            .then(&mut reopen)
            .transpose()
            .map_err(|cause| Error::writing(&path, cause))?;
        Ok(Self { position, path, file })
    }

    /// When the next row is due.
    pub fn due(&self) -> f64 {
        next_row(self.position.period, (self.position.time - self.position.start).abs())
    }

    pub fn add_if_due(&mut self, simulation: &Simulation) -> Result<()> {
        if has_reached(simulation.clock().time, self.due()) {
            self.add_scheduled(simulation)
        } else {
            Ok(())
        }
    }

    fn add_scheduled(&mut self, simulation: &Simulation) -> Result<()> {
        self.position.values = self.add(simulation)?;
        (self.position.rows, self.position.time) = (self.position.rows + 1, simulation.time());
        Ok(())
    }

    /// Adds a row for the last state, unless it has one.
    pub fn close(&mut self, simulation: &Simulation) -> Result<()> {
        if self.position.time == simulation.time() {
            Ok(())
        } else {
            self.add(simulation).map(drop)
        }
    }

    /// Makes sure that the rows so far are on the disk.
    pub fn sync(&self) -> Result<LogPosition> {
        self.file
            .iter()
            .try_for_each(File::sync_data)
            .map(|()| self.position.clone())
            .map_err(|cause| Error::writing(&self.path, cause))
    }

    /// Appends a row, and returns its measures.
    fn add(&mut self, simulation: &Simulation) -> Result<Vec<f64>> {
        let time = crate::text::exact(simulation.time());
        let (leading, first, measures): (&[_], _, _) = match self.position.kind {
            Kind::Diagnostics => (
                &["step", "time"],
                format!("{},{time}", simulation.steps()),
                simulation.diagnostics()?,
            ),
            Kind::Gauges => (&["time"], time, simulation.gauges()?),
        };
        let append = |mut file: &File| -> io::Result<()> {
            let (mut text, end) = (Vec::new(), file.metadata()?.len());
            if end == 0 {
                let names = measures.iter().map(|(name, _)| name.as_str());
                table::write_header(&mut text, leading.iter().copied().chain(names))?;
            }
            table::write_row(&mut text, &first, measures.iter().map(|(_, value)| *value))?;
            // In one piece, and taken back if the disk is full, so that there are only whole rows.
            file.write_all(&text).inspect_err(|_| drop(file.set_len(end)))
        };
        self.file.iter().try_for_each(append).map_err(|cause| Error::writing(&self.path, cause))?;
        Ok(measures.into_iter().map(|(_, value)| value).collect())
    }
}
