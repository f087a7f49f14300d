//! What long runs have found.

use crate::support::Sandbox;

#[test]
fn a_numpy_header_with_deeply_nested_brackets_is_refused_before_it_is_parsed() {
    let (sandbox, header) = (Sandbox::new(), format!("{{'descr': {}", "[('mass',".repeat(40)));
    let length = (header.len() as u16).to_le_bytes();
    sandbox.write("a.npy", [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes()].concat());
    sandbox.motes("check a.npy").failed(2, &["a.npy", "nested too deeply"]);
}

#[test]
fn a_bed_in_millimetres_is_refused_with_the_scale_that_mends_it() {
    let sandbox = Sandbox::new();
    sandbox.write("bed.csv", "x,z\n0,300\n1000,0\n");
    sandbox.write("pond.toml", format!("{}\nobstacle = [{{ bed = 'bed.csv' }}]", super::POND));
    sandbox.motes("check pond.toml").failed(2, &["rises far above the tank", "scale = 0.001"]);
    sandbox.ok("check pond.toml --set sph.obstacle.0.scale=0.001");
}
