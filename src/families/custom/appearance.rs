//! How a custom scene is drawn.

use std::path::Path;

use serde_json::json;

use super::coloring::ColorSource;
use super::table::{Custom, Up};
use crate::families::colliders::Collider;
use crate::formats::built_in;
use crate::formats::video::is_video;
use crate::geometry::{Cuboid, Pose, Solid, Vec3};
use crate::solver::{Appearance, Backdrop, Image, Look, Palette, Quantity, Style, Time, Volume};

impl Custom {
    /// How many lines or triangles, with this many corners, the buffer that a key names describes, and
    /// how many of its numbers lie from one to the next.
    pub(super) fn primitives(&self, key: &Option<String>, corners: usize) -> (usize, usize) {
        let buffer = self.named(key).map(|index| &self.plan.buffers[index]);
        buffer.map_or((0, 1), |buffer| match buffer.element.lanes {
            1 => (buffer.len().saturating_sub(corners - 1), 1),
            lanes => (buffer.len() * (lanes / corners), corners.next_power_of_two()),
        })
    }

    fn quantities(&self) -> Vec<Quantity> {
        let field = |name: &str, palette| Quantity {
            range: None,
            ..Quantity::new(name, "", [0.0; 2], palette)
        };
        let quantities = self.color_sources().into_iter().map(|color_source| match color_source {
            ColorSource::Own => Quantity::given(),
            ColorSource::Speed => field("speed", Palette::Spray),
            ColorSource::Buffer(index) => match &self.plan.buffers[index] {
                buffer if buffer.is_scalar() => field(&buffer.name, Palette::Viridis),
                buffer => Quantity { name: buffer.name.clone(), ..Quantity::given() },
            },
        });
        quantities.collect()
    }

    /// The solids along the axes that are drawn.
    fn upright_solids(&self) -> Vec<Collider> {
        let angle = if self.up == Up::Y { std::f64::consts::FRAC_PI_2 } else { 0.0 };
        let turn = nalgebra::Rotation3::from_axis_angle(&Vec3::x_axis(), angle);
        let solids = self.solids.colliders.iter().map(|collider| {
            let Solid { shape, pose: Pose { scale, rotation, translation } } =
                collider.solid.clone();
            let pose = Pose { scale, rotation: turn * rotation, translation: turn * translation };
            Collider::new(Solid { shape, pose })
        });
        solids.collect()
    }
}

impl Appearance for Custom {
    fn input_video(&self) -> Option<(&Path, f64)> {
        let mut streams = self.buffers.values().filter_map(|it| it.located.as_deref().zip(it.fps));
        streams.find(|(path, _)| is_video(path))
    }

    fn look(&self) -> Look {
        let known = self.known_bounds().map(|own| {
            let [a, b] = [own.low(), own.high()].map(|corner| self.up.drawn(corner));
            Cuboid::new(a.inf(&b), a.sup(&b))
        });
        let buffer = |key| self.named(key).map(|index| &self.plan.buffers[index]);
        let image = buffer(&self.image).map(|image| {
            let pixels = [0, 1].map(|axis| image.size[axis] as u32);
            let max = [pixels[0].into(), 0.0, pixels[1].into()];
            let bounds = known.unwrap_or(Cuboid { min: [0.0; 3], max });
            let upright = bounds.grown(-Vec3::y() * bounds.size().y / 2.0);
            Image { pixels, bounds: (!image.is_screen).then_some(upright) }
        });
        let volume = buffer(&self.volume).map(|volume| {
            let cells = [0, 1, 2].map(|axis| volume.size[axis] as u32);
            let max = [0, 2, 1].map(|axis| cells[axis].into());
            Volume { cells, bounds: known.unwrap_or(Cuboid { min: [0.0; 3], max }) }
        });
        let standing = image.and_then(|image| image.bounds);
        let bounds = known.or(standing).or(volume.map(|volume| volume.bounds));
        let whole = bounds.unwrap_or(Cuboid::around(Vec3::zeros(), 1.0));
        // Kernels that draw on the screen draw the solids too.
        let is_on_screen = image.is_some() && standing.is_none();
        let solids = if is_on_screen { Vec::new() } else { self.upright_solids() };
        let [lines, triangles] =
            [self.primitives(&self.lines, 2).0, self.primitives(&self.triangles, 3).0];
        Look {
            is_guessed: bounds.is_none() && !is_on_screen,
            flat: standing.is_some() || whole.size().y == 0.0,
            style: if triangles > 0 { Style::None } else { Style::Glow },
            backdrop: if standing.is_some() { Backdrop::Studio } else { Backdrop::Night },
            image,
            volume,
            lines,
            triangles,
            outlines: known.filter(|_| self.neighbours.is_some()).into_iter().collect(),
            solids: solids.iter().filter_map(|solid| solid.shown(&whole)).collect(),
            floor: solids.iter().find_map(Collider::floor),
            leap: whole.size().norm() / 4.0,
            ..Look::glowing(whole, self.particles(), self.quantities())
        }
    }

    fn screen(&self) -> Option<[u32; 2]> {
        self.pixels()
    }

    fn set_screen(&mut self, pixels: [u32; 2]) {
        self.screen = self.screen.and(Some(pixels));
        for buffer in self.plan.buffers.iter_mut().filter(|buffer| buffer.is_screen) {
            buffer.size = pixels.map(|side| side as usize).into();
        }
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        // What the kernels cost is unknown. A grid is left alone, since its cells may be its unit of length.
        match (self.particles(), self.neighbours) {
            (0, _) => usize::MAX,
            (_, Some(_)) => (30_000 * cores / time.substeps as usize).max(5000),
            (_, None) if self.image.is_some() || self.lines.is_some() => 5000 * cores,
            (_, None) => 15_000 * cores,
        }
    }

    /// A user's kernels may rely on a count that the scene gives, or on how it compares with a size.
    fn rescales_unasked(&self) -> bool {
        built_in::name(&self.source).is_some()
            || !self.is_count_given && self.fixed_sizes().next().is_none()
    }

    fn panel_schema(&self) -> Option<serde_json::Value> {
        let parameters: serde_json::Map<_, _> =
            self.plan.parameters.iter().map(|p| (p.name.clone(), p.schema.clone())).collect();
        Some(
            json!({ "properties": { "parameters": { "type": "object", "properties": parameters } } }),
        )
    }
}
