//! What a checkpoint's header holds. docs/files.md describes the format.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::particles::{State, TypedColumn};
use crate::solver::Clock;

/// A checkpoint's arrays with their names, each read and checked as it is asked for.
pub type Arrays = Box<dyn Iterator<Item = Result<(String, Vec<u8>), String>>>;

#[derive(Serialize, Deserialize)]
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
    /// Where the run's output stands. Null if the library saved it.
    pub run: Value,
    /// The portable state. The first arrays are its columns, table by table.
    pub state: State,
    /// What wrote the rest of the arrays, which are a solver's buffers byte for byte.
    pub exact: Option<ExactLabel>,
}

/// The exact part of a checkpoint is used only by a solver that would label its own the same.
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

/// The same, for filling.
pub fn columns_mut(state: &mut State) -> impl Iterator<Item = (String, &mut TypedColumn)> {
    state.0.iter_mut().flat_map(|(table, rows)| {
        rows.columns.iter_mut().map(|column| (array_name(table, column), column))
    })
}
