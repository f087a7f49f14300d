//! Drawing the points as sprites, and the lines and triangles that join them.

use glium::Surface;
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::Texture2d;

use super::blending::{BlendMode, DepthMode, parameters};
use super::context::{DrawContext, GLOW, Sprite, float, line_uniforms};
use super::textures::linear;
use crate::Result;
use crate::graphics::PointSet;
use crate::solver::Style;

pub fn draw_triangles(
    context: &DrawContext,
    target: &mut impl Surface,
    set: &PointSet,
) -> Result<()> {
    let Some(triangles) = set.sources().zip(set.triangles()) else { return Ok(()) };
    let opaque = parameters(BlendMode::Replace, DepthMode::TestAndWrite);
    context.draw(target, ["triangles", "triangles", ""], triangles, &[], &opaque)
}

/// Without lines of its own, a scene in the style `Lines` joins each point to the next.
pub fn draw_lines(context: &DrawContext, target: &mut impl Surface, set: &PointSet) -> Result<()> {
    let view = context.resolved_view;
    let strip = (view.style == Style::Lines).then(|| NoIndices(PrimitiveType::LineStrip).into());
    let Some(lines) = set.sources().zip(set.lines().or(strip)) else { return Ok(()) };
    let own = line_uniforms(context, [0; 3], view.view.exposure, 0.0);
    let luminous = parameters(BlendMode::Add, DepthMode::Test);
    context.draw(target, ["lines", "lines", ""], lines, &own, &luminous)
}

/// Glowing points are dimmed by any `dust` that lies before them.
pub fn draw_sprites(
    context: &DrawContext,
    target: &mut impl Surface,
    set: &PointSet,
    style: Style,
    dust: Option<&Texture2d>,
) -> Result<()> {
    let Some(points) = set.sources().filter(|_| context.resolved_view.look.points > 0) else {
        return Ok(());
    };
    // Below two pixels a sprite flickers as it moves; very wide ones take long to fill.
    let sprite = |fragment, least, part: f32| Sprite {
        fragment,
        pixels: [least, context.size.1 as f32 * part],
        radius_scale: 1.0,
    };
    let (sprite, parameters) = match style {
        Style::Lines | Style::None | Style::Splat | Style::Water => return Ok(()),
        Style::Spheres => {
            (sprite("spheres", 1.5, 0.5), parameters(BlendMode::Replace, DepthMode::TestAndWrite))
        }
        // Darts that are mostly edge would hide one another with what they barely cover.
        Style::Darts if context.radius_pixels() < 2.5 => {
            (sprite("darts", 3.0, 0.1), parameters(BlendMode::OverStraight, DepthMode::Test))
        }
        Style::Darts => (
            sprite("darts", 3.0, 0.25),
            parameters(BlendMode::OverStraight, DepthMode::TestAndWrite),
        ),
        Style::Glow | Style::Trails => {
            (sprite("glow", 2.0, 1.0 / 16.0), parameters(BlendMode::Add, DepthMode::Test))
        }
    };
    let dustiness = dust.map_or(0.0, |_| context.resolved_view.view.dust);
    let sparkle = ("sparkle", float(context.resolved_view.view.sparkle));
    let own = [("glow", float(GLOW)), ("dustiness", float(dustiness))];
    let own =
        own.into_iter().chain(matches!(style, Style::Glow | Style::Trails).then_some(sparkle));
    let own: Vec<_> = own.chain(dust.map(|dust| ("dust", linear(dust)))).collect();
    context.sprites(target, points, sprite, &own, &parameters)
}
