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
fn with_relativity_the_planets_follow_the_ephemeris_within_a_millionth_of_an_au() {
    let (sandbox, start) = (Sandbox::new(), reference("gravity/solar_system_j2000.csv"));
    let flags = "--set nbody.units=au-yr-msun --set nbody.relativity=true --until 50 -o out";
    sandbox.ok(&format!("run {} {flags}", start.display()));
    let exact = Table::read(&reference("gravity/solar_system_j2050_de421.csv"));
    let [mut found, mut exact] = [sandbox.table("out/final.csv").positions(), exact.positions()];
    // One point cannot stand for the Earth and the Moon so exactly.
    found.remove(3);
    exact.remove(3);
    assert!(farthest(&found, &exact) < 1e-6, "{}", farthest(&found, &exact));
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

#[test]
#[ignore = "needs the reference data"]
fn gadgets_own_files_hold_what_pynbody_and_their_cosmology_say() {
    let read = |name| motes::Snapshot::read(reference(name), &mut Vec::new()).unwrap().particles;
    let gas = read("snapshots/gassphere_littleendian.gadget2");
    assert_eq!(gas.column("kind").unwrap(), [0.0; 1472]);
    assert_near(gas.mass.iter().sum(), 1.000_000_02, 1e-8);
    assert_near(gas.position.as_flattened().iter().map(|x| x.abs()).sum(), 1_492.450_01, 1e-5);

    // The box has Ωm times the critical density, which is 2.775e11 h² suns in a cubic megaparsec.
    let sandbox = Sandbox::new();
    let file = reference("snapshots/gadget4_box_z49.hdf5");
    outcome(sandbox.command("convert --units kpc-myr-msun").arg(file).arg("box.csv")).succeeded();
    let (bodies, side) = (sandbox.table("box.csv"), 64.0 / 0.678f64);
    let mass = 0.308 * 2.775e11 * 0.678f64.powi(2) * side.powi(3);
    assert_near(bodies.column("mass").iter().sum::<f64>() / mass, 1.0, 1e-3);
    assert_near(
        bodies.column("x").into_iter().fold(0.0, f64::max) / (1e3 * side / 50.0),
        1.0,
        1e-2,
    );
}

#[test]
#[ignore = "needs the reference data"]
fn gadgets_own_start_ends_with_its_power_and_its_halos() {
    let sandbox = Sandbox::new();
    for (file, flags) in [("z49", "--until z=0 -o ours"), ("z0", "--steps 0 -o theirs")] {
        let file = reference(&format!("snapshots/gadget4_box_{file}.hdf5"));
        outcome(sandbox.command(&format!("run {flags}")).arg(file)).succeeded();
    }
    let both = |file: &str, column: &str| {
        ["ours", "theirs"]
            .map(|run| sandbox.table(&format!("{run}/final.{file}.csv")).column(column))
    };
    let ([power, their_power], [members, their_members]) =
        (both("power", "power"), both("halos", "members"));
    // These are the counts that come with the data.
    assert_eq!(their_members[..5], [766.0, 649.0, 466.0, 246.0, 244.0]);
    println!("halos: {:?}", &members[..5]);
    (0..16).for_each(|shell| assert_near(power[shell] / their_power[shell], 1.0, 0.02));
    (0..5).for_each(|halo| assert_near(members[halo] / their_members[halo], 1.0, 0.1));
}
