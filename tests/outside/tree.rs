//! The tree's forces against a direct sum, in the arrangements that are hardest for it.

use crate::support::{Sandbox, distance};

const COUNT: usize = 12_000;

/// Numbers from 0 to 1 that are the same on every run.
fn uniform(body: usize, axis: usize) -> f64 {
    let mixed = (1 + 4 * body as u64 + axis as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (mixed >> 11) as f64 / (1u64 << 53) as f64
}

/// The median and the 99th percentile of the relative error in a sample of the bodies' accelerations.
fn errors(scene: &str, sandbox: &Sandbox, softening: f64) -> [f64; 2] {
    sandbox.ok(&format!(
        "run {scene} --set nbody.solver=tree --set nbody.softening={softening} -o out"
    ));
    let table = sandbox.table("out/final.csv");
    let (positions, masses) = (table.positions(), table.column("mass"));
    let found = ["ax", "ay", "az"].map(|name| table.column(name));
    let own = table.has("softening").then(|| table.column("softening"));
    let softening_of = |body: usize| own.as_ref().map_or(softening, |own| own[body]);
    let errors = (0..positions.len()).step_by(3).map(|body| {
        let mut exact = [0.0; 3];
        for source in (0..positions.len()).filter(|&it| positions[it] != positions[body]) {
            let (other, mass) = (positions[source], masses[source]);
            let softening = softening_of(body).hypot(softening_of(source)) / 2f64.sqrt();
            let cube = distance(other, positions[body]).hypot(softening).powi(3);
            (0..3).for_each(|axis| {
                exact[axis] += mass * (other[axis] - positions[body][axis]) / cube
            });
        }
        distance(found.each_ref().map(|axis| axis[body]), exact) / distance(exact, [0.0; 3])
    });
    let mut errors: Vec<_> = errors.collect();
    errors.sort_by(f64::total_cmp);
    [50, 99].map(|percent| errors[errors.len() * percent / 100])
}

fn errors_at(place: fn(usize) -> [f64; 3], flags: &str, softening: f64) -> [f64; 2] {
    let rows = (0..COUNT)
        .map(place)
        .map(|[x, y, z]| format!("{},{x},{y},{z},0,0,0\n", 1.0 / COUNT as f64));
    let sandbox = Sandbox::new();
    sandbox.write("bodies.csv", format!("mass,x,y,z,vx,vy,vz\n{}", rows.collect::<String>()));
    errors(&format!("bodies.csv --dt 1e-12 --steps 0 {flags}"), &sandbox, softening)
}

#[track_caller]
fn assert_accurate(name: &str, [median, tail]: [f64; 2]) {
    assert!(median < 2e-4 && tail < 1e-2, "{name}: median {median:e}, 99th percentile {tail:e}");
}

#[test]
fn the_default_accuracy_holds_in_a_line_a_sheet_and_clumps() {
    assert_accurate(
        "line",
        errors_at(|k| [0.6, 0.64, 0.48].map(|along| along * uniform(k, 0)), "", 0.002),
    );
    assert_accurate("sheet", errors_at(|k| [uniform(k, 0), uniform(k, 1), 0.0], "", 0.02));
    let clumps = |k| [0, 1, 2].map(|axis| uniform(COUNT + k % 40, axis) + 0.01 * uniform(k, axis));
    assert_accurate("clumps", errors_at(clumps, "", 0.001));
}

#[test]
fn a_galaxy_has_its_accuracy_from_the_start_and_keeps_it() {
    for steps in [0, 20] {
        assert_accurate(
            "galaxy",
            errors(&format!("galaxy -n {COUNT} --steps {steps}"), &Sandbox::new(), 0.05),
        );
    }
}

#[test]
fn double_precision_resolves_a_dense_core_far_from_the_centre() {
    // Single precision would round the core's positions by a hundredth of their spacing.
    let place = |k| {
        [0, 1, 2].map(|axis| {
            if k % 3 == 0 { 0.9 + 1e-4 * uniform(k, axis) } else { 2.0 * uniform(k, axis) - 1.0 }
        })
    };
    assert_accurate("core", errors_at(place, "--set nbody.precision=double", 1e-7));
}
