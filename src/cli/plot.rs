//! `motes plot`

use std::path::PathBuf;

use super::flags::size;
use crate::output::{RunFolder, chart, ensemble_map, structure_chart};
use crate::solver::Analysis;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// A run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The logged columns to draw against time, or one column of an ensemble to draw as a map, or a periodic box's `power` or `halos`
    #[arg(value_name = "COLUMN", required = true)]
    columns: Vec<String>,
    /// The picture to write
    #[arg(short, long, value_name = "FILE.png")]
    output: PathBuf,
    /// Its size in pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
}

pub fn run(Args { folder, columns, output, size }: Args) -> Result<()> {
    if !crate::formats::has_extension(&output, &["png"]) {
        return Err(Error::input("a chart is a PNG, so the name after -o must end in .png"));
    }
    let run = RunFolder::open(&folder)?;
    let (members, logged) = (run.ensemble()?, run.diagnostics()?);
    let whole = std::fs::canonicalize(&folder).unwrap_or(folder.clone());
    let title = whole.file_name().unwrap_or_default().to_string_lossy();
    let is_logged = |name: &str| logged.iter().any(|column| column.name == name);
    let is_in_box = run.power_spectrum(None).is_ok();
    match &columns[..] {
        [name] if !members.is_empty() && !is_logged(name) => {
            ensemble_map::write(&output, size, &title, &members, name)
        }
        [name] if is_in_box && name == "power" => {
            structure_chart::write(&output, size, &title, &run, Analysis::Power)
        }
        [name] if is_in_box && name == "halos" => {
            structure_chart::write(&output, size, &title, &run, Analysis::Halos)
        }
        _ => chart::write(&output, size, &title, &chart::read(&folder, &columns)?),
    }
}
