//! The colour bar and the time, in the picture's corners.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use glium::texture::{MipmapsOption, RawImage2d, Texture2d};
use glium::{DrawParameters, Rect, Surface};

use super::blending::{BlendMode, DepthMode, parameters};
use super::context::{DrawContext, SCREEN};
use super::textures::nearest;
use crate::Result;
use crate::graphics::failed;
use crate::text::{brief, rounded};

/// A small picture whose colours are already times their alpha. Its top row comes first.
struct CaptionImage {
    pixels: Vec<[u8; 4]>,
    width: usize,
    em: f32,
    font: FontRef<'static>,
}

impl CaptionImage {
    fn new(em: f32, size_in_ems: [f32; 2]) -> Self {
        let [width, height] = size_in_ems.map(|side| (side * em) as usize);
        let font =
            FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the font is valid");
        Self { pixels: vec![[0; 4]; width * height], width, em, font }
    }

    fn blend_pixel(&mut self, [x, y]: [f32; 2], color: [u8; 3], cover: f32) {
        let is_inside = x >= 0.0 && y >= 0.0 && (x as usize) < self.width;
        if let Some(pixel) =
            self.pixels.get_mut(y as usize * self.width + x as usize).filter(|_| is_inside)
        {
            for (old, new) in pixel.iter_mut().zip(color.into_iter().chain([255])) {
                *old = (f32::from(*old) + cover.min(1.0) * (f32::from(new) - f32::from(*old)))
                    .round() as u8;
            }
        }
    }

    /// Writes on a baseline, with a shadow. `align` is 0 for the left edge and 1 for the right.
    fn write(&mut self, text: &str, baseline: f32, align: f32) {
        let font = self.font.clone().into_scaled(self.em);
        let length: f32 = text.chars().map(|c| font.h_advance(font.glyph_id(c))).sum();
        for (shift, color) in [(self.em / 14.0, [0; 3]), (0.0, [235; 3])] {
            let mut x = align * (self.width as f32 - length - 2.0) + shift;
            for mut glyph in text.chars().map(|c| font.scaled_glyph(c)) {
                glyph.position = point(x, (baseline * self.em).round() + shift);
                x += font.h_advance(glyph.id);
                if let Some(outline) = font.outline_glyph(glyph) {
                    let corner = outline.px_bounds().min;
                    outline.draw(|i, j, cover| {
                        self.blend_pixel(
                            [corner.x + i as f32, corner.y + j as f32],
                            color,
                            cover.sqrt(),
                        )
                    });
                }
            }
        }
    }

    fn texture(&self, context: &DrawContext) -> Result<Texture2d> {
        let size = (self.width as u32, (self.pixels.len() / self.width) as u32);
        let image = RawImage2d::from_raw_rgba(self.pixels.as_flattened().to_vec(), size);
        Texture2d::with_mipmaps(context.gl(), image, MipmapsOption::NoMipmap)
            .map_err(|cause| failed("writing a caption", cause))
    }
}

fn em(context: &DrawContext) -> f32 {
    (context.size.1.min(context.size.0) as f32 / 44.0).max(12.0)
}

/// A caption as it was last drawn, and what it said.
#[derive(Default)]
struct CachedCaption(Option<(String, Texture2d)>);

impl CachedCaption {
    /// Draws it at the right-hand side, at the bottom or the top.
    fn draw(
        &mut self,
        context: &DrawContext,
        target: &mut impl Surface,
        is_top: bool,
        says: String,
        make: impl Fn() -> CaptionImage,
    ) -> Result<()> {
        let (_, texture) = match &mut self.0 {
            Some(kept) if kept.0 == says => kept,
            stale => stale.insert((says, make().texture(context)?)),
        };
        let ((width, height), margin) = (texture.dimensions(), em(context) as u32);
        let (Some(left), Some(top)) = (
            context.size.0.checked_sub(width + margin),
            context.size.1.checked_sub(height + margin),
        ) else {
            return Ok(());
        };
        let viewport =
            Some(Rect { left, bottom: if is_top { top } else { margin }, width, height });
        let parameters =
            DrawParameters { viewport, ..parameters(BlendMode::Over, DepthMode::None) };
        context.draw(
            target,
            ["screen", "caption", ""],
            SCREEN,
            &[("source", nearest(texture))],
            &parameters,
        )
    }
}

#[derive(Default)]
pub struct Captions {
    legend: CachedCaption,
    stamp: CachedCaption,
}

impl Captions {
    pub fn draw(
        &mut self,
        context: &DrawContext,
        target: &mut impl Surface,
        stamp: &str,
    ) -> Result<()> {
        let (resolved_view, em) = (context.resolved_view, em(context));
        let quantity = resolved_view.quantity();
        if resolved_view.has_legend {
            let unit = if quantity.unit.is_empty() {
                String::new()
            } else {
                format!(" ({})", quantity.unit)
            };
            let (title, [low, high]) = (
                quantity.name.clone() + &unit,
                resolved_view.coloring.range.map(|end| brief(rounded(end, 3))),
            );
            self.legend.draw(
                context,
                target,
                false,
                format!("{title} {low} {high} {:?}", resolved_view.palette),
                || {
                    let (mut caption, colors) =
                        (CaptionImage::new(em, [13.0, 3.2]), resolved_view.palette.colors());
                    for (x, y) in (0..caption.width)
                        .flat_map(|x| ((1.3 * em) as u32..(1.85 * em) as u32).map(move |y| (x, y)))
                    {
                        let [r, g, b, _] = colors[x * 255 / (caption.width - 1)];
                        caption.blend_pixel([x as f32, y as f32], [r, g, b], 1.0);
                    }
                    caption.write(&title, 0.9, 0.0);
                    caption.write(&low, 2.85, 0.0);
                    caption.write(&high, 2.85, 1.0);
                    caption
                },
            )?;
        }
        if !resolved_view.view.stamp {
            return Ok(());
        }
        self.stamp.draw(context, target, true, stamp.into(), || {
            let mut caption = CaptionImage::new(1.3 * em, [8.0, 1.3]);
            caption.write(stamp, 0.95, 1.0);
            caption
        })
    }
}
