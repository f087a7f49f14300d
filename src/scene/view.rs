//! A scene's `[view]` table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Cuboid, Frame};
use crate::solver::{Backdrop, Coloring, Gradient, Look, Palette, Quantity, Style};
use crate::text::choices;
use crate::{Error, Result};

/// Past this many, OpenGL's sprites are too slow, and glowing points are splatted.
const MOST_SPRITES: usize = 2_000_000;

/// How the scene is shown. None of it changes the simulation.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct View {
    /// How particles are drawn. Each family has its own default.
    pub style: Option<Style>,
    /// The quantity to colour by. Each family offers its own.
    pub color: Option<String>,
    /// The quantity's values at the two ends of the palette.
    pub range: Option<[f64; 2]>,
    /// Whether the range follows the middle 98% of the values. By default it does only where
    /// neither `range` nor the family gives one.
    pub auto_range: Option<bool>,
    /// The colour map: a list of evenly spaced colours, such as ["#002", "#ff8800"], or one of these
    /// names. Each quantity has its own default.
    pub palette: Option<Gradient>,
    /// Scales how large particles are drawn.
    #[schemars(range(max = 100), extend("exclusiveMinimum" = 0))]
    pub size: f64,
    /// Scales how bright they are.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub exposure: f64,
    /// The part of the light that spreads into a halo.
    #[schemars(range(min = 0, max = 1))]
    pub bloom: Option<f64>,
    /// How unequal glowing points are in brightness, as stars are.
    #[schemars(range(min = 0, max = 1))]
    pub sparkle: f64,
    /// How much light is absorbed by dust in the discs of galaxies. It is only drawn, and has no mass.
    #[schemars(range(min = 0, max = 10))]
    pub dust: f64,
    /// Whether solids and spheres cast shadows and darken the corners near them.
    pub shadows: bool,
    /// The length of trails, in steps. Any style but splat can have them. The default is 100 for
    /// style = "trails", and otherwise 0.
    #[schemars(range(max = 100_000))]
    pub trail: Option<u32>,
    /// What lies behind the particles.
    pub backdrop: Option<Backdrop>,
    /// Whether the colour bar is shown.
    pub legend: bool,
    /// Whether the simulated time is shown in a corner.
    pub stamp: bool,
    /// The point that the camera looks at and turns about. The default is the scene's middle.
    #[schemars(extend("unit" = "length"))]
    pub target: Option<[f64; 3]>,
    /// How much closer the camera is than one that takes in the whole scene.
    #[schemars(extend("exclusiveMinimum" = 0))]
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
    /// The most simulated time that passes in a second, in the viewer and by default in a video.
    /// The default is `pace` usual steps, or 1 where a buffer reads a video.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "time"))]
    pub time_rate: Option<f64>,
    /// If given, the viewer takes as many sub-intervals in a step as fit in this many milliseconds,
    /// in place of `time.substeps`, unless the command line sets that.
    #[schemars(range(min = 1, max = 10_000))]
    pub frame_budget: Option<f64>,
    /// How many steps `render` takes before a still picture, unless it is told.
    #[schemars(range(max = 1_000_000_000))]
    pub picture_steps: u64,
    /// For an image that is fixed to the screen: its pixels along each pixel of the window or picture.
    #[schemars(range(min = 0.05, max = 4))]
    pub resolution: f64,
    /// The same in the viewer at fast quality. The default is half of `resolution`.
    #[schemars(range(min = 0.05, max = 4))]
    pub fast_resolution: Option<f64>,
}

impl Default for View {
    fn default() -> Self {
        Self {
            style: None,
            color: None,
            range: None,
            auto_range: None,
            palette: None,
            size: 1.0,
            exposure: 1.0,
            bloom: None,
            sparkle: 0.0,
            dust: 0.0,
            shadows: true,
            trail: None,
            backdrop: None,
            legend: true,
            stamp: false,
            target: None,
            zoom: 1.0,
            azimuth: None,
            elevation: None,
            pace: 60.0,
            time_rate: None,
            frame_budget: None,
            picture_steps: 0,
            resolution: 1.0,
            fast_resolution: None,
        }
    }
}

/// A view with every choice made.
#[derive(Clone, Debug)]
pub struct ResolvedView {
    pub view: View,
    /// In the scene's own units.
    pub look: Look,
    /// How particles are painted. Everything is drawn in its frame, where the scene has radius 1.
    pub coloring: Coloring,
    pub follows_range: bool,
    pub palette: Gradient,
    pub has_legend: bool,
    /// Whether water has its natural colour, and so shows no quantity.
    pub is_clear_water: bool,
    pub style: Style,
    pub backdrop: Backdrop,
    pub bloom: f64,
    pub trail: u32,
    /// Azimuth and elevation, in radians.
    pub angles: [f64; 2],
}

impl ResolvedView {
    pub fn quantity(&self) -> &Quantity {
        &self.look.quantities[self.coloring.quantity]
    }

