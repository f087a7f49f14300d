//! Round trips, and damaged input, for every parser.

use std::io::Cursor;

use npyz::WriterBuilder;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;
use crate::Particles;
use crate::geometry::Vec3;
use crate::particles::Particle;
use crate::particles::units::System;

const REQUEST: Request = Request {
    physics: Physics {
        system: None,
        g: Some(1.0),
        softening: 0.0,
        box_size: None,
        cosmology: None,
    },
    keep: Keep::Nothing,
    needs_mass: true,
    infers_mass: false,
    columns: &[],
};

fn snapshot(rows: &[[f64; 7]]) -> Snapshot {
    let mut particles = Particles::default();
    for (id, &[mass, x, y, z, vx, vy, vz]) in (0..).zip(rows) {
        particles.push(
            id,
            Particle {
                position: Vec3::new(x, y, z),
                velocity: Vec3::new(vx, vy, vz),
                mass: mass.abs(),
            },
            &[],
        );
    }
    Snapshot { arrays: Vec::new(), particles, time: 1.5, physics: REQUEST.physics, all_parts: None }
}

fn encode(kind: &str, snapshot: &Snapshot) -> Vec<u8> {
    let mut out = Cursor::new(Vec::new());
    match kind {
        "csv" => table::write(&mut out, snapshot),
        "npz" => numpy::write_npz(&mut out, snapshot),
        "tipsy" => tipsy::write(&mut out, snapshot),
        _ => {
            let (count, options) =
                (snapshot.particles.len(), npyz::WriteOptions::new().default_dtype());
            let mut array = options.shape(&[count as u64, 7]).writer(&mut out).begin_nd().unwrap();
            let values = (0..count).flat_map(|k| {
                [6, 0, 1, 2, 3, 4, 5].map(|column| snapshot.columns()[column].1.real(k))
            });
            array.extend(values).and_then(|()| array.finish())
        }
    }
    .unwrap();
    out.into_inner()
}

fn decode(kind: &str, bytes: &[u8]) -> Result<Particles, String> {
    let (size, notes) = (bytes.len() as u64, &mut Vec::new());
    match kind {
        "csv" => table::read(bytes, REQUEST, notes),
        "npz" => numpy::read_npz(Cursor::new(bytes), REQUEST, notes).map(|it| it.particles),
        "tipsy" => {
            tipsy::read(bytes, size, &Default::default(), REQUEST, notes).map(|it| it.particles)
        }
        _ => numpy::read_npy(bytes, size, REQUEST, notes),
    }
}

type Arrays = Vec<(String, Vec<u8>)>;

fn open_checkpoint(bytes: &[u8]) -> Result<(f64, Arrays), String> {
    let (content, opened) = checkpoint::open(bytes, bytes.len() as u64)?;
    // A header that claims an earlier format lacks that format's keys, and is refused for that.
    if opened.version != checkpoint::VERSION {
        return Err("the version has changed".into());
    }
    Ok((content, opened.arrays().collect::<Result<_, _>>()?))
}

fn rows(number: impl Strategy<Value = f64>) -> impl Strategy<Value = Vec<[f64; 7]>> {
    prop::collection::vec(prop::array::uniform7(number), 1..6)
}

fn doubles() -> impl Strategy<Value = f64> {
    use prop::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO
}

