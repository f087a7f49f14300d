//! The kernels as PoCL builds them for older processors, which take other branches of the source.

use crate::support::{Sandbox, outcome};

/// `names` are what PoCL's versions then call the processor.
fn assert_doctor_passes_with(instructions: &str, names: &[&str]) {
    let sandbox = Sandbox::new();
    let mut doctor = sandbox.command("doctor --quick --device portable");
    doctor.env("POCL_KERNELLIB_NAME", instructions);
    // Drawing is the same on all of them, so hide OpenGL.
    doctor.env("__EGL_VENDOR_LIBRARY_DIRS", sandbox.path("none"));
    let printed = outcome(&mut doctor).succeeded().out;
    assert!(names.iter().any(|name| printed.contains(name)), "{printed}");
}

#[test]
fn every_kernel_is_right_with_avx_and_no_avx_512() {
    assert_doctor_passes_with("avx", &["sandybridge"]);
}

#[test]
fn every_kernel_is_right_without_avx() {
    assert_doctor_passes_with("sse2", &["athlon64", "x86-64"]);
}

#[test]
fn the_portable_kernels_are_right_where_work_groups_are_small_and_can_be_timed() {
    let sandbox = Sandbox::new();
    let mut doctor = sandbox.command("doctor --quick --device portable --variant portable");
    doctor
        .env("POCL_MAX_WORK_GROUP_SIZE", "32")
        .env("__EGL_VENDOR_LIBRARY_DIRS", sandbox.path("none"));
    assert!(outcome(&mut doctor).succeeded().out.contains("tree (portable)"));
    let bench = "bench plummer -n 99 --steps 1 --device portable --json --variant";
    assert!(sandbox.ok(&format!("{bench} portable")).out.contains(r#""variant":"portable""#));
    sandbox.motes(&format!("{bench} nvidia")).failed(2, &["cannot run --variant nvidia"]);
}
