//! Validation against reference data that is kept outside the project. Set `MOTES_REFERENCE` to
//! its folder, and run these with `cargo test -- --ignored`.

use std::path::PathBuf;

use crate::support::{Sandbox, Table, assert_near, farthest, outcome};

fn reference(name: &str) -> PathBuf {
    let folder = std::env::var_os("MOTES_REFERENCE").expect("MOTES_REFERENCE must be set");
    std::path::absolute(folder).unwrap().join(name)
}

/// Runs a reference file, and gives the farthest that a body ends from its place in another.
fn miss(start: &str, flags: &str, end: &str) -> f64 {
    let sandbox = Sandbox::new();
    outcome(sandbox.command(&format!("run {flags} -o out")).arg(reference(start))).succeeded();
    let miss = farthest(
        &sandbox.table("out/final.csv").positions(),
        &Table::read(&reference(end)).positions(),
    );
    println!("{start} {flags}: {miss:.2e}");
    miss
}

#[test]
#[ignore = "needs the reference data"]
fn the_figure_eight_closes_after_a_thousand_leapfrog_sub_intervals() {
    let flags = "--set nbody.softening=0 --set nbody.integrator=leapfrog --set nbody.precision=single \
                 --dt 0.00632591398 --steps 1000";
    assert!(miss("gravity/figure8_t0.csv", flags, "gravity/figure8_t0.csv") < 1e-3);
}

#[test]
#[ignore = "needs the reference data"]
fn bonsais_tipsy_file_has_its_stated_mass_and_kinetic_energy() {
    let sandbox = Sandbox::new();
    outcome(
        sandbox
            .command("run --steps 0 -o out")
            .arg(reference("gravity/bonsai_model3_child_compact.tipsy")),
    )
    .succeeded();
    let masses = sandbox.table("out/final.csv").column("mass");
    assert_eq!(masses.len(), 22_000);
    assert_near(masses.iter().sum(), 97.27809, 5e-6);
    assert_near(sandbox.table("out/diagnostics.csv").column("kinetic")[0], 411.7327, 5e-5);
}
