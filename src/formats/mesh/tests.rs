use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;
use crate::geometry::Vec3;

const CORNERS: &str = "v 0 0 0\nv 2 0 0\nv 0 3 0\nv 0 0 6\n";
const FACES: &str = "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn from_obj(text: &str) -> Result<Mesh, String> {
    obj::read(text, &mut Vec::new())?.into_mesh(OpenShells::Refused)
}

fn as_text_stl(mesh: &Mesh) -> String {
    let corner = |corner: &Vec3| format!("vertex {} {} {}\n", corner.x, corner.y, corner.z);
    let facets = mesh.triangles.iter().map(|triangle| {
        let corners: String = triangle.iter().map(corner).collect();
        format!("facet normal 0 0 1\nouter loop\n{corners}endloop\nendfacet\n")
    });
    format!("solid a\n{}endsolid a\n", facets.collect::<String>())
}

fn volume(mesh: &Mesh) -> f64 {
    mesh.triangles.iter().map(|[a, b, c]| a.dot(&b.cross(c)) / 6.0).sum()
}

/// The tetrahedron has a volume of 2 × 3 × 6 / 6, and by de Gua's theorem a slope of area √126.
#[track_caller]
fn assert_is_the_tetrahedron(mesh: Result<Mesh, String>) {
    let mesh = mesh.unwrap();
    assert!(
        (volume(&mesh) - 6.0).abs() < 1e-4 && (mesh.area() - 18.0 - 126f64.sqrt()).abs() < 1e-4
    );
}

#[test]
fn an_obj_file_reads_alike_however_it_is_written() {
    let plain = format!("{CORNERS}{FACES}");
    for text in [
        plain.replace("f 2 3 4", "f 2 3 \\\n4"),
        plain.replace("v 2 0 0", "v 2 \\\n0 \\ \n0 1.0"),
        plain.replace('\n', " # a remark\n"),
        plain.replace('\n', "\r"),
        plain.replace("f 2 3 4", "usemtl\nmtllib\nvn nan 0 0\ng\ns off\nf 2/9/9 3//1 -1"),
        format!("{FACES}{CORNERS}"),
        format!("{plain}{FACES}"),
        format!("{plain}{plain}f 4 3 2\n"),
        format!("{plain}f 2 3 1\n"),
    ] {
        assert_is_the_tetrahedron(from_obj(&text));
    }
    assert!(from_obj(&plain.replace("f 2 3 4", "f 2 3 5")).unwrap_err().contains("corner 5"));
    assert!(from_obj(&plain.replace("v 2 0", "v 2,5 0")).unwrap_err().contains("line 2"));
}

#[test]
fn shells_that_share_only_a_corner_are_apart() {
    let inner = "v 1 0 0\nv 0 1 0\nv 0 0 1\nf 5 6 1\nf 7 5 1\nf 6 7 1\nf 7 6 5\n";
    let both = from_obj(&format!("{CORNERS}{FACES}{inner}")).unwrap();
    let volumes: Vec<_> = both.split().map(|shell| volume(&shell)).collect();
    assert_eq!(volumes, [6.0, -1.0 / 6.0]);
}

#[test]
fn a_text_stl_file_reads_alike_however_it_is_written() {
    let plain = as_text_stl(&from_obj(&format!("{CORNERS}{FACES}")).unwrap());
    let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    for bytes in [
        plain.replace("normal 0 0 1", "normal nan -1.#IND 0").into_bytes(),
        plain.to_uppercase().into_bytes(),
        plain.replacen("vertex 2 0 0", "vertex 2.00001 2e-18 0", 1).into_bytes(),
        plain.replacen("endfacet\n", "endfacet\nendsolid a\nsolid b\n", 1).into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
    ] {
        assert_is_the_tetrahedron(
            stl::read(&bytes).and_then(|it| it.into_mesh(OpenShells::Refused)),
        );
    }
    let holed = plain.replacen("vertex 2 0 0", "vertex 2.01 0 0", 1);
    assert!(
        stl::read(holed.as_bytes())
            .unwrap()
            .into_mesh(OpenShells::Refused)
            .unwrap_err()
            .contains("not closed")
    );
    assert!(stl::read(format!("{plain}solid b\n").as_bytes()).is_err());
}

#[test]
fn a_concave_face_has_its_own_area_and_a_far_model_keeps_its_digits() {
    // A prism 1 high, whose ends are a U of area 7 and perimeter 16.
    let outline = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)];
    let corners = [0, 1]
        .map(|z| outline.map(|(x, y)| format!("v {} {y} {z}\n", 5e8 + f64::from(x))).concat());
    let sides = (1..=8).map(|k| format!("f {k} {} {} {}\n", k % 8 + 1, k % 8 + 9, k + 8));
    let ends = "f 8 7 6 5 4 3 2 1\nf 9 10 11 12 13 14 15 16\n";
    let prism = from_obj(&(corners.concat() + ends + &sides.collect::<String>())).unwrap();
    let prism = prism.mapped(|corner| corner - Vec3::x() * 5e8);
    assert!(prism.area() == 30.0 && (volume(&prism) - 7.0).abs() < 1e-12);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_mesh_is_refused_or_still_closed(at: Index, byte: u8) {
        let (text, mut binary) = (include_str!("../../../scenes/cutwater.obj"), Vec::new());
        let whole = from_obj(text).unwrap();
        write_stl(&mut binary, &whole.triangles).unwrap();
        let from_stl = |bytes: &[u8]| stl::read(bytes)?.into_mesh(OpenShells::Refused);
        prop_assert_eq!(&from_stl(&binary).unwrap().triangles, &whole.triangles);
        prop_assert!(from_stl(&binary[..at.index(binary.len())]).is_err());
        let mut text = text.as_bytes().to_vec();
        (*at.get_mut(&mut text), *at.get_mut(&mut binary)) = (byte, byte);
        for mesh in [from_obj(&String::from_utf8_lossy(&text)), from_stl(&binary)].into_iter().flatten() {
            // The faces of a closed surface, each along its normal, add up to nothing.
            let sum: Vec3 = mesh.triangles.iter().map(|[a, b, c]| (b - a).cross(&(c - a))).sum();
            prop_assert!(mesh.area().is_finite() && (!mesh.is_oriented || sum.norm() < 1e-3 * mesh.area()));
        }
    }
}