fn singles() -> impl Strategy<Value = f64> {
    prop::num::f32::NORMAL.prop_map(f64::from)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    #[test]
    fn what_is_written_reads_back_exactly(doubles in rows(doubles()), singles in rows(singles())) {
        for (kind, rows) in [("csv", &doubles), ("npz", &doubles), ("npy", &doubles), ("tipsy", &singles)] {
            let written = snapshot(rows);
            prop_assert_eq!(decode(kind, &encode(kind, &written)), Ok(written.particles));
        }
    }

    #[test]
    fn a_file_that_is_cut_short_is_refused_or_keeps_its_whole_rows(rows in rows(singles()), at: Index) {
        let written = snapshot(&rows);
        for kind in ["npz", "npy", "tipsy"] {
            let bytes = encode(kind, &written);
            prop_assert!(decode(kind, &bytes[..at.index(bytes.len())]).is_err(), "{}", kind);
        }
        // Nothing in a text table shows that its last number has lost digits.
        let text = encode("csv", &written);
        if let Ok(read) = decode("csv", &text[..at.index(text.len())]) {
            prop_assert_eq!(&read.position[..], &written.particles.position[..read.len()]);
            prop_assert_eq!(&read.velocity[..], &written.particles.velocity[..read.len()]);
        }
    }

    #[test]
    fn a_corrupted_file_is_refused_or_gives_usable_particles(rows in rows(singles()), damage: [(Index, u8); 2]) {
        let written = snapshot(&rows);
        for kind in ["csv", "npz", "npy", "tipsy"] {
            let mut bytes = encode(kind, &written);
            for (at, byte) in damage {
                *at.get_mut(&mut bytes) = byte;
            }
            if let Ok(read) = decode(kind, &bytes) {
                prop_assert!(read.is_finite() && read.mass.iter().all(|&mass| mass >= 0.0));
                prop_assert!(read.len() == rows.len() || kind == "csv");
                prop_assert!(read.mass == written.particles.mass || kind != "npz");
            }
        }
    }

    #[test]
    fn any_change_to_a_checkpoint_is_noticed(content in doubles(), data: [Vec<u8>; 2], at: Index, flip in 1..=255u8) {
        let (arrays, mut bytes): (Arrays, _) = (["a", "b"].map(String::from).into_iter().zip(data).collect(), Vec::new());
        let borrowed: Vec<_> = arrays.iter().map(|(name, data)| (name.clone(), &data[..])).collect();
        checkpoint::write(&mut bytes, &content, &borrowed).unwrap();
        prop_assert_eq!(open_checkpoint(&bytes), Ok((content, arrays)));
        prop_assert!(open_checkpoint(&bytes[..at.index(bytes.len())]).is_err());
        *at.get_mut(&mut bytes) ^= flip;
        prop_assert!(open_checkpoint(&bytes).is_err());
    }
}

#[test]
fn tipsy_reads_every_kind_of_record_in_either_byte_order_whatever_the_padding() {
    for encode in [u32::to_le_bytes, u32::to_be_bytes] {
        let header = [0, 0, 3, 3, 1, 1, 1, 77].into_iter();
        let numbers = (1..=12 + 9 + 11u8).map(|k| f32::from(k).to_bits());
        let read =
            decode("tipsy", &header.chain(numbers).flat_map(encode).collect::<Vec<_>>()).unwrap();
        assert_eq!(
            (&read.mass[..], read.velocity[2]),
            (&[1.0, 13.0, 22.0][..], [26.0, 27.0, 28.0])
        );
    }
}

#[test]
fn a_header_that_claims_too_much_is_refused_with_what_there_is_room_for() {
    let written = snapshot(&[[1.0; 7]; 5]);
    let mut tipsy = encode("tipsy", &written);
    (tipsy[8], tipsy[20]) = (0x30, 0x30);
    assert!(decode("tipsy", &tipsy).unwrap_err().contains("room for 5"));
    let npy = encode("npy", &written);
    for shape in ["(99999999999, 7)", "(4611686018427387904, 4611686018427387904)"] {
        let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}\n");
        let bytes =
            [&npy[..8], &[header.len() as u8, 0], header.as_bytes(), &npy[npy.len() - 280..]]
                .concat();
        assert!(decode("npy", &bytes).unwrap_err().contains("room for"));
    }
}

#[test]
fn a_name_stays_text_in_every_format() {
    let mut written = snapshot(&[[1.0; 7]]);
    written.particles.columns.push(crate::Column::new("=a<b>, \"c\"\n&", vec![2.0]));
    let text_of = |write: &dyn Fn(&mut Vec<u8>) -> std::io::Result<()>| {
        let mut out = Vec::new();
        write(&mut out).unwrap();
        String::from_utf8_lossy(&out).into_owned()
    };
    assert!(
        text_of(&|out| table::write(out, &written)).contains("mass,\"'=a<b>, \"\"c\"\"\n&\"\n")
    );
    assert!(
        text_of(&|out| vtu::write(out, &written)).contains("Name=\"=a&lt;b&gt;, &quot;c&quot;")
    );
    assert!(text_of(&|out| ply::write(out, &written)).contains("property double =a<b>,_\"c\"_&\n"));
}

