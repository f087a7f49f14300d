//! Allocating textures, giving them to shaders, and reading them back.

use std::rc::Rc;

use glium::Rect;
use glium::backend::Context;
use glium::texture::{
    DepthFormat, DepthTexture2d, MipmapsOption, RawImage2d, Texture2d, UncompressedFloatFormat,
};
use glium::uniforms::{
    MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior, SamplerWrapFunction, UniformValue,
};

use super::quality::Output;
use crate::Result;
use crate::formats::picture::Pixels;
use crate::graphics::failed;

pub fn texture(
    gl: &Rc<Context>,
    format: UncompressedFloatFormat,
    (width, height): (u32, u32),
) -> Result<Texture2d> {
    Texture2d::empty_with_format(gl, format, MipmapsOption::NoMipmap, width.max(1), height.max(1))
        .map_err(|cause| failed("allocating the picture", cause))
}

pub fn depth_texture(gl: &Rc<Context>, (width, height): (u32, u32)) -> Result<DepthTexture2d> {
    DepthTexture2d::empty_with_format(gl, DepthFormat::I24, MipmapsOption::NoMipmap, width, height)
        .map_err(|cause| failed("allocating the picture", cause))
}

fn sampled(
    texture: &Texture2d,
    filters: (MinifySamplerFilter, MagnifySamplerFilter),
) -> UniformValue<'_> {
    UniformValue::Texture2d(texture, Some(sampler(filters)))
}

pub fn sampler(
    (minify_filter, magnify_filter): (MinifySamplerFilter, MagnifySamplerFilter),
) -> SamplerBehavior {
    let edge = SamplerWrapFunction::Clamp;
    SamplerBehavior {
        minify_filter,
        magnify_filter,
        wrap_function: (edge, edge, edge),
        ..Default::default()
    }
}

pub const NEAREST: (MinifySamplerFilter, MagnifySamplerFilter) =
    (MinifySamplerFilter::Nearest, MagnifySamplerFilter::Nearest);

pub fn nearest(texture: &Texture2d) -> UniformValue<'_> {
    sampled(texture, NEAREST)
}

pub fn linear(texture: &Texture2d) -> UniformValue<'_> {
    sampled(texture, (MinifySamplerFilter::Linear, MagnifySamplerFilter::Linear))
}

pub fn depths(texture: &DepthTexture2d) -> UniformValue<'_> {
    UniformValue::DepthTexture2d(texture, Some(sampler(NEAREST)))
}

/// Copies a finished picture to the host, with its top row first.
pub fn read_pixels(picture: &Texture2d, output: Output) -> Pixels {
    let (width, height) = picture.dimensions();
    let row = 4 * width as usize;
    if output.is_linear {
        let image =
            picture.main_level().first_layer().into_image(None).expect("it is a 2-D texture");
        let light: RawImage2d<f32> =
            image.raw_read::<_, (f32, f32, f32, f32)>(&Rect { left: 0, bottom: 0, width, height });
        return Pixels::Light(light.data.rchunks_exact(row).flatten().copied().collect());
    }
    let bytes: RawImage2d<u8> = picture.read();
    let pixels = bytes.data.rchunks_exact(row).flat_map(|row| row.as_chunks().0);
    // A PNG's colours are not yet multiplied by their opacity.
    let straight = |&[r, g, b, a]: &[u8; 4]| {
        let [r, g, b] = [r, g, b].map(|c| (255.0 * f32::from(c) / f32::from(a)).round() as u8);
        [r, g, b, a]
    };
    match output.is_transparent {
        true => Pixels::Transparent(pixels.map(straight).collect::<Vec<_>>().into_flattened()),
        false => Pixels::Opaque(
            pixels.map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>().into_flattened(),
        ),
    }
}
