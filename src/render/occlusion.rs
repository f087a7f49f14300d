//! Shadows from the key light, and ambient occlusion, for whatever is opaque.

use glium::Surface;
use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::{DepthTexture2d, Texture2d};
use glium::uniforms::UniformValue;

use super::blending::BlendMode;
use super::context::{DrawContext, LAMP};
use super::textures::{depth_texture, depths};
use crate::Result;
use crate::geometry::Cuboid;
use crate::graphics::failed;

pub struct Occlusion {
    /// The depths as the lamp sees them.
    shadow_map: DepthTexture2d,
}

impl Occlusion {
    pub fn new(context: &DrawContext) -> Result<Self> {
        let side = context.size.1.next_power_of_two().clamp(512, 4096);
        Ok(Self { shadow_map: depth_texture(context.gl(), (side, side))? })
    }

    /// Darkens `light`, whose depths are `depth`. `draw_opaque` draws the things that cast shadows,
    /// which lie within `bounds`.
    pub fn darken(
        &self,
        context: &DrawContext,
        (light, depth): (&Texture2d, &DepthTexture2d),
        ground: UniformValue,
        bounds: &Cuboid,
        draw_opaque: impl FnOnce(&DrawContext, &mut SimpleFrameBuffer) -> Result<()>,
    ) -> Result<()> {
        let lamp = context.camera.at_lamp(LAMP, bounds);
        let mut map = SimpleFrameBuffer::depth_only(context.gl(), &self.shadow_map)
            .map_err(|cause| failed("preparing shadows", cause))?;
        map.clear_depth(1.0);
        draw_opaque(
            &DrawContext { camera: &lamp, size: self.shadow_map.dimensions(), ..*context },
            &mut map,
        )?;

        let to_scene = context.camera.view().try_inverse().unwrap_or_default();
        let to_lamp = lamp.projection(1.0) * lamp.view() * to_scene;
        let own = [
            ("scene_depth", depths(depth)),
            ("shadow_map", depths(&self.shadow_map)),
            ("to_lamp", UniformValue::Mat4(to_lamp.cast().data.0)),
            ("ground", ground),
        ];
        context.draw_full_screen(
            &mut context.framebuffer(light)?,
            "occlusion",
            &own,
            BlendMode::Multiply,
        )
    }
}
