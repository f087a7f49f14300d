//! The `[custom]` table.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use toml::Value;

use super::plan::Plan;
use crate::compute::{Sampling, Sources};
use crate::families::obstacles::{Obstacle, Obstacles};
use crate::formats::Array;
use crate::geometry::{Cuboid, Vec3};

/// A value that can take several forms, which the family checks for itself.
fn free(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "free": true })
}

fn free_table(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object", "additionalProperties": { "free": true }, "inline": true })
}

/// Your own OpenCL kernels. Such a scene is a program: run it only if you trust it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["source"]))]
pub struct Custom {
    /// The `.cl` file, or a flame genome to make kernels from.
    pub source: PathBuf,
    /// The number of particles. The default is 100,000, or none if there is a grid or a screen.
    #[schemars(range(max = 1_000_000_000))]
    pub count: Option<usize>,
    /// The cells along each of two or three axes.
    #[schemars(inner(range(min = 1, max = 65_536)))]
    pub grid: Option<Vec<usize>>,
    /// The width and height of buffers whose size is "screen". The viewer and `render` replace them
    /// with their own. The default is [1920, 1080].
    #[schemars(inner(range(min = 1, max = 16_384)))]
    pub screen: Option<[u32; 2]>,
    /// The box that the camera takes in and the image fills, in the kernels' coordinates. The
    /// default is the grid, at one unit a cell, or else wherever the particles turn out to be.
    pub bounds: Option<Cuboid>,
    /// The kernels' axis that is drawn upwards.
    pub up: Up,
    /// The buffer to show as an image: a grid of float, float4 or uchar4. One whose size is "screen"
    /// is fixed to the screen.
    pub image: Option<String>,
    /// The buffer to show as a volume: a 3-D grid of float or float4.
    pub volume: Option<String>,
    /// The buffer that says which particles are joined by lines: pairs, or a strip with breaks.
    pub lines: Option<String>,
    /// The same for triangles: triples, or a strip with breaks.
    pub triangles: Option<String>,
    /// The buffer of floats that scales how large each particle is drawn.
    pub sizes: Option<String>,
    /// Buffers of floats whose sums are logged as diagnostics.
    pub sums: Vec<String>,
    /// Numbers for the kernels, by name. Each is a number, a list of numbers, a list of structs, or a
    /// table of `value` and perhaps `min`, `max` and `step` for its slider, and a `description`.
    #[schemars(schema_with = "free_table", extend("live" = true))]
    pub parameters: BTreeMap<String, Value>,
    /// The search that kernels with NEIGHBOURS among their arguments get.
    pub neighbours: Option<Neighbours>,
    /// Arrays on the device, by name, beside the built-in `position`, `velocity` and `color`.
    pub buffers: BTreeMap<String, BufferDeclaration>,
    /// Ways of reading images, by the names of `sampler_t` arguments.
    pub samplers: BTreeMap<String, Sampling>,
    /// What kernels with SOLIDS among their arguments can hit and bounce off.
    pub solid: Vec<Obstacle>,
    /// Kernels to launch, in order. By default every kernel is one, in the order of the source.
    pub pass: Vec<Pass>,
    #[serde(skip)]
    pub(super) sources: Sources,
    /// The file of each of `sources` that is on the disk.
    #[serde(skip)]
    pub(super) source_files: Vec<PathBuf>,
    #[serde(skip)]
    pub(super) plan: Plan,
    #[serde(skip)]
    pub(super) solids: Obstacles,
    #[serde(skip)]
    pub(super) is_count_given: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Up {
    /// As in every other family. A grid lies along x and z.
    #[default]
    Z,
    /// As is usual in graphics. A grid lies along x and y.
    Y,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Neighbours {
    /// How far it reaches.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub radius: f64,
    /// The axes along which `bounds` repeats.
    #[serde(default)]
    pub periodic: [bool; 3],
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BufferDeclaration {
    /// An OpenCL type, such as "float", "uint" or "float4".
    #[serde(rename = "type")]
    pub element: String,
    /// "particles", "grid", "screen", a length, or the cells along each axis. The default is "particles" if
    /// there are any, and else "grid".
    #[schemars(schema_with = "free")]
    pub size: Option<Value>,
    /// Adds NAME_next, which trades places with NAME after each pass that takes it.
    pub double: bool,
    /// What every element starts as: a number, or one for each component. The default is 0.
    #[schemars(schema_with = "free")]
    pub value: Option<Value>,
    /// A table, a `.npy` array, a PNG or a JPEG to start from. A video, or a numbered series such as
    /// "frame-%04d.png", fills the buffer again as time passes.
    pub file: Option<PathBuf>,
    /// How many frames of a video or a series pass in a unit of time. The default is the video's own
    /// rate, or one file in each sub-interval.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub fps: Option<f64>,
    /// Whether the last of those frames stays, in place of starting again from the first.
    pub once: bool,
    /// Whether NaN is allowed, as the mark of a missing value.
    pub gaps: bool,
    /// The table's columns that give the components, by heading or by number from "1". By default
    /// they are found by name, or are all.
    pub columns: Vec<String>,
    #[serde(skip)]
    pub(super) loaded: Option<Arc<Array>>,
    /// The shape of the array in its file, or of one frame.
    #[serde(skip)]
    pub(super) file_shape: Option<Vec<usize>>,
    /// Where its file is, if that is a video or a series, which a run goes on reading.
    #[serde(skip)]
    pub(super) located: Option<PathBuf>,
}

impl Default for BufferDeclaration {
    fn default() -> Self {
        Self {
            element: "float4".into(),
            size: None,
            double: false,
            value: None,
            file: None,
            fps: None,
            once: false,
            gaps: false,
            columns: Vec::new(),
            loaded: None,
            file_shape: None,
            located: None,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["kernel"]))]
pub struct Pass {
    /// Its name in the source.
    pub kernel: String,
    /// By default, a name that begins with start, init or setup runs once, and one that begins with
    /// frame, draw, paint or render runs before each frame.
    pub when: Option<When>,
    /// How many times it is launched in a row. The default is 1.
    #[schemars(range(min = 1, max = 100_000))]
    pub repeat: Option<u32>,
    /// Its work-items: a buffer's name, or a size as buffers have. The default is the size of the
    /// first buffer that the kernel takes.
    #[schemars(schema_with = "free")]
    pub size: Option<Value>,
    /// Its work-group's size along each axis, which must divide `size`.
    #[schemars(schema_with = "free")]
    pub group: Option<Value>,
    /// The number of elements for each `__local` argument, by name. The default is one for each
    /// item of the group.
    #[schemars(schema_with = "free_table")]
    pub local: BTreeMap<String, Value>,
    /// What to pass for arguments whose own names do not say.
    #[schemars(schema_with = "free_table")]
    pub bind: BTreeMap<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum When {
    /// Once, at time 0.
    Start,
    /// In each sub-interval.
    Substep,
    /// Before each picture, snapshot and row of diagnostics.
    Frame,
}

impl Pass {
    pub fn when(&self) -> When {
        let name = self.kernel.to_lowercase();
        let begins = |words: &[&str]| words.iter().any(|word| name.starts_with(word));
        self.when.unwrap_or(match () {
            () if begins(&["start", "init", "setup"]) => When::Start,
            () if begins(&["frame", "draw", "paint", "render"]) => When::Frame,
            () => When::Substep,
        })
    }
}

impl Up {
    /// From the kernels' axes to those that are drawn.
    pub fn drawn(self, v: Vec3) -> Vec3 {
        if self == Self::Y { Vec3::new(v.x, -v.z, v.y) } else { v }
    }

    /// From the axes that are drawn to the kernels'.
    pub fn own(self, v: Vec3) -> Vec3 {
        if self == Self::Y { Vec3::new(v.x, v.z, -v.y) } else { v }
    }
}