#[test]
fn a_tipsy_parameter_file_gives_its_units_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tipsy");
    std::fs::write(&path, encode("tipsy", &snapshot(&[[1.0; 7]]))).unwrap();
    let physics = Physics { system: Some(System::KPC_MYR_MSUN), ..REQUEST.physics };
    let with = |parameters: &[u8]| {
        std::fs::write(path.with_extension("param"), parameters).unwrap();
        read(&path, Request { physics, ..REQUEST }, &mut Vec::new()).map(|it| it.particles)
    };
    for parameters in [
        &b"\xef\xbb\xbfdKpcUnit = 2\r\ndMsolUnit = 8\r\n"[..],
        b"# by Andr\xe9\ndKpcUnit=2 # kpc\ndMsolUnit = 8",
    ] {
        let particles = with(parameters).unwrap();
        assert_eq!((particles.position[0], particles.mass[0]), ([2.0; 3], 8.0));
    }
    let error = with(b"dKpcUnit = 2,5\ndMsolUnit = 8").unwrap_err();
    assert!(error.to_string().contains("dKpcUnit = 2,5"));
}

#[test]
fn an_archives_other_arrays_are_passed_over_with_a_note_and_a_lone_array_takes_stated_columns() {
    let mut written = snapshot(&[[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]; 2]);
    written.arrays.push(("r".into(), Array { shape: vec![2], values: vec![8.0; 2] }));
    let mut notes = Vec::new();
    let read = numpy::read_npz(Cursor::new(encode("npz", &written)), REQUEST, &mut notes)
        .map(|it| it.particles);
    assert_eq!((read.as_ref(), &notes[0][..]), (Ok(&written.particles), "passed over id, r, time"));

    let columns = ["x", "y", "z", "vx", "vy", "vz", "mass"].map(String::from);
    let (bytes, request) = (encode("npy", &written), Request { columns: &columns, ..REQUEST });
    let read = numpy::read_npy(&bytes[..], bytes.len() as u64, request, &mut notes).unwrap();
    assert_eq!((read.position[0], read.mass[0]), ([1.0, 2.0, 3.0], 7.0));
}

#[test]
fn a_damaged_hdf5_file_is_refused_or_gives_usable_particles() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.hdf5");
    snapshot(&[[1.0; 7]; 3]).write(&path).unwrap();
    let whole = std::fs::read(&path).unwrap();
    for at in (0..whole.len()).step_by(13) {
        let mut bytes = whole.clone();
        bytes[at] ^= 0xc5;
        std::fs::write(&path, bytes).unwrap();
        if let Ok(read) = Snapshot::read(&path, &mut Vec::new()) {
            assert!(read.particles.len() == 3 && read.particles.require_valid().is_ok(), "{at}");
        }
    }
}

#[test]
fn a_tables_labels_are_kept_and_a_bad_one_is_passed_over_with_a_note() {
    let read = |text: &str| {
        let (request, mut notes) = (Request { keep: Keep::Labels, ..REQUEST }, Vec::new());
        let text = format!("ID,mass,x,y,z,vx,vy,vz,kind\n{}", text.replace('…', "1,0,0,0,0,0,0"));
        (table::read(text.as_bytes(), request, &mut notes).unwrap(), notes.join("; "))
    };
    let (labelled, notes) = read("18446744073709551615,…,4\n7.0,…,0");
    assert_eq!((&labelled.source_id[..], &notes[..]), (&[u64::MAX, 7][..], ""));
    assert_eq!(labelled.column("kind"), Some(&[4.0, 0.0][..]));
    let (plain, notes) = read("0,…,4\n1,…,star");
    assert!(plain.source_id.is_empty() && plain.columns.is_empty());
    assert!(notes.contains("passed over kind, since its value for particle 1"), "{notes}");
}
