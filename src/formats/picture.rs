//! PNG pictures.

use std::io;
use std::path::Path;

use super::{Array, write_whole};
use crate::Result;

/// Sides of 8,192 fit.
const MOST_PIXELS: u64 = 1 << 26;

/// Reads rows of RGBA from 0 to 1, the top one first.
pub fn read(bytes: &[u8]) -> Result<Array, String> {
    let mut decoder = png::Decoder::new(io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let damaged = |cause| format!("this is not a whole PNG: {cause}");
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (width, height) = reader.info().size();
    if u64::from(width) * u64::from(height) > MOST_PIXELS {
        return Err(format!("it is {width} x {height}, and a PNG has at most 8192 x 8192 pixels"));
    }
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut pixels).map_err(damaged)?;
    let size = frame.bit_depth as usize / 8;
    let samples = pixels
        .chunks(size)
        .map(|sample| f64::from(u16::from_be_bytes([sample[0], sample[size - 1]])) / 65_535.0);
    let samples: Vec<_> = samples.collect();
    let values = samples.chunks(frame.color_type.samples()).flat_map(|pixel| match *pixel {
        [grey] => [grey, grey, grey, 1.0],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[1], pixel[2], pixel.get(3).copied().unwrap_or(1.0)],
    });
    Ok(Array { shape: vec![height as usize, width as usize, 4], values: values.collect() })
}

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
