//! A scene's `[view]` table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::particles::{Cuboid, Frame};
use crate::solver::{Coloring, Look, Style};
use crate::text::choices;
use crate::{Error, Result};

/// How the scene is shown. None of it changes the simulation.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct View {
    /// How particles are drawn. Each family has its own default.
    pub style: Option<Style>,
    /// The quantity to colour by. Each family offers its own, and all offer "speed".
    pub color: Option<String>,
    /// The quantity's values at the two ends of the palette.
    pub range: Option<[f64; 2]>,
    /// One of stars, spray, ember, water, viridis, plasma, inferno, magma, turbo and rainbow.
    pub palette: Option<String>,
    /// Scales how large particles are drawn.
    #[schemars(range(max = 100), extend("exclusiveMinimum" = 0))]
    pub size: f64,
    /// Scales how bright they are.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub exposure: f64,
    /// The point that the camera looks at and turns about. The default is the scene's middle.
    #[schemars(extend("unit" = "length"))]
    pub target: Option<[f64; 3]>,
    /// How much closer the camera is than one that takes in the whole scene.
    #[schemars(range(min = 0.01, max = 1000))]
    pub zoom: f64,
    /// The camera's turn about z. At 0 it looks along y.
    #[schemars(extend("unit" = "degrees"))]
    pub azimuth: Option<f64>,
    /// The camera's angle above the x-y plane.
    #[schemars(range(min = -90, max = 90), extend("unit" = "degrees"))]
    pub elevation: Option<f64>,
    /// The most steps that the viewer takes in a second, however fast the device.
    #[schemars(range(min = 0.1, max = 10_000), extend("unit" = "1/s"))]
    pub pace: f64,
}

impl Default for View {
    fn default() -> Self {
        Self {
            style: None,
            color: None,
            range: None,
            palette: None,
            size: 1.0,
            exposure: 1.0,
            target: None,
            zoom: 1.0,
            azimuth: None,
            elevation: None,
            pace: 60.0,
        }
    }
}

/// A view with every choice made. Lengths are in `frame`, in which the scene has radius 1.
#[derive(Clone, Debug)]
pub struct Staging {
    pub frame: Frame,
    pub bounds: Cuboid,
    pub outlines: Vec<Cuboid>,
    pub style: Style,
    pub radius: f64,
    pub exposure: f64,
    /// An index into the family's quantities.
    pub quantity: usize,
    pub range: [f64; 2],
    /// 256 sRGB colours.
    pub palette: Vec<[u8; 4]>,
    pub zoom: f64,
    /// Azimuth and elevation, in radians.
    pub angles: [f64; 2],
    pub pace: f64,
}

impl Staging {
    pub fn coloring(&self) -> Coloring {
        Coloring { frame: self.frame, quantity: self.quantity, range: self.range, by_id: false }
    }
}

impl View {
    /// Fills what this table leaves open from the family's suggestions.
    pub fn stage(&self, look: Look) -> Result<Staging> {
        let names: Vec<_> = look.quantities.iter().map(|quantity| quantity.name.as_str()).collect();
        let color = self.color.as_deref().unwrap_or(names[0]);
        let quantity = names.iter().position(|&name| name == color).ok_or_else(|| {
            Error::at_key(
                "view.color",
                format!("there is no \"{color}\" to colour by. {}", choices(color, &names)),
            )
        })?;
        if self.range.is_some_and(|[low, high]| low == high) {
            return Err(Error::at_key("view.range", "the two ends of the range must differ"));
        }
        let suggested = &look.quantities[quantity];
        let frame = Frame {
            origin: self.target.map_or(look.bounds.centre(), Into::into),
            length: look.bounds.size().norm() / 2.0,
        };
        let enter =
            |region: &Cuboid| Cuboid::new(frame.enter(region.low()), frame.enter(region.high()));
        let [azimuth, elevation] = if look.flat { [0.0, 0.0] } else { [25.0, 22.0] };
        Ok(Staging {
            frame,
            bounds: enter(&look.bounds.shifted(frame.origin - look.bounds.centre())),
            outlines: look.outlines.iter().map(enter).collect(),
            style: self.style.unwrap_or(look.style),
            radius: self.size * look.radius / frame.length,
            exposure: self.exposure,
            quantity,
            range: self.range.or(suggested.range).unwrap_or([0.0, 1.0]),
            palette: palette(self.palette.as_deref().or(suggested.palette).unwrap_or("spray"))?,
            zoom: self.zoom,
            angles: [self.azimuth.unwrap_or(azimuth), self.elevation.unwrap_or(elevation)]
                .map(f64::to_radians),
            pace: self.pace,
        })
    }
}

enum Palette {
    /// Evenly spaced colours, as 0xRRGGBB.
    Stops(&'static [u32]),
    Gradient(colorous::Gradient),
}

const PALETTES: [(&str, Palette); 10] = [
    ("stars", Palette::Stops(&[0x5a86ff, 0x9dbcff, 0xffe9d0, 0xffb060])),
    ("spray", Palette::Stops(&[0xffffff, 0x8fe3ff, 0x3d8bff, 0x8a4dff])),
    ("ember", Palette::Stops(&[0xb0200a, 0xff6a1a, 0xffc45c, 0xfff6e0])),
    ("water", Palette::Stops(&[0x1659c4, 0x1f9be6, 0x8fe0f7, 0xffffff])),
    ("viridis", Palette::Gradient(colorous::VIRIDIS)),
    ("plasma", Palette::Gradient(colorous::PLASMA)),
    ("inferno", Palette::Gradient(colorous::INFERNO)),
    ("magma", Palette::Gradient(colorous::MAGMA)),
    ("turbo", Palette::Gradient(colorous::TURBO)),
    ("wheel", Palette::Gradient(colorous::RAINBOW)),
];

fn palette(name: &str) -> Result<Vec<[u8; 4]>> {
    let Some((_, palette)) = PALETTES.iter().find(|(known, _)| *known == name) else {
        let advice = choices(name, &PALETTES.map(|(name, _)| name));
        return Err(Error::at_key(
            "view.palette",
            format!("there is no palette \"{name}\". {advice}"),
        ));
    };
    let color_at = |along: f64| match palette {
        Palette::Gradient(gradient) => gradient.eval_continuous(along).as_array(),
        Palette::Stops(stops) => [16, 8, 0].map(|shift| {
            let channel: Vec<_> =
                stops.iter().map(|stop| f64::from(stop >> shift & 0xff)).collect();
            crate::numeric::entry_at(&channel, along * (stops.len() - 1) as f64).round() as u8
        }),
    };
    Ok((0..=255u8)
        .map(|k| color_at(f64::from(k) / 255.0))
        .map(|[r, g, b]| [r, g, b, 255])
        .collect())
}
