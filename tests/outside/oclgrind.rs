//! Every portable kernel on Oclgrind's simulated device, which reports out-of-bounds access,
//! divergent barriers, data races and misuse of the API.

use std::path::Path;

use crate::support::{Sandbox, outcome};

#[test]
#[ignore = "compiles every kernel for another device, so only .ci/run runs it"]
fn oclgrind_finds_no_fault_in_any_kernel() {
    let folders = ["/usr/lib/oclgrind", "/usr/local/lib", "/usr/lib", "/usr/lib64"];
    let mut drivers = folders.iter().map(|folder| Path::new(folder).join("liboclgrind-rt-icd.so"));
    let driver = drivers.find(|driver| driver.exists()).expect("Oclgrind must be installed");
    let sandbox = Sandbox::new();
    // The `oclgrind` command would preload itself, which a loader opened at run time ignores.
    sandbox.write("vendors/oclgrind.icd", driver.to_str().unwrap());
    let doctor = outcome(
        sandbox
            .command("doctor --quick --all-variants")
            .env("OCL_ICD_VENDORS", sandbox.path("vendors"))
            // Oclgrind crashes in a process that has loaded Mesa, so hide OpenGL.
            .env("__EGL_VENDOR_LIBRARY_DIRS", sandbox.path("vendors"))
            .envs(
                ["DATA_RACES", "UNIFORM_WRITES", "CHECK_API"]
                    .map(|name| (format!("OCLGRIND_{name}"), "1")),
            ),
    );
    // Its log file would not do, since each new context empties that.
    let findings = doctor.err.lines().filter(|line| !line.ends_with(" generated."));
    assert_eq!(findings.take(40).collect::<Vec<_>>(), [""; 0]);
    let printed = doctor.succeeded().out;
    assert!(
        ["Oclgrind", "sph (portable)", "sph (cpu)"].iter().all(|word| printed.contains(word)),
        "{printed}"
    );
}
