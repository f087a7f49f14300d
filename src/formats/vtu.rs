//! VTK's XML unstructured grids, and the `.pvd` files that make a time series of them.

use std::io::{self, Write};

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use bytemuck::Pod;
use quick_xml::escape::escape;

use super::snapshot::{Snapshot, Values};

const BYTE_ORDER: &str = if cfg!(target_endian = "little") { "LittleEndian" } else { "BigEndian" };
const VERTEX_CELL: u8 = 1;

/// An array's data are its size in bytes and then its bytes, in one run of Base64.
fn array<T: Pod>(
    out: &mut impl Write,
    kind: &str,
    name: &str,
    components: usize,
    values: &[T],
) -> io::Result<()> {
    let bytes: &[u8] = bytemuck::cast_slice(values);
    let shape = if components > 1 {
        format!(" NumberOfComponents=\"{components}\"")
    } else {
        String::new()
    };
    let (name, tuples) = (escape(name), values.len());
    write!(
        out,
        r#"<DataArray type="{kind}" Name="{name}"{shape} NumberOfTuples="{tuples}" format="binary">"#
    )?;
    let mut encoder = EncoderWriter::new(out, &STANDARD);
    encoder.write_all(&(bytes.len() as u64).to_ne_bytes())?;
    encoder.write_all(bytes)?;
    writeln!(encoder.finish()?, "</DataArray>")
}

/// The array of one number for each of `count` points.
fn column(out: &mut impl Write, name: &str, values: &Values, count: usize) -> io::Result<()> {
    let reals = (0..count).map(|row| values.real(row));
    match values {
        Values::NarrowIds(ids) => array(out, "UInt32", name, 1, ids),
        Values::WideIds(ids) => array(out, "UInt64", name, 1, ids),
        Values::Whole(_) => {
            array(out, "Int64", name, 1, &Vec::from_iter(reals.map(|it| it as i64)))
        }
        _ => array(out, "Float64", name, 1, &Vec::from_iter(reals)),
    }
}

fn open(out: &mut impl Write, kind: &str) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<VTKFile type="{kind}" version="1.0" byte_order="{BYTE_ORDER}" header_type="UInt64">"#
    )?;
    writeln!(out, "<{kind}>")
}

pub fn write(out: &mut impl Write, snapshot: &Snapshot) -> io::Result<()> {
    let (particles, count) = (&snapshot.particles, snapshot.particles.len());
    open(out, "UnstructuredGrid")?;
    writeln!(out, "<FieldData>")?;
    array(out, "Float64", "TimeValue", 1, &[snapshot.time])?;
    writeln!(
        out,
        "</FieldData>\n<Piece NumberOfPoints=\"{count}\" NumberOfCells=\"{count}\">\n<Points>"
    )?;
    array(out, "Float64", "position", 3, &particles.position)?;
    // ParaView draws cells, so each point is one.
    writeln!(out, "</Points>\n<Cells>")?;
    let indices: Vec<_> = (0..=count as i32).collect();
    array(out, "Int32", "connectivity", 1, &indices[..count])?;
    array(out, "Int32", "offsets", 1, &indices[1..])?;
    array(out, "UInt8", "types", 1, &vec![VERTEX_CELL; count])?;
    writeln!(out, "</Cells>\n<PointData Vectors=\"velocity\">")?;
    column(out, "id", &snapshot.ids(), count)?;
    array(out, "Float64", "velocity", 3, &particles.velocity)?;
    array(out, "Float64", "mass", 1, &particles.mass)?;
    for (name, values) in snapshot.own_columns() {
        column(out, name, &values, count)?;
    }
    writeln!(out, "</PointData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>")
}

/// Writes a `.pvd` file that lists these times, each with the files of its parts.
pub fn write_series(
    out: &mut impl Write,
    entries: impl Iterator<Item = (f64, Vec<String>)>,
) -> io::Result<()> {
    open(out, "Collection")?;
    for (time, files) in entries {
        for (part, file) in files.into_iter().enumerate() {
            writeln!(
                out,
                r#"<DataSet timestep="{time:?}" part="{part}" file="{}"/>"#,
                escape(file)
            )?;
        }
    }
    writeln!(out, "</Collection>\n</VTKFile>")
}
