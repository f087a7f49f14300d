//! Binary PLY point clouds.

use std::io::{self, Write};

use super::snapshot::{Snapshot, single};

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
    writeln!(out, "property uint id\nend_header")?;
    for (particle, id) in ids.iter().enumerate() {
        for (column, value) in snapshot.row(particle).enumerate() {
            match column {
                0..3 => out.write_all(&single(value)?.to_le_bytes())?,
                _ => out.write_all(&value.to_le_bytes())?,
            }
        }
        out.write_all(&id.to_le_bytes())?;
    }
    Ok(())
}
