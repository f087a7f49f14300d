//! Colour maps.

use std::f64::consts::TAU;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use crate::numeric::entry_at;
use crate::text::parse_color;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Palette {
    /// Purple to yellow, perceptually uniform.
    Viridis,
    /// Blue to yellow, perceptually uniform.
    Plasma,
    /// Black to yellow, perceptually uniform.
    Inferno,
    /// Black to cream, perceptually uniform.
    Magma,
    /// A rainbow with no false edges.
    Turbo,
    /// Blue through black to orange, for values of either sign.
    Diverging,
    /// Every hue at one lightness, for angles.
    Wheel,
    /// Blue through white to amber.
    Stars,
    /// White through blue to violet.
    Spray,
    /// Red to white.
    Ember,
    /// Deep blue to foam.
    Water,
    /// Near black, for silhouettes.
    Ink,
}

/// A hue of Ottosson's Oklab, at a lightness and chroma that sRGB holds all the way round.
fn hue(turn: f64) -> [u8; 3] {
    let (b, a) = (TAU * turn).sin_cos();
    let cones = [(0.396_338, 0.215_804), (-0.105_561, -0.063_854), (-0.089_484, -1.291_486)];
    let [l, m, s] = cones.map(|(of_a, of_b)| (0.75 + 0.127 * (of_a * a + of_b * b)).powi(3));
    let mixes = [
        [4.076_742, -3.307_712, 0.230_97],
        [-1.268_438, 2.609_757, -0.341_319],
        [-0.004_196, -0.703_419, 1.707_615],
    ];
    mixes.map(|[x, y, z]| {
        (255.0 * (1.055 * (x * l + y * m + z * s).max(0.0).powf(1.0 / 2.4) - 0.055)).round() as u8
    })
}

/// The colour at this part of the way along evenly spaced ones, whose channels run from 0 to 255.
fn between(stops: &[[f64; 3]], along: f64) -> [u8; 3] {
    [0, 1, 2].map(|channel| {
        let values: Vec<_> = stops.iter().map(|stop| stop[channel]).collect();
        entry_at(&values, along * (stops.len() - 1) as f64).round() as u8
    })
}

impl Palette {
    fn at(self, along: f64) -> [u8; 3] {
        let gradient = |gradient: colorous::Gradient| gradient.eval_continuous(along).as_array();
        let stops = |stops: &[u32]| {
            let color = |stop: &u32| [16, 8, 0].map(|shift| f64::from(stop >> shift & 0xff));
            between(&stops.iter().map(color).collect::<Vec<_>>(), along)
        };
        match self {
            Self::Viridis => gradient(colorous::VIRIDIS),
            Self::Plasma => gradient(colorous::PLASMA),
            Self::Inferno => gradient(colorous::INFERNO),
            Self::Magma => gradient(colorous::MAGMA),
            Self::Turbo => gradient(colorous::TURBO),
            Self::Diverging => {
                stops(&[0xc8f0ff, 0x2f8fe8, 0x1c3a78, 0x07080f, 0x7a2418, 0xe8701f, 0xffe9b8])
            }
            Self::Wheel => hue(along),
            Self::Stars => stops(&[0x5a86ff, 0x9dbcff, 0xffe9d0, 0xffb060]),
            Self::Spray => stops(&[0xffffff, 0x8fe3ff, 0x3d8bff, 0x8a4dff]),
            Self::Ember => stops(&[0xb0200a, 0xff6a1a, 0xffc45c, 0xfff6e0]),
            Self::Water => stops(&[0x0f6cc0, 0x1690d4, 0x3fc0e4, 0xf4fdff]),
            Self::Ink => stops(&[0x0a0a14, 0x1c1826]),
        }
    }
}

/// A scene's choice of colour map.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Gradient {
    Named(Palette),
    /// Evenly spaced colours, such as "#ff8800".
    Colors(Vec<String>),
}

impl JsonSchema for Gradient {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Gradient".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Palette::json_schema(generator);
        let options = schema.get_mut("oneOf").and_then(|options| options.as_array_mut());
        let list = serde_json::json!({ "type": "array", "items": { "type": "string" } });
        options.expect("each palette is an option").push(list);
        schema
    }
}

impl Gradient {
    /// What is wrong with a list of colours, if anything is.
    pub fn fault(&self) -> Option<String> {
        let Self::Colors(colors) = self else { return None };
        match colors.iter().find(|color| parse_color(color).is_none()) {
            Some(wrong) => Some(format!("\"{wrong}\" is not a colour such as \"#ff8800\"")),
            None => (colors.len() < 2).then(|| "a palette needs two colours or more".into()),
        }
    }

    /// 256 sRGB colours.
    pub fn colors(&self) -> Vec<[u8; 4]> {
        let stops: Vec<_> = match self {
            Self::Named(_) => Vec::new(),
            Self::Colors(colors) => colors
                .iter()
                .filter_map(|color| Some(parse_color(color)?.map(|c| 255.0 * c)))
                .collect(),
        };
        let colors = (0..=255u8).map(|k| f64::from(k) / 255.0).map(|along| match self {
            Self::Named(palette) => palette.at(along),
            Self::Colors(_) => between(&stops, along),
        });
        colors.map(|[r, g, b]| [r, g, b, 255]).collect()
    }
}
