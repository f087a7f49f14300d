//! What long runs have found.

use std::process::Command;

use crate::support::{Sandbox, outcome};

#[test]
fn a_numpy_header_with_deeply_nested_brackets_is_refused_before_it_is_parsed() {
    let (sandbox, header) = (Sandbox::new(), format!("{{'descr': {}", "[('mass',".repeat(40)));
    let length = (header.len() as u16).to_le_bytes();
    sandbox.write("a.npy", [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes()].concat());
    sandbox.motes("check a.npy").failed(2, &["a.npy", "nested too deeply"]);
}

#[test]
fn an_hdf5_file_whose_heap_claims_gigabytes_is_refused() {
    let (sandbox, mut bytes) = (Sandbox::new(), super::samples::written("hdf5"));
    // The specification puts a global heap's size eight bytes after the start of its signature.
    let heap = bytes.windows(4).position(|four| four == b"GCOL").unwrap();
    bytes[heap + 11] = 0xb1;
    sandbox.write("a.hdf5", bytes);
    let error = super::particles(&sandbox.path("a.hdf5")).unwrap_err().to_string();
    assert!(error.contains("a.hdf5") && error.contains("damaged"), "{error}");
}

#[cfg(target_os = "linux")]
#[test]
fn more_colliding_bodies_than_fit_in_the_memory_are_refused_before_they_are_made() {
    let limited = "ulimit -d 4000000; exec \"$0\" check accretion -n 900M";
    let mut command = Command::new("sh");
    outcome(command.args(["-c", limited, env!("CARGO_BIN_EXE_motes")]))
        .failed(2, &["need too much memory"]);
}

#[test]
fn a_bed_in_millimetres_is_refused_with_the_scale_that_mends_it() {
    let sandbox = Sandbox::new();
    sandbox.write("bed.csv", "x,z\n0,300\n1000,0\n");
    sandbox.write("pond.toml", format!("{}\nobstacle = [{{ bed = 'bed.csv' }}]", super::POND));
    sandbox.motes("check pond.toml").failed(2, &["rises far above the tank", "scale = 0.001"]);
    sandbox.ok("check pond.toml --set sph.obstacle.0.scale=0.001");
}

#[test]
fn a_tank_that_is_far_thinner_than_the_spacing_is_refused() {
    let check = "check boat --set sph.spacing=0.04 --set sph.tank.max=[3.2,0.5,1e-9]";
    Sandbox::new().motes(check).failed(2, &["tank = ", "too short for a spacing of 0.04 m"]);
}

#[test]
fn a_drop_in_metres_in_a_tank_in_millimetres_is_refused() {
    let check = "check droplet --set sph.fluid.0.sphere.radius=65";
    Sandbox::new().motes(check).failed(2, &["[[sph.fluid]]", "far taller than the tank"]);
}

#[test]
fn a_checkpoint_whose_header_contradicts_itself_or_lacks_a_choice_is_refused() {
    let bodies = super::small_checkpoint();
    let water = super::samples::files("tests/stored/format-1/sph", "motes").remove(0);
    let cases = [
        (&bodies, r#""massive":20"#, r#""massive":21"#, "more bodies have mass than there are"),
        (&bodies, "softening = ", "# ", "must give `softening`"),
        (&bodies, "integrator = ", "# ", "must give `integrator`"),
        (&bodies, "dt = ", "# ", "must give `dt`"),
        (&water, "force = ", "# ", "give exactly one of"),
    ];
    for (whole, old, new, words) in cases {
        let header = String::from_utf8(super::header_of(whole).into()).unwrap().replace(old, new);
        let error = super::restore_with(header.as_bytes(), whole).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_floating_box_that_is_far_larger_than_its_tank_is_refused() {
    for start in ["-1e5", "-1e308"] {
        let check = format!("check floating-box --set sph.obstacle.0.box.min=[{start},0,0.3]");
        Sandbox::new().motes(&check).failed(2, &["simulated whole", "far larger than the tank"]);
    }
}
