//! Writing a snapshot as an `.npz` archive.

use std::io::{self, Seek, Write};

use npyz::{AutoSerialize, WriteOptions, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::formats::snapshot::Values;
use crate::formats::{Array, Snapshot};

/// Writes one array for each column of the CSV, any other arrays, and the scalar `time`.
pub fn write_npz(out: impl Write + Seek, snapshot: &Snapshot) -> io::Result<()> {
    let (mut archive, count) = (ZipWriter::new(out), snapshot.particles.len());
    let shape = &[count as u64];
    for (name, values) in [("id", snapshot.ids())].into_iter().chain(snapshot.columns()) {
        match &values {
            Values::Whole(all) => put(&mut archive, name, shape, all.iter().map(|&it| it as i64)),
            Values::NarrowIds(ids) => put(&mut archive, name, shape, ids.iter().copied()),
            Values::WideIds(ids) => put(&mut archive, name, shape, ids.iter().copied()),
            _ => put(&mut archive, name, shape, (0..count).map(|row| values.real(row))),
        }?;
    }
    for (name, Array { shape, values }) in &snapshot.arrays {
        let shape: Vec<_> = shape.iter().map(|&length| length as u64).collect();
        put(&mut archive, name, &shape, values.iter().copied())?;
    }
    put(&mut archive, "time", &[], [snapshot.time].into_iter())?;
    Ok(archive.finish().map(drop)?)
}

fn put<T: AutoSerialize + bytemuck::Pod>(
    archive: &mut ZipWriter<impl Write + Seek>,
    name: &str,
    shape: &[u64],
    mut values: impl ExactSizeIterator<Item = T>,
) -> io::Result<()> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .large_file(values.len() >= 1 << 28);
    archive.start_file(format!("{}.npy", name.replace(['/', '\\'], "_")), options)?;
    // npyz writes the header. It would take the numbers only one at a time, which is three times slower.
    WriteOptions::<T>::new().default_dtype().shape(shape).writer(&mut *archive).begin_nd()?;
    while values.len() > 0 {
        let some: Vec<_> = values.by_ref().take(1 << 16).collect();
        archive.write_all(bytemuck::cast_slice(&some))?;
    }
    Ok(())
}
