//! The checks of `motes doctor` on each shape of the kernels, and as PoCL builds them for older processors, which take
//! other branches of the source.
//!
//! PoCL builds only one program at a time in a process, so these are quicker as processes than as unit tests.

use crate::support::{Sandbox, outcome};

/// What it prints, with this setting of PoCL's.
fn doctor(flags: &str, setting: Option<(&str, &str)>) -> String {
    let sandbox = Sandbox::new();
    let mut doctor = sandbox.command(&format!("doctor {flags}"));
    // Drawing is the same for all of them, so hide OpenGL.
    doctor.envs(setting).env("__EGL_VENDOR_LIBRARY_DIRS", sandbox.path("none"));
    outcome(&mut doctor).succeeded().out
}

#[test]
fn the_cpus_kernels_are_right() {
    assert!(doctor("--variant cpu", None).contains("tree (cpu)"));
}

#[test]
#[ignore = "compiles every kernel for another device, so only .ci/run runs it"]
fn the_portable_kernels_are_right() {
    assert!(doctor("--variant portable", None).contains("tree (portable)"));
}

fn assert_right_in_groups_of(size: &str) {
    let flags = "--quick --device portable --variant portable";
    assert!(doctor(flags, Some(("POCL_MAX_WORK_GROUP_SIZE", size))).contains("tree (portable)"));
}

#[test]
#[ignore = "compiles every kernel for another device, so only .ci/run runs it"]
fn the_portable_kernels_are_right_where_a_work_group_is_one_warp() {
    assert_right_in_groups_of("32");
}

#[test]
#[ignore = "compiles every kernel for another device, so only .ci/run runs it"]
fn the_portable_kernels_are_right_where_a_work_group_is_two_warps() {
    assert_right_in_groups_of("64");
}

/// `names` are what PoCL's versions then call the processor.
fn assert_right_with(instructions: &str, names: &[&str]) {
    let printed = doctor("--quick --device portable", Some(("POCL_KERNELLIB_NAME", instructions)));
    assert!(names.iter().any(|name| printed.contains(name)), "{printed}");
}

#[test]
#[ignore = "compiles every kernel for another device, so only .ci/run runs it"]
fn every_kernel_is_right_with_avx_and_no_avx_512() {
    assert_right_with("avx", &["sandybridge"]);
}

#[test]
#[ignore = "compiles every kernel for another device, so only .ci/run runs it"]
fn every_kernel_is_right_without_avx() {
    assert_right_with("sse2", &["athlon64", "x86-64"]);
}

#[test]
fn the_portable_kernels_can_be_timed_and_nvidias_are_refused_on_a_cpu() {
    let sandbox = Sandbox::new();
    let bench = "bench plummer -n 99 --steps 1 --device portable --json --variant";
    assert!(sandbox.ok(&format!("{bench} portable")).out.contains(r#""variant":"portable""#));
    sandbox.motes(&format!("{bench} nvidia")).failed(2, &["cannot run --variant nvidia"]);
}
