//! Gravity against theory, and the inputs that break other codes.

use std::f64::consts::{PI, TAU};

use motes::{Overrides, Scene};

use crate::support::{Sandbox, assert_near, distance, farthest, measure, start, start_toml};

#[test]
fn a_binary_of_unequal_masses_follows_keplers_circle() {
    // G M = 4 and the separation is 1, so the angular speed is 2.
    let mut binary = start_toml(
        "time.dt = 0.001
        [nbody]
        G = 0.5
        bodies = [
            { mass = 6, position = [-0.25, 0, 0], velocity = [0, -0.5, 0] },
            { mass = 2, position = [0.75, 0, 0], velocity = [0, 1.5, 0] },
        ]",
    );
    binary.run_until(TAU / 8.0).unwrap();
    let expected = [[0.0, -0.25, 0.0], [0.0, 0.75, 0.0]];
    assert!(farthest(&binary.particles().unwrap().position, &expected) < 1e-5);
    assert_near(measure(&binary, "energy"), -3.0, 1e-4);
    assert_near(measure(&binary, "angular_momentum_z"), 3.0, 1e-4);
}

#[test]
fn the_plummer_scene_is_in_henon_units_and_stays_in_equilibrium() {
    let overrides = Overrides::default().count(4000).set("time.dt", 0.02);
    let mut cluster = start(&Scene::load_with("plummer", &overrides).unwrap());
    let energy = measure(&cluster, "energy");
    assert_near(energy, -0.25, 0.015);
    cluster.run_until(2.0).unwrap();
    assert_near(measure(&cluster, "energy"), energy, 2e-4);
    assert_near(measure(&cluster, "kinetic") / measure(&cluster, "potential"), -0.5, 0.02);
    assert_near(measure(&cluster, "momentum_x"), 0.0, 1e-6);
}

#[test]
fn the_galaxy_starts_in_balance_and_turns_anticlockwise() {
    let galaxy =
        start(&Scene::load("galaxy").unwrap().with_count(16_000).unwrap()).particles().unwrap();
    let [ax, ay, az, group] = ["ax", "ay", "az", "group"].map(|name| galaxy.column(name).unwrap());
    // The virial theorem holds for each group by itself: the sum of v² equals that of -r·a.
    for wanted in [0.0, 1.0, 2.0] {
        let (mut motion, mut pull, mut spin, mut count) = (0.0, 0.0, 0.0, 0.0);
        for k in (0..galaxy.len()).filter(|&k| group[k] == wanted) {
            let ([x, y, z], v) = (galaxy.position[k], galaxy.velocity[k]);
            motion += distance(v, [0.0; 3]).powi(2);
            pull -= x * ax[k] + y * ay[k] + z * az[k];
            spin += f64::from(x * v[1] > y * v[0]);
            count += 1.0;
        }
        assert_near(motion / pull, 1.0, 0.08);
        assert_near(spin / count, if wanted == 0.0 { 1.0 } else { 0.5 }, 0.05);
    }
}

#[test]
fn an_eccentric_orbit_given_by_its_elements_is_at_apoapsis_half_a_period_on() {
    for (precision, limit) in [("double", 1e-8), ("single", 2e-3)] {
        let mut comet = start_toml(&format!(
            "[nbody]
            units = 'au-yr-msun'
            integrator = 'hermite'
            precision = '{precision}'
            bodies = [{{}}, {{ mass = 0, orbit = {{ semi_major_axis = 4, eccentricity = 0.95, periapsis = 90, inclination = 30 }} }}]"
        ));
        // Kepler's third law, with Gauss's constant.
        comet.run_until(8.0 * PI / (0.017_202_098_95 * 365.25)).unwrap();
        let apoapsis = [0.0, -7.8 * 0.75f64.sqrt(), -3.9];
        assert!(
            farthest(&comet.particles().unwrap().position, &[[0.0; 3], apoapsis]) < limit,
            "{precision}"
        );
    }
}

