//! PNG pictures.

use std::io;
use std::path::Path;

use super::write_whole;
use crate::Result;

/// Writes RGB bytes whose top row comes first.
pub fn write(path: &Path, [width, height]: [u32; 2], pixels: &[u8]) -> Result<()> {
    write_whole(path, |out| {
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels)?;
        writer.finish().map_err(io::Error::from)
    })
}
