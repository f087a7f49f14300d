//! A genome's camera, quality and tone, as a scene's keys and its kernels' constants.

use std::fmt::Write;
use std::path::Path;

use super::transforms::literal;
use crate::formats::flam3::Genome;

/// About how many jumps a sub-interval makes for each of the genome's pixels.
const JUMPS_PER_STEP: f64 = 4.0;

/// Those of the genome's settings that become live parameters: name, default, least and most.
const TONE: [(&str, f64, f64, f64); 9] = [
    ("brightness", 4.0, 0.0, 100.0),
    ("gamma", 4.0, 0.1, 10.0),
    ("gamma_threshold", 0.01, 0.0, 1.0),
    ("vibrancy", 1.0, 0.0, 1.0),
    ("highlight_power", -1.0, -1.0, 5.0),
    ("filter", 0.5, 0.0, 5.0),
    ("estimator_radius", 9.0, 0.0, 30.0),
    ("estimator_minimum", 0.0, 0.0, 30.0),
    ("estimator_curve", 0.4, 0.0, 1.0),
];

pub struct Settings<'a> {
    genome: &'a Genome,
    size: [f64; 2],
    supersample: f64,
    /// What `zoom` multiplies the scale by.
    magnification: f64,
    /// Jumps for each pixel in a finished picture.
    quality: f64,
    steps: f64,
}

impl<'a> Settings<'a> {
    pub fn of(genome: &'a Genome) -> Result<Self, String> {
        let given = &genome.settings;
        let size = given.numbers("size", [100.0; 2])?.map(f64::round);
        let supersample = given.number("supersample", given.number("oversample", 1.0)?)?;
        let magnification = given.number("zoom", 0.0)?.exp2();
        let quality = given.number("quality", 1.0)? * magnification.powi(2);
        let why = match () {
            () if size.iter().any(|side| !(1.0..=16_384.0).contains(side)) => {
                "each side of its `size` must be from 1 to 16,384"
            }
            () if !(quality > 0.0 && quality < 1e9) => {
                "its `quality`, with its `zoom`, must be above 0 and below 1e9"
            }
            () if given.number("scale", 50.0)? <= 0.0 || given.number("gamma", 4.0)? <= 0.0 => {
                "its `scale` and its `gamma` must be above 0"
            }
            () if given.number("estimator_radius", 0.0)?.max(given.number("filter", 0.0)?)
                > 100.0 =>
            {
                "its `estimator_radius` and its `filter` must be at most 100"
            }
            () => {
                let most = (16_384.0 / size[0].max(size[1])).min(4.0).floor();
                let (supersample, steps) =
                    (supersample.round().clamp(1.0, most), (quality / JUMPS_PER_STEP).ceil());
                return Ok(Self { genome, size, supersample, magnification, quality, steps });
            }
        };
        Err(why.into())
    }

    /// What is not drawn as the genome asks.
    pub fn notes(&self) -> Vec<String> {
        let given = &self.genome.settings;
        let shape = given.0.get("filter_shape").filter(|shape| *shape != "gaussian");
        let asked = given
            .number("supersample", given.number("oversample", 1.0).unwrap_or(1.0))
            .unwrap_or(1.0);
        let notes = [
            shape.map(|shape| format!("the flame's filter is Gaussian, in place of `{shape}`")),
            (asked > self.supersample).then(|| {
                format!("the flame is supersampled {} times, in place of {asked}", self.supersample)
            }),
        ];
        notes.into_iter().flatten().collect()
    }

    pub fn constants(&self) -> Result<String, String> {
        let given = &self.genome.settings;
        let (sin, cos) = given.number("rotate", 0.0)?.to_radians().sin_cos();
        let scale = given.number("scale", 50.0)? * self.magnification;
        let pair = |[x, y]: [f64; 2]| format!("((float2)({}, {}))", literal(x), literal(y));
        let constants = [
            ("CENTRE", pair(given.numbers("center", [0.0; 2])?)),
            ("TURN_AND_SCALE", pair([scale * cos, scale * sin])),
            ("SUPERSAMPLE", self.supersample.to_string()),
            ("JUMPS_PER_PIXEL", literal(self.quality / self.steps / self.supersample.powi(2))),
            ("IS_PALETTE_SMOOTH", given.is("palette_mode", "linear").to_string()),
        ];
        Ok(constants.map(|(name, value)| format!("#define {name} {value}\n")).concat())
    }

    /// The scene's bounds are the genome's picture, in its pixels.
    pub fn scene(&self, path: &Path) -> Result<String, String> {
        let Self { size: [width, height], supersample, steps, .. } = *self;
        let (given, source) = (&self.genome.settings, toml::Value::from(&*path.to_string_lossy()));
        let (screen, x, z) =
            ([width, height].map(|side| (side * supersample) as u32), width / 2.0, height / 2.0);
        // flam3's walkers make 10,000 jumps each, which matters where they drift away slowly.
        let walkers = ((width * height * self.quality / 1e4) as u64)
            .clamp(1024, 1 << 18)
            .next_multiple_of(256);
        let mut parameters = format!("background = {:?}\n", given.numbers("background", [0.0; 3])?);
        for (name, default, min, max) in TONE {
            let value = given.number(name, default)?;
            let _ =
                writeln!(parameters, "{name} = {{ value = {value:?}, min = {min}, max = {max} }}");
        }
        Ok(format!(
            r#"format = 1

[custom]
source = {source}
screen = {screen:?}
bounds = {{ min = [-{x}, 0, -{z}], max = [{x}, 0, {z}] }}
image = "picture"

[custom.parameters]
{parameters}
[custom.buffers]
walkers = {{ size = {walkers} }}
palette = {{ type = "uchar4", size = 256 }}
gathered = {{ type = "uint", size = 1 }}
hits = {{ type = "uint4", size = "screen" }}
sums = {{ size = "screen" }}
density = {{ size = "screen" }}
radii = {{ type = "float", size = "screen" }}
reaches = {{ type = "float", size = "screen" }}
estimate = {{ size = "screen" }}
picture = {{ type = "uchar4", size = "screen" }}

[[custom.pass]]
kernel = "start_walkers"

[[custom.pass]]
kernel = "start_palette"

[[custom.pass]]
kernel = "walk"
size = "walkers"
group = 64

[[custom.pass]]
kernel = "gather"
size = "screen"
{}
[view]
picture_steps = {steps}
resolution = {supersample}
"#,
            ["draw_density", "draw_reach", "draw_estimate", "draw_picture"]
                .map(|kernel| format!("\n[[custom.pass]]\nkernel = \"{kernel}\"\n"))
                .concat()
        ))
    }
}