#[test]
fn hermites_error_follows_its_tolerance_and_its_path_ignores_steps_and_logs() {
    let sandbox = Sandbox::new();
    let end = |flags: &str| {
        sandbox.ok(&format!("run figure-eight --dt 1 --until 6 {flags} -o out --force"));
        sandbox.table("out/final.csv").positions()
    };
    let [coarse, fine, finest] =
        [1e-6, 1e-8, 1e-14].map(|tolerance| end(&format!("--set nbody.tolerance={tolerance}")));
    assert_near((farthest(&coarse, &finest) / farthest(&fine, &finest)).log10(), 2.0, 0.4);
    assert_eq!(end("--set nbody.tolerance=1e-8 --substeps 2500 --log-every 0.37"), fine);
}

#[test]
fn a_plummer_sphere_keeps_its_lagrangian_radii_under_the_tree() {
    let overrides = Overrides::default()
        .count(10_000)
        .set("nbody.solver", "tree")
        .set("time.dt", 0.03)
        .set("nbody.softening", 0.03);
    let mut cluster = start(&Scene::load_with("plummer", &overrides).unwrap());
    let energy = measure(&cluster, "energy");
    for time in [0.0, 2.0 * 8f64.sqrt()] {
        cluster.run_until(time).unwrap();
        for (name, part) in [("r10", 0.1), ("r50", 0.5), ("r90", 0.9)] {
            let exact = 3.0 * PI / 16.0 / (f64::powf(part, -2.0 / 3.0) - 1.0).sqrt();
            assert_near(measure(&cluster, name) / exact, 1.0, 0.05);
        }
        assert_near(measure(&cluster, "virial_ratio"), 1.0, 0.03);
    }
    assert_near(measure(&cluster, "energy") / energy, 1.0, 1e-3);
}

#[test]
fn a_cold_sphere_shrinks_along_the_cycloid() {
    let mut ball = start(&Scene::load("cold-collapse").unwrap().with_count(5000).unwrap());
    assert_near(measure(&ball, "potential"), -0.6, 0.01);
    let before = measure(&ball, "r50");
    // Every shell is at half its radius when the cycloid's angle is a right angle.
    ball.run_until((PI / 2.0 + 1.0) / 8f64.sqrt()).unwrap();
    assert_near(measure(&ball, "r50") / before, 0.5, 0.02);
}

#[test]
fn rings_of_tracers_stay_round_in_each_fixed_potential() {
    for well in
        ["'point-mass'", "'nfw', radius = 2", "'miyamoto-nagai', radius = 1, thickness = 0.2"]
    {
        let mut rings = start_toml(&format!(
            "time.dt = 0.002
            [nbody]
            potential = [{{ model = {well}, mass = 9, position = [5, 0, 0] }}]
            bodies = [{{ model = 'rings', count = 100, radius = 3, inner_radius = 1, rings = 3, position = [5, 0, 0] }}]"
        ));
        let before = rings.particles().unwrap().position;
        rings.run_until(2.0).unwrap();
        for (before, after) in before.into_iter().zip(rings.particles().unwrap().position) {
            assert_near(
                distance(after, [5.0, 0.0, 0.0]),
                distance(before, [5.0, 0.0, 0.0]).round(),
                1e-3,
            );
            assert!(distance(before, after) > 0.1);
        }
    }
}

/// Rows of mass and position for a lumpy cluster about 1 across.
fn cluster(count: usize) -> Vec<[f64; 4]> {
    let wobble = |k: usize, rate: f64| (k as f64 * rate).sin() * (k as f64 * rate * 0.37).cos();
    (1..=count)
        .map(|k| {
            [(1.5 + wobble(k, 0.9)) / count as f64, wobble(k, 1.3), wobble(k, 2.9), wobble(k, 7.1)]
        })
        .collect()
}

fn save(sandbox: &Sandbox, bodies: &[[f64; 4]]) {
    let rows: String =
        bodies.iter().map(|[m, x, y, z]| format!("{m:e},{x:e},{y:e},{z:e}\n")).collect();
    sandbox.write("in.csv", format!("m,x,y,z\n{rows}"));
}

