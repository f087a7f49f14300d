//! Binary PLY point clouds.

use std::io::{self, Write};

use super::snapshot::{COLOR, Snapshot, single};

/// The bytes in which other programs look for a point's colour.
const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

/// Positions are single precision, which is all that splashsurf reads. The rest are double.
pub fn write(out: &mut impl Write, snapshot: &Snapshot) -> io::Result<()> {
    let (ids, time) = (&snapshot.particles.id, snapshot.time);
    writeln!(
        out,
        "ply\nformat binary_little_endian 1.0\ncomment time {time:?}\nelement vertex {}",
        ids.len()
    )?;
    for (column, name) in snapshot.names().enumerate() {
        // PLY cannot quote, so a name is one word of ASCII.
        let word = name.replace(|c: char| !c.is_ascii_graphic(), "_");
        writeln!(out, "property {} {word}", if column < 3 { "float" } else { "double" })?;
    }
    writeln!(out, "property uint id")?;
    let is_free = !snapshot.names().any(|name| CHANNELS.contains(&name));
    let colors =
        COLOR.iter().filter_map(|name| snapshot.particles.column(name).filter(|_| is_free));
    let colors: Vec<_> = colors.collect();
    CHANNELS[..colors.len()].iter().try_for_each(|name| writeln!(out, "property uchar {name}"))?;
    writeln!(out, "end_header")?;
    for (particle, id) in ids.iter().enumerate() {
        for (column, value) in snapshot.row(particle).enumerate() {
            match column {
                0..3 => out.write_all(&single(value)?.to_le_bytes())?,
                _ => out.write_all(&value.to_le_bytes())?,
            }
        }
        out.write_all(&id.to_le_bytes())?;
        colors.iter().try_for_each(|it| out.write_all(&[(255.0 * it[particle]).round() as u8]))?;
    }
    Ok(())
}
