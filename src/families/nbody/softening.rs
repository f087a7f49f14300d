//! Softening kernels, and softenings that differ from body to body.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

/// The spline reaches this many softening lengths, and then has the central potential of Plummer's kernel.
pub const SPLINE_REACH: f64 = 2.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kernel {
    /// The potential is 1 / sqrt(r² + softening²), which is never quite Newton's.
    Plummer,
    /// GADGET's cubic spline, which is exactly Newton's beyond 2.8 softening lengths.
    Spline,
}

/// A group's own softening.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OwnSoftening {
    File,
    #[serde(untagged)]
    Length(f64),
}

impl JsonSchema for OwnSoftening {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "OwnSoftening".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "number", "minimum": 0, "or_word": "file" })
    }
}

impl Kernel {
    /// For two bodies with these softening lengths that are `r` apart: minus the potential of a unit mass,
    /// and its pull over `r`.
    pub fn law(self, [a, b]: [f64; 2], r: f64) -> [f64; 2] {
        let reach = SPLINE_REACH * a.max(b);
        if self == Self::Plummer || r >= reach {
            let softened2 = r * r + if self == Self::Plummer { (a * a + b * b) / 2.0 } else { 0.0 };
            return [1.0 / softened2.sqrt(), 1.0 / (softened2 * softened2.sqrt())];
        }
        let u = r / reach;
        let series =
            |terms: &[f64]| terms.iter().rev().fold(0.0, |sum, term| sum * u + term) / 15.0;
        let [potential, strength] = if u < 0.5 {
            [series(&[42.0, 0.0, -80.0, 0.0, 144.0, -96.0]), series(&[160.0, 0.0, -576.0, 480.0])]
        } else {
            [
                series(&[-1.0, 48.0, 0.0, -160.0, 240.0, -144.0, 32.0]) / u,
                series(&[-1.0, 0.0, 0.0, 320.0, -720.0, 576.0, -160.0]) / u.powi(3),
            ]
        };
        [potential / reach, strength / reach.powi(3)]
    }
}