#[test]
fn hard_inputs_give_the_forces_of_the_numbers_as_typed_under_both_solvers() {
    let with = |more: &[[f64; 4]]| [&cluster(300), more].concat();
    let changed = |change: fn(usize, [f64; 4]) -> [f64; 4]| {
        cluster(300).into_iter().enumerate().map(|(k, b)| change(k, b)).collect()
    };
    let cases: [(Vec<[f64; 4]>, f64, f64); 12] = [
        (cluster(1), 1.0, 0.0),
        (cluster(2), 1.0, 0.0),
        ([cluster(4), vec![[1.0, 0.0, 1e12, 0.0]]].concat(), 1.0, 0.0),
        (cluster(255), 1.0, 0.01),
        (cluster(257), 1.0, 0.01),
        (vec![[1e-3, 2.0, 3.0, 4.0]; 1000], 1.0, 0.01),
        (with(&[[1e-3, 1e12, 0.0, 0.0]]), 1.0, 0.01),
        (changed(|_, [m, x, y, z]| [6e32 * m, 1e11 * x, 1e11 * y, 1e11 * z]), 6.6743e-11, 1e9),
        (changed(|_, [m, x, y, z]| [m, x + 1e9, y - 3e8, z]), 1.0, 0.01),
        (changed(|k, [_, x, y, z]| [0.1f64.powi(k as i32 % 13), x, y, z]), 1.0, 0.01),
        (changed(|k, [m, x, y, z]| [m * (k % 2) as f64, x, y, z]), 1.0, 0.01),
        (with(&[[1e-3, 0.5, 0.5, 0.0], [1e-3, 0.5, 0.5, 1e-5]]), 1.0, 0.0),
    ];
    let sandbox = Sandbox::new();
    for (case, (bodies, g, softening)) in cases.into_iter().enumerate() {
        save(&sandbox, &bodies);
        for (solver, limit) in [("direct", 1e-4), ("tree", 3e-3)] {
            let keys = format!(
                "solver={solver} precision=single integrator=leapfrog G={g:e} softening={softening:e}"
            );
            sandbox.ok(&format!(
                "run in.csv --set nbody.{} --steps 0 -o out --force",
                keys.replace(' ', " --set nbody.")
            ));
            let table = sandbox.table("out/final.csv");
            let found = ["ax", "ay", "az"].map(|name| table.column(name));
            for (k, me) in bodies.iter().enumerate() {
                let (mut exact, mut gross) = ([0.0; 3], 0.0);
                for other in bodies.iter().filter(|other| other[1..] != me[1..]) {
                    let d = [1, 2, 3].map(|axis| other[axis] - me[axis]);
                    let r = distance(d, [0.0; 3]).hypot(softening);
                    (0..3).for_each(|axis| exact[axis] += g * other[0] * d[axis] / r.powi(3));
                    gross += g * other[0] / (r * r);
                }
                let miss = distance([0, 1, 2].map(|axis| found[axis][k]), exact);
                assert!(
                    miss <= limit * gross,
                    "case {case}, {solver}, body {k}: {miss} of {gross}"
                );
            }
        }
    }
}

#[test]
fn what_cannot_be_resolved_is_named() {
    let sandbox = Sandbox::new();
    let unsoftened = "run in.csv --set nbody.softening=0 --steps 0";
    save(
        &sandbox,
        &[cluster(300), vec![[1.0, 0.5, 0.5, 0.5], [1.0, 0.5, 0.5, 0.5 + 1e-9]]].concat(),
    );
    let single = format!("{unsoftened} --set nbody.precision=single");
    sandbox.motes(&single).failed(2, &["300 and 301", "precision=double"]);
    sandbox.ok(&format!("{unsoftened} --set nbody.precision=double -o out"));
    assert_near(sandbox.table("out/final.csv").column("az")[300] / 1e18, 1.0, 1e-6);

    save(&sandbox, &[[1.0, 2.0, 3.0, 4.0]; 1000]);
    sandbox.motes(unsoftened).failed(2, &["same point", "softening"]);
    save(&sandbox, &[cluster(300), vec![[1.0, 1e20, 0.0, 0.0]]].concat());
    sandbox.motes("check in.csv").failed(2, &["too wide", "precision=double"]);
    save(&sandbox, &[[1.0, -1.0, 0.0, 0.0], [1.0, 1.0, 0.0, 0.0]]);
    sandbox.motes("run in.csv --until 5").failed(1, &["collide", "softening"]);
}

