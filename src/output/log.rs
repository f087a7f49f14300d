//! `diagnostics.csv`, which grows a row at a time.

use std::fs::File;
use std::io::{self, Write};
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
            // In one piece, so that a reader or a crash finds only whole rows.
            file.write_all(&text)?;
            io::Result::Ok(())
        };
        append().map_err(|cause| Error::writing(&self.path, cause))
    }
}