    /// The radius of an ordinary particle, in the frame in which the scene is drawn.
    pub fn radius(&self) -> f64 {
        self.view.size * self.look.radius / self.coloring.frame.length
    }

    /// The part of a picture's height that is kept for the legend, at this width over height.
    pub fn legend_band(&self, aspect: f64) -> f64 {
        if self.has_legend && self.look.screen().is_none() { 0.105 * aspect.min(1.0) } else { 0.0 }
    }

    /// The size of a picture for which none was given. It takes the shape of the scene's image.
    pub fn picture_size(&self) -> [u32; 2] {
        const USUAL: [f64; 2] = [1920.0, 1080.0];
        let size = match self.look.image.map(|image| (image.pixels, image.bounds)) {
            Some((pixels, None)) => pixels.map(|side| f64::from(side) / self.view.resolution),
            Some((_, Some(bounds))) => {
                let aspect = bounds.size().x / bounds.size().z;
                let aspect = aspect * (1.0 - self.legend_band(aspect));
                [USUAL[0].min(USUAL[1] * aspect), USUAL[1].min(USUAL[0] / aspect)]
            }
            None => USUAL,
        };
        size.map(|side| (side.round() as u32).max(16))
    }

    /// Converts a box from the scene's coordinates to the frame in which it is drawn.
    pub fn enter(&self, region: &Cuboid) -> Cuboid {
        let frame = self.coloring.frame;
        Cuboid::new(frame.enter(region.low()), frame.enter(region.high()))
    }
}

impl View {
    /// The pixels of a scene's screen, in a window or a picture of this size.
    pub fn screen_for(&self, size: [u32; 2], is_fast: bool) -> [u32; 2] {
        let fast = self.fast_resolution.unwrap_or(self.resolution / 2.0);
        let resolution = if is_fast { fast } else { self.resolution };
        size.map(|side| ((f64::from(side) * resolution).round() as u32).clamp(1, 16_384))
    }

    /// Fills what this table leaves open from the family's suggestions.
    pub fn resolve(&self, look: Look) -> Result<ResolvedView> {
        let names: Vec<_> = look.quantities.iter().map(|quantity| quantity.name.as_str()).collect();
        let color = self.color.as_deref().unwrap_or(names[0]);
        let quantity = names.iter().position(|&name| name == color).ok_or_else(|| {
            let why = format!("there is no \"{color}\" to colour by. {}", choices(color, &names));
            Error::at_key("view.color", why)
        })?;
        if self.range.is_some_and(|[low, high]| low == high) {
            return Err(Error::at_key("view.range", "the two ends of the range must differ"));
        }
        if let Some(why) = self.palette.as_ref().and_then(Gradient::fault) {
            return Err(Error::at_key("view.palette", why));
        }
        let suggested = &look.quantities[quantity];
        let palette = Gradient::Named(suggested.palette.unwrap_or(Palette::Spray));
        let palette = self.palette.clone().unwrap_or(palette);
        let range = self.range.or(suggested.range);
        let is_joined = look.lines + look.triangles > 0;
        let style = match self.style.unwrap_or(look.style) {
            Style::Glow if look.points > MOST_SPRITES && !is_joined => Style::Splat,
            Style::Splat if is_joined => {
                let why = "splatted points cannot be joined by lines or triangles";
                return Err(Error::at_key("view.style", why));
            }
            style => style,
        };
        let trail = match style {
            Style::Splat => 0,
            Style::Trails => self.trail.unwrap_or(100),
            _ => self.trail.unwrap_or(0),
        };
        let is_luminous = style.is_luminous()
            && look.image.is_none()
            && look.volume.is_none()
            && look.triangles == 0;
        let is_clear_water = style == Style::Water && palette == Gradient::Named(Palette::Water);
        let has_foam = is_clear_water && look.has_foam;
        let frame = Frame {
            origin: self.target.map_or(look.bounds.centre(), Into::into),
            length: look.bounds.size().norm() / 2.0,
        };
        let by_id = trail > 0
            || has_foam
            || self.sparkle > 0.0 && style != Style::Splat
            || style == Style::Lines;
        let [azimuth, elevation] = if look.flat { [0.0, 0.0] } else { [25.0, 22.0] };
        Ok(ResolvedView {
            view: self.clone(),
            coloring: Coloring {
                frame,
                quantity,
                range: range.unwrap_or([0.0, 1.0]),
                by_id,
                has_foam,
            },
            follows_range: suggested.palette.is_some()
                && self.auto_range.unwrap_or(range.is_none()),
            palette,
            has_legend: self.legend && suggested.palette.is_some() && !is_clear_water,
            is_clear_water,
            style,
            backdrop: self.backdrop.unwrap_or(look.backdrop),
            bloom: self.bloom.unwrap_or(if is_luminous { 0.25 } else { 0.0 }),
            trail,
            angles: [self.azimuth.unwrap_or(azimuth), self.elevation.unwrap_or(elevation)]
                .map(f64::to_radians),
            look,
        })
    }
}
