//! `diagnostics.csv`, which grows a row at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use crate::formats::table;
use crate::{Error, Result, Simulation};

pub struct Log {
    path: PathBuf,
    file: Option<File>,
}

impl Log {
    pub fn new(path: PathBuf) -> Self {
        Self { path, file: None }
    }

    /// Carries on an earlier log, cut back to its header and first `rows` rows. Returns how many it
    /// has kept, which is fewer if it was damaged or removed.
    pub fn resume(path: PathBuf, rows: u64) -> Result<(Self, u64)> {
        let reopen = || {
            let file = File::options().read(true).append(true).create(true).open(&path)?;
            let (mut reader, mut line) = (BufReader::new(&file), Vec::new());
            let (mut lines, mut end) = (0, 0);
            while lines <= rows && reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n")
            {
                (lines, end) = (lines + 1, end + line.len() as u64);
                line.clear();
            }
            File::options().write(true).open(&path)?.set_len(end)?;
            io::Result::Ok(((lines > 0).then_some(file), lines.saturating_sub(1)))
        };
        let (file, kept) = reopen().map_err(|cause| Error::writing(&path, cause))?;
        Ok((Self { path, file }, kept))
    }

    /// Makes sure that the rows so far are on the disk.
    pub fn sync(&self) -> Result<()> {
        self.file
            .iter()
            .try_for_each(File::sync_data)
            .map_err(|cause| Error::writing(&self.path, cause))
    }

    /// Adds a row for the simulation as it stands.
    pub fn add(&mut self, simulation: &Simulation) -> Result<()> {
        let measures = simulation.diagnostics()?;
        let mut append = || {
            let mut text = Vec::new();
            let file = match &mut self.file {
                Some(file) => file,
                None => {
                    let names = measures.iter().map(|(name, _)| name.as_str());
                    table::write_header(&mut text, ["step", "time"].into_iter().chain(names))?;
                    self.file.insert(File::create(&self.path)?)
                }
            };
            let values = measures.iter().map(|(_, value)| *value);
            table::write_row(
                &mut text,
                simulation.steps(),
                [simulation.time()].into_iter().chain(values),
            )?;
            // In one piece, and taken back if the disk is full, so that there are only whole rows.
            let end = file.metadata()?.len();
            file.write_all(&text).inspect_err(|_| drop(file.set_len(end)))
        };
        append().map_err(|cause| Error::writing(&self.path, cause))
    }
}