#[test]
fn auto_choices_follow_the_bodies_and_are_saved() {
    let sandbox = Sandbox::new();
    save(&sandbox, &cluster(5));
    for (scene, words) in [
        ("in.csv", ["direct", "double", "hermite"]),
        ("plummer -n 500", ["direct", "single", "leapfrog"]),
        ("plummer -n 100k", ["tree", "single", "leapfrog"]),
        ("tidal-tails -n 100k", ["direct", "single", "leapfrog"]),
    ] {
        sandbox.ok(&format!("run {scene} --steps 0 --format npz -o out --force"));
        let saved = sandbox.text("out/scene.toml");
        assert!(words.iter().all(|word| saved.contains(&format!("\"{word}\""))), "{saved}");
    }
}

#[test]
fn the_summary_gives_the_drift_and_warns_of_a_long_step() {
    let sandbox = Sandbox::new();
    let run = |dt| {
        sandbox.ok(&format!("run figure-eight --set nbody.integrator=leapfrog --dt {dt} --until 5"))
    };
    assert!(run(0.001).out.contains("energy drift") && !run(0.001).err.contains("warning"));
    assert!(run(0.3).err.contains("too long"));
}

#[test]
fn bench_reports_the_trees_error_and_counts_only_pairs_with_mass() {
    let case = |flags| -> serde_json::Value {
        serde_json::from_str(
            &Sandbox::new().ok(&format!("bench {flags} --steps 1 --substeps 1 --json")).out,
        )
        .unwrap()
    };
    let tree = case("plummer -n 10k --set nbody.solver=tree");
    let [median, p99, max] =
        ["median", "p99", "max"].map(|key| tree["force_error"][key].as_f64().unwrap());
    assert!(1e-6 < median && median < 3e-4 && median < p99 && p99 < 2e-3 && p99 <= max, "{tree}");
    let tails = case("tidal-tails -n 1000");
    assert_near(
        tails["interactions_per_second"].as_f64().unwrap() * tails["seconds"].as_f64().unwrap(),
        2000.0,
        1e-6,
    );
}

#[test]
fn default_softening_suits_planets_with_asteroids_and_clusters_far_apart() {
    let sandbox = Sandbox::new();
    let softening = |bodies: Vec<[f64; 4]>| {
        save(&sandbox, &bodies);
        let facts = sandbox.ok("check in.csv").out;
        facts
            .lines()
            .find_map(|line| line.strip_prefix("softening"))
            .unwrap()
            .trim()
            .parse::<f64>()
            .unwrap()
    };
    let asteroids = cluster(6000).into_iter().map(|[_, x, y, z]| [1e-12, x, y, z]);
    assert_eq!(softening(asteroids.chain([[1.0, 0.0, 0.0, 0.0]]).collect()), 0.0);
    let twin = cluster(500).into_iter().map(|[m, x, y, z]| [m, x + 40.0, y, z]);
    assert_near(softening(twin.chain(cluster(500)).collect()) / softening(cluster(500)), 1.0, 0.2);
}

#[test]
fn an_adaptive_run_logs_a_few_hundred_rows_and_a_resumed_one_keeps_its_drift() {
    let sandbox = Sandbox::new();
    sandbox.ok("run solar-system --until 3 -o planets");
    assert!((150..500).contains(&sandbox.table("planets/diagnostics.csv").rows.len()));
    sandbox.ok("run figure-eight --set nbody.integrator=leapfrog --dt 0.3 --until 5 -o coarse");
    assert!(sandbox.ok("resume coarse --steps 0").err.contains("too long"));
}

#[test]
fn the_default_step_resolves_an_inner_planet_among_many_far_asteroids() {
    let sandbox = Sandbox::new();
    let asteroids = (0..1000).map(|k| format!("0,{},0,0,0,0.1,0\n", 100 + k));
    sandbox.write(
        "in.csv",
        format!(
            "mass,x,y,z,vx,vy,vz\n1e-6,0,0,1,1,0,0\n1,0,0,0,0,0,0\n{}",
            asteroids.collect::<String>()
        )
        .replacen("\n", "\n0,99,0,0,0,0.1,0\n", 1),
    );
    sandbox.write("s.toml", "[[nbody.bodies]]\nfile = 'in.csv'");
    sandbox.ok("run s.toml --steps 1 -o out");
    // The planet turns a radian in a unit of time.
    assert!(sandbox.table("out/diagnostics.csv").column("time")[1] < 0.1);
}
