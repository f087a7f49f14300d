//! Small, valid files of each format, for the mutations to start from.

use std::fs;
use std::path::Path;

use motes::Snapshot;

use crate::support::Sandbox;

const TABLE: &str = "id,mass,x,y,z,vx,vy,vz,kind,softening
3,1,0,0,0,0,0,0,1,0.01
5,0.5,1,0,0.25,0,1,0,4,0.02
9,2e-3,-2,1.5,0,0.1,-0.5,0,4,0.02
";

const ECSV: &str = "# %ECSV 1.0
# ---
# datatype:
# - {name: mass, unit: solMass, datatype: float64}
# - {name: x, unit: pc, datatype: float64}
# - {name: y, unit: pc, datatype: float64}
# - {name: z, unit: pc, datatype: float64}
mass x y z
1 0 0 0
2 1 0.5 0
";

/// The repository's files in a `folder` that have this `extension`, in the order of their names.
pub fn files(folder: &str, extension: &str) -> Vec<Vec<u8>> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    paths.into_iter().map(|path| fs::read(path).unwrap()).collect()
}

pub fn tables() -> Vec<Vec<u8>> {
    let spreadsheet = format!("\u{feff}Bodies\r\n{}", TABLE.replace(',', ";").replace('.', ","));
    let bare = "# a remark\n1 0 0 0 0 0 0\n0.5 1.0D+00 0 0 0 1 0\n";
    [TABLE, ECSV, &spreadsheet, bare].map(Vec::from).into()
}

/// The table's bodies, as Motes writes them in a format.
pub fn written(extension: &str) -> Vec<u8> {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", TABLE);
    let path = sandbox.path(&format!("b.{extension}"));
    Snapshot::read(sandbox.path("a.csv"), &mut Vec::new()).unwrap().write(&path).unwrap();
    fs::read(path).unwrap()
}

fn singles(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

pub fn npy() -> Vec<u8> {
    let fields = ["mass", "x", "y", "z"].map(|name| format!("('{name}', '<f4')")).join(", ");
    let header = format!("{{'descr': [{fields}], 'fortran_order': False, 'shape': (2,), }}\n");
    let (length, rows) = ((header.len() as u16).to_le_bytes(), (1..9).map(|k| k as f32));
    [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), &singles(rows)].concat()
}

/// Two bodies in GADGET's format 1, or in format 2 if it `has_labels`.
pub fn gadget(has_labels: bool) -> Vec<u8> {
    let record = |content: &[u8]| {
        let length = (content.len() as u32).to_le_bytes();
        [&length, content, &length].concat()
    };
    // The counts of kind 1 in this file and in all, and the number of files.
    let mut header = vec![0; 256];
    (header[4], header[100], header[124]) = (2, 2, 1);
    let blocks = [
        (b"HEAD", header),
        (b"POS ", singles([0.0, 0.0, 0.0, 1.0, 2.0, 3.0])),
        (b"VEL ", singles([0.0, 1.0, 0.0, 0.5, 0.0, 0.0])),
        (b"ID  ", vec![7, 0, 0, 0, 9, 0, 0, 0]),
        (b"MASS", singles([1.0, 2.0])),
    ];
    let each = blocks.iter().flat_map(|(label, content)| {
        let label = record(&[**label, (content.len() as u32 + 8).to_le_bytes()].concat());
        [if has_labels { label } else { Vec::new() }, record(content)].concat()
    });
    each.collect()
}

/// A tetrahedron, as text and in binary.
pub fn stl() -> [Vec<u8>; 2] {
    let corners = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 6.0]];
    let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]].map(|face| face.map(|k| corners[k]));
    let facets = faces.map(|face| {
        let vertices = face.map(|[x, y, z]| format!("vertex {x} {y} {z}\n")).concat();
        format!("facet normal 0 0 1\nouter loop\n{vertices}endloop\nendfacet\n")
    });
    let records = faces.map(|face| [vec![0; 12], singles(face.concat()), vec![0; 2]].concat());
    let binary = [vec![0; 80], vec![4, 0, 0, 0], records.concat()].concat();
    [format!("solid a\n{}endsolid a\n", facets.concat()).into(), binary]
}

pub fn flame() -> Vec<u8> {
    let transforms = r#"<xform weight="1" color="0" linear="1" coefs="0.5 0 0 0.5 -0.5 0.5" chaos="1 0.5"/>
<xform weight="2" color="1" julian="0.5" julian_power="3" coefs="0.5 0 0 0.5 0.5 0" post="1 0 0 1 0 0"/>
<finalxform color="0" spherical="1" coefs="1 0 0 1 0 0"/>
<symmetry kind="3"/>"#;
    let settings =
        r#"size="120 90" scale="35" center="0 0" quality="20" gamma="2" background="0 0 0""#;
    let palette = format!(r#"<palette count="256" format="RGB">{}</palette>"#, "F80".repeat(512));
    format!("<flame {settings}>\n{transforms}\n{palette}</flame>").into()
}

/// The built-in scenes, with so few particles that each loads quickly, and without their comments.
pub fn small_scenes() -> Vec<Vec<u8>> {
    let shrunk = |line: &str| match line
        .split_once(" = ")
        .map(|(key, it)| (key, it.trim().parse::<f64>()))
    {
        Some(("count", _)) => "count = 64\n".into(),
        Some(("spacing", Ok(spacing))) => format!("spacing = {}\n", 3.0 * spacing),
        _ => format!("{line}\n"),
    };
    let each = files("scenes", "toml").into_iter().map(|bytes| {
        let text = String::from_utf8(bytes).unwrap();
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        lines.map(|line| shrunk(line.split(" # ").next().unwrap())).collect::<String>().into()
    });
    each.collect()
}
