//! STL, binary or text, and OBJ.

use std::io::{self, Cursor, Write};
use std::path::Path;

use encoding_rs::UTF_8;

use crate::particles::{Mesh, Triangle, Vec3};
use crate::{Error, Result};

/// About twenty million triangles of binary STL.
const LARGEST: u64 = 1 << 30;

pub fn read(path: &Path) -> Result<Mesh> {
    let bytes = super::built_in::read(path, LARGEST)?.into_owned();
    let triangles = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("stl") => stl(bytes),
        Some("obj") => obj(&bytes),
        _ => Err("a mesh is an .stl or .obj file".into()),
    };
    triangles
        .and_then(Mesh::closed)
        .map_err(|why| Error::input(format!("{}: {why}", path.display())))
}

fn stl(mut bytes: Vec<u8>) -> Result<Vec<Triangle>, String> {
    // Many programs begin a binary file with "solid", as text begins. Only the size tells them apart.
    let claimed =
        bytes.get(80..84).map(|count| u64::from(u32::from_le_bytes(count.as_chunks().0[0])));
    if claimed.is_some_and(|count| bytes.len() as u64 == 84 + 50 * count) {
        bytes[..80].fill(0);
    } else {
        let text = UTF_8.decode(&bytes).0.to_lowercase();
        match text.trim_start().strip_prefix("solid").filter(|rest| rest.contains("endsolid")) {
            Some(rest) => bytes = format!("solid {rest}").into(),
            None => {
                return Err(
                    "this is neither whole binary STL nor whole text STL; it may be cut short"
                        .into(),
                );
            }
        }
    }
    let mut source = Cursor::new(bytes);
    let faces = stl_io::create_stl_reader(&mut source).map_err(|cause| cause.to_string())?;
    let corners = |face: stl_io::Triangle| {
        face.vertices.map(|corner| Vec3::from_fn(|axis, _| corner[axis].into()))
    };
    faces.map(|face| face.map(corners).map_err(|cause| cause.to_string())).collect()
}

fn obj(bytes: &[u8]) -> Result<Vec<Triangle>, String> {
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
        single_index: false,
    };
    let no_materials = |_: &Path| Ok(Default::default());
    let loaded = tobj::load_obj_buf(&mut UTF_8.decode(bytes).0.as_bytes(), &options, no_materials);
    let (models, _) = loaded.map_err(|cause| format!("this is not a valid OBJ file: {cause}"))?;
    let faces = models.iter().flat_map(|tobj::Model { mesh, .. }| {
        let corner =
            |index: u32| Vec3::from_fn(|axis, _| mesh.positions[3 * index as usize + axis].into());
        mesh.indices.as_chunks::<3>().0.iter().map(move |face| face.map(corner))
    });
    Ok(faces.collect())
}

/// Writes binary STL.
pub fn write_stl(out: &mut impl Write, triangles: &[Triangle]) -> io::Result<()> {
    let single = |vector: Vec3| stl_io::Vector::new(vector.cast::<f32>().into());
    let faces: Vec<_> = (triangles.iter())
        .filter_map(|&[a, b, c]| {
            let normal = single((b - a).cross(&(c - a)).try_normalize(0.0)?);
            Some(stl_io::Triangle { normal, vertices: [a, b, c].map(single) })
        })
        .collect();
    stl_io::write_stl(out, faces.iter())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_text_mesh_reads_alike_however_it_was_encoded() {
        let facet = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 3 0\nendloop\nendfacet";
        let expected = Ok(vec![[Vec3::zeros(), Vec3::x() * 2.0, Vec3::y() * 3.0]]);
        let saved = |text: &str| {
            let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()]
        };
        for bytes in saved(&format!("solid a\n{facet}\nendsolid a\n")) {
            assert_eq!(stl(bytes), expected);
        }
        for bytes in saved("v 0 0 0\nv 2 0 0\nv 0 3 0\nf 1 2 3\n") {
            assert_eq!(obj(&bytes), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_damaged_mesh_is_refused_or_still_closed(at: Index, byte: u8) {
            let (mut text, mut binary) = (include_bytes!("../../scenes/cutwater.obj").to_vec(), Vec::new());
            let whole = obj(&text).unwrap();
            write_stl(&mut binary, &whole).unwrap();
            prop_assert_eq!(&stl(binary.clone()).unwrap(), &whole);
            prop_assert!(stl(binary[..at.index(binary.len())].to_vec()).is_err());
            (*at.get_mut(&mut text), *at.get_mut(&mut binary)) = (byte, byte);
            for mesh in [obj(&text), stl(binary)].into_iter().flat_map(|faces| faces.and_then(Mesh::closed)) {
                // Each edge of a closed surface has two triangles.
                prop_assert!(mesh.triangles.len().is_multiple_of(2) && mesh.area().is_finite());
            }
        }
    }
}
