//! Pictures: PNG and JPEG are read, and PNG and OpenEXR are written.

use std::io::{self, Cursor, Write};
use std::path::Path;

use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{Array, has_extension, write_atomically};
use crate::Result;

/// Sides of 8,192 fit.
const MOST_PIXELS: u64 = 1 << 26;

pub fn is_picture(path: &Path) -> bool {
    has_extension(path, &["png", "jpg", "jpeg"])
}

/// Reads rows of RGBA from 0 to 1, the top one first.
pub fn read(bytes: &[u8]) -> Result<Array, String> {
    let damaged =
        |cause: &dyn std::error::Error| format!("this is not a whole PNG or JPEG: {cause}");
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format();
    let reader = reader.map_err(|cause| damaged(&cause))?;
    let is_jpeg = reader.format() == Some(ImageFormat::Jpeg);
    let mut decoder = reader.into_decoder().map_err(|cause| damaged(&cause))?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MOST_PIXELS {
        return Err(format!(
            "it is {width} x {height}, and a picture has at most 8192 x 8192 pixels"
        ));
    }
    // A camera that is held on its side stores the pixels sideways, and says so.
    let orientation = decoder.orientation().ok().filter(|_| is_jpeg);
    let mut picture = DynamicImage::from_decoder(decoder).map_err(|cause| damaged(&cause))?;
    orientation.into_iter().for_each(|orientation| picture.apply_orientation(orientation));
    let shape = vec![picture.height() as usize, picture.width() as usize, 4];
    let values = picture.into_rgba16().iter().map(|&sample| f64::from(sample) / 65_535.0).collect();
    Ok(Array { shape, values })
}

/// A picture's pixels, whose top row comes first.
#[derive(PartialEq)]
pub enum Pixels {
    /// sRGB.
    Opaque(Vec<u8>),
    /// sRGB and opacity.
    Transparent(Vec<u8>),
    /// Linear light, already times its opacity, and then that opacity.
    Light(Vec<f32>),
}

impl Pixels {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Opaque(bytes) | Self::Transparent(bytes) => bytes,
            Self::Light(light) => bytemuck::cast_slice(light),
        }
    }
}

pub fn write(path: &Path, size: [u32; 2], pixels: &Pixels) -> Result<()> {
    write_atomically(path, |out| out.write_all(&encode(size, pixels)?))
}

/// Light as the bytes of an OpenEXR file, and any other pixels as those of a PNG.
pub fn encode([width, height]: [u32; 2], pixels: &Pixels) -> io::Result<Vec<u8>> {
    let (color, format) = match pixels {
        Pixels::Opaque(_) => (ColorType::Rgb8, ImageFormat::Png),
        Pixels::Transparent(_) => (ColorType::Rgba8, ImageFormat::Png),
        Pixels::Light(_) => (ColorType::Rgba32F, ImageFormat::OpenExr),
    };
    let mut encoded = Cursor::new(Vec::new());
    image::write_buffer_with_format(&mut encoded, pixels.bytes(), width, height, color, format)
        .map_err(io::Error::other)?;
    Ok(encoded.into_inner())
}
