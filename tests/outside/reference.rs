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

#[test]
#[ignore = "needs the reference data"]
fn the_solar_system_follows_the_ephemeris_and_an_exact_integration() {
    let start = "gravity/solar_system_j2000.csv";
    assert!(
        miss(
            start,
            "--set nbody.units=au-yr-msun --until 50",
            "gravity/solar_system_j2050_de421.csv"
        ) < 1e-4
    );
    let sandbox = Sandbox::new();
    sandbox.ok("run solar-system --until 100yr -o out");
    let exact = Table::read(&reference("gravity/solar_system_j2100_newtonian.csv"));
    assert!(farthest(&sandbox.table("out/final.csv").positions(), &exact.positions()) < 1e-5);
}

#[test]
#[ignore = "needs the reference data"]
fn burraus_problem_and_the_figure_eight_are_right_by_default() {
    assert!(miss("gravity/burrau_t0.csv", "--until 15", "gravity/burrau_t15.csv") < 1e-4);
    assert!(
        miss("gravity/figure8_t0.csv", "--until 63.2591398", "gravity/figure8_10periods.csv")
            < 1e-6
    );
}
