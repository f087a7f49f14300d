//! What a checkpoint's header holds. docs/reference/files.md describes the format.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::particles::{State, TypedColumn};
use crate::solver::Clock;

/// A checkpoint's arrays with their names, each read and checked as it is asked for.
pub type Arrays = Box<dyn Iterator<Item = Result<(String, Vec<u8>), String>>>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    /// The resolved scene, as TOML.
    pub scene: String,
    /// What was learnt from the scene's input files.
    pub input_summary: Value,
    pub clock: Clock,
    /// The device that ran it last.
    pub device: String,
    /// Its index, which tells it from others of the same name.
    pub device_index: Option<usize>,
    /// How far the run's other files had been written. It is null if the library saved the checkpoint.
    pub run: Value,
    /// The portable state. The first arrays are its columns, table by table.
    pub state: State,
    /// What wrote the rest of the arrays, which are a solver's buffers byte for byte.
    pub exact: Option<ExactLabel>,
    /// For a divided run, what each rank saved. Its own `state` is then empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
}

/// What one rank saved, which is a checkpoint with no scene of its own.
#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    /// Its file, relative to the checkpoint's folder. Without one, it is the array `part/RANK`.
    pub file: Option<PathBuf>,
    /// The rows of each of its tables.
    pub rows: BTreeMap<String, usize>,
    pub exact: ExactLabel,
}

/// Identifies the layout of a checkpoint's exact part. A solver uses that part only if its own label is the
/// same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExactLabel {
    /// The solver's `exact_version`.
    pub version: u32,
    /// The shape of its kernels, which follows from the kind of device.
    pub variant: String,
    /// The name and size of each buffer.
    pub buffers: Vec<(String, usize)>,
}

fn array_name(table: &str, column: &TypedColumn) -> String {
    format!("{table}/{}", column.name)
}

/// The portable state's columns in the order in which they are written, with their arrays' names.
pub fn columns(state: &State) -> impl Iterator<Item = (String, &[u8])> {
    state.0.iter().flat_map(|(table, rows)| {
        rows.columns.iter().map(|column| (array_name(table, column), &column.bytes[..]))
    })
}

/// The same with their tables' names first, for filling.
pub fn columns_mut(state: &mut State) -> impl Iterator<Item = (&str, String, &mut TypedColumn)> {
    state.0.iter_mut().flat_map(|(table, rows)| {
        rows.columns.iter_mut().map(|column| (table.as_str(), array_name(table, column), column))
    })
}
