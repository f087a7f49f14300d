//! SPH against theory and experiment, at coarse spacings, and the inputs that break other codes.

use std::f64::consts::PI;

use motes::{Overrides, Scene, Simulation};

use crate::support::{Sandbox, assert_near, measure, start, start_toml};

fn case(name: &str, spacing: f64) -> Simulation {
    let path = format!("{}/tests/scenes/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    start(&Scene::load_with(path, &Overrides::default().set("sph.spacing", spacing)).unwrap())
}

#[test]
fn a_block_in_still_water_feels_its_buoyancy() {
    let mut pond = case("still-water", 0.04);
    pond.run_until(1.0).unwrap();
    let force = pond.gauges().unwrap();
    assert_eq!(force[2].0, "F_z");
    assert_near(force[2].1 / (9810.0 * 0.04), 1.0, 0.05);
    assert_eq!(measure(&pond, "lost"), 0.0);
}

#[test]
fn flow_between_plates_takes_poiseuilles_profile() {
    let mut channel = case("poiseuille", 0.004);
    channel.run_until(8.0).unwrap();
    let water = channel.particles().unwrap();
    for ([_, _, z], [speed, ..]) in water.position.into_iter().zip(water.velocity) {
        assert_near(speed, 5.0 * z * (0.1 - z), 0.02 * 0.0125);
    }
}

#[test]
fn a_columns_front_follows_martin_and_moyce() {
    let (width, mut column) = (0.05715, case("column", 0.00381));
    // Phil. Trans. R. Soc. A 244 (1952). Their gate delays the start by about 0.2.
    for (time, front) in [(0.832, 1.217), (1.219, 1.474), (1.997, 2.292), (2.547, 2.995)] {
        column.run_until((time - 0.2) * f64::sqrt(width / (2.0 * 9.81))).unwrap();
        let reach = column.particles().unwrap().position.iter().map(|p| p[0]).fold(0.0, f64::max);
        assert_near((reach + 0.00381 / 2.0) / width / front, 1.0, 0.05);
    }
}

/// The first gauge, every 0.02 s between two times.
fn readings(simulation: &mut Simulation, from: f64, count: usize) -> Vec<f64> {
    let read = |k| {
        simulation.run_until(from + 0.02 * k as f64).unwrap();
        simulation.gauges().unwrap()[0].1
    };
    (0..count).map(read).collect()
}

#[test]
fn a_nudged_tank_sloshes_at_its_natural_frequency() {
    let nudge = "{ amplitude = [0.008, 0, 0], period = 1, duration = 1 }";
    let overrides = Overrides::default().set("sph.spacing", 0.025).set("sph.shake", nudge);
    let levels = readings(&mut start(&Scene::load_with("sloshing", &overrides).unwrap()), 1.0, 200);
    let mean = levels.iter().sum::<f64>() / 200.0;
    let power = |frequency: f64| {
        let terms = levels.iter().zip(0..).map(|(level, k)| {
            let (sin, cos) = (2.0 * PI * frequency * 0.02 * f64::from(k)).sin_cos();
            [sin, cos].map(|wave| wave * (level - mean) * (PI * f64::from(k) / 200.0).sin().powi(2))
        });
        let [sin, cos] = terms.fold([0.0; 2], |sum, term| [sum[0] + term[0], sum[1] + term[1]]);
        sin.hypot(cos)
    };
    let found =
        (400..1200).map(|k| f64::from(k) / 1000.0).max_by(|&a, &b| power(a).total_cmp(&power(b)));
    assert_near(found.unwrap() * 2.0 * PI / (9.81 * PI * (0.3 * PI).tanh()).sqrt(), 1.0, 0.03);
    assert_near(mean, 0.3, 0.005);
}

#[test]
fn a_paddle_makes_waves_of_the_height_asked() {
    let overrides = Overrides::default()
        .set("sph.spacing", 0.025)
        .set("sph.tank.max.0", 4)
        .set("sph.gauge.0.height.0", 1);
    let levels = readings(&mut start(&Scene::load_with("wave-tank", &overrides).unwrap()), 3.4, 60);
    let height =
        levels.iter().copied().fold(0.0, f64::max) - levels.iter().copied().fold(1.0, f64::min);
    assert_near(height / 0.08, 1.0, 0.15);
}

#[test]
fn a_wall_thinner_than_the_spacing_stops_a_fast_jet() {
    let scene = Scene::from_toml(
        "[sph]
        dimensions = 2
        spacing = 0.02
        lid = true
        tank = { min = [0, 0, 0], max = [1, 0, 0.5] }
        fluid = [{ box = { min = [0, 0, 0.2], max = [0.4, 0, 0.3] }, velocity = [15, 0, 0] }]
        obstacle = [{ box = { min = [0.6, 0, 0], max = [0.604, 0, 0.5] } }]",
    )
    .unwrap();
    assert!(scene.notes().any(|note| note.contains("thickened")));
    let mut jet = start(&scene);
    jet.run_until(0.2).unwrap();
    let water = jet.particles().unwrap();
    assert!(water.len() == 100 && water.position.iter().all(|p| p[0] < 0.6));
}

/// The triangles of a cube with this side, which face both ways.
fn cube(side: f32) -> Vec<[[f32; 3]; 3]> {
    let faces =
        [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    let corner = |bits: u8| [0, 1, 2].map(|axis| side * f32::from(bits >> axis & 1));
    faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c].map(corner), [a, c, d].map(corner)]).collect()
}

fn binary_stl(triangles: &[[[f32; 3]; 3]]) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid made by a CAD program\n").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        bytes.extend(
            [0; 12]
                .into_iter()
                .chain(triangle.as_flattened().iter().flat_map(|x| x.to_le_bytes()))
                .chain([0; 2]),
        );
    }
    bytes
}

#[test]
fn a_mesh_in_any_format_displaces_the_water_that_its_box_does_or_is_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    let lines = |word: &str, triangle: &[[f32; 3]; 3]| {
        triangle.map(|[x, y, z]| format!("{word} {x} {y} {z}\r\n")).concat()
    };
    let facets: String = cube(0.4)
        .iter()
        .map(|t| {
            format!("facet normal 0 0 0\nouter loop\n{}endloop\nendfacet\n", lines("vertex", t))
        })
        .collect();
    sandbox.write("text.stl", format!("solid\n{facets}endsolid\n"));
    sandbox.write(
        "cube.obj",
        cube(0.4).iter().map(|t| lines("v", t) + "f -3 -2 -1\n").collect::<String>(),
    );
    sandbox.write("binary.STL", binary_stl(&cube(0.4)));
    sandbox.write("mm.stl", binary_stl(&cube(400.0)));
    sandbox.write("holed.stl", binary_stl(&cube(0.4)[1..]));
    sandbox.write("short.stl", &binary_stl(&cube(0.4))[..300]);
    sandbox.write(
        "sheet.stl",
        binary_stl(
            &cube(0.4).iter().map(|t| t.map(|[x, y, z]| [x / 40.0, y, z])).collect::<Vec<_>>(),
        ),
    );
    let check = |shape: &str| {
        let fluid = "fluid = [{ box = { min = [0, 0, 0], max = [1, 1, 0.5] } }]";
        let gauge = "gauge = [{ name = '=F,1', force = 'it' }]";
        sandbox.write("tank.toml", format!("[sph]\nspacing = 0.1\n{fluid}\n{gauge}\nobstacle = [{{ name = 'it', position = [0.3, 0.3, 0], {shape} }}]"));
        sandbox.motes("run tank.toml --steps 0 -o out --force")
    };
    let shapes = [
        "mesh = 'text.stl'",
        "mesh = 'cube.obj'",
        "mesh = 'binary.STL'",
        "mesh = 'mm.stl', scale = 0.001",
    ];
    for shape in ["box = { min = [0, 0, 0], max = [0.4, 0.4, 0.4] }"].into_iter().chain(shapes) {
        check(shape).succeeded();
        assert_eq!(sandbox.table("out/final.csv").rows.len(), 500 - 64, "{shape}");
    }
    assert!(
        sandbox.ok("check tank.toml").out.contains("mm.stl spans (0.3, 0.3, 0) to (0.7, 0.7, 0.4)")
    );
    assert_eq!(sandbox.table("out/gauges.csv").header, ["time", "'=F,1_x", "'=F,1_y", "'=F,1_z"]);
    sandbox.ok("plot out =F,1_z -o force.png");
    assert!(sandbox.path("out/solids.stl").exists());
    std::fs::rename(sandbox.path("mm.stl"), sandbox.path("moved.stl")).unwrap();
    sandbox.ok("resume out --steps 1");

    check("mesh = 'moved.stl'").failed(2, &["millimetres", "scale = 0.001"]);
    check("mesh = 'holed.stl'").failed(2, &["holed.stl", "not closed"]);
    check("mesh = 'short.stl'").failed(2, &["short.stl", "cut short"]);
    assert!(check("mesh = 'sheet.stl'").succeeded().err.contains("thickened"));
}

#[test]
fn still_water_keeps_its_hydrostatic_pressure() {
    let mut pond = start_toml(
        "[sph]
        dimensions = 2
        spacing = 0.02
        tank = { min = [0, 0, 0], max = [0.41, 0, 0.5] }
        fluid = [{ box = { min = [0, 0, 0], max = [0.41, 0, 0.3] } }]",
    );
    pond.run_until(1.0).unwrap();
    let water = pond.particles().unwrap();
    assert_near(water.mass.iter().sum(), 1000.0 * 0.41 * 0.3, 1e-6);
    for (position, &pressure) in water.position.iter().zip(water.column("pressure").unwrap()) {
        assert_near(pressure, 9810.0 * (0.3 - position[2]), 0.03 * 9810.0 * 0.3);
    }
}

#[test]
fn a_breaking_dam_loses_no_water_and_gains_no_energy() {
    let mut dam = start(&Scene::load("dam-break").unwrap().with_count(1000).unwrap());
    let mut energy = measure(&dam, "energy");
    for tenths in 1..=10 {
        dam.run_until(f64::from(tenths) / 10.0).unwrap();
        let now = measure(&dam, "energy");
        assert!(now < 1.005 * energy, "{now} after {energy}");
        // Joukowsky's water hammer for Ritter's front, 2 √(g H), at a sound speed of 10 √(2 g H).
        assert!(measure(&dam, "max_density_error") < 0.1 * 2f64.sqrt());
        energy = now;
    }
    assert_eq!(measure(&dam, "lost"), 0.0);
    assert!(dam.particles().unwrap().position.iter().any(|p| p[0] > 1.5));
}

#[test]
fn water_thrown_over_the_rim_is_counted_as_spilled() {
    let mut splash = start_toml(
        "[sph]
        dimensions = 2
        spacing = 0.05
        fluid = [{ box = { min = [0.7, 0, 1.5], max = [0.9, 0, 1.7] }, velocity = [3, 0, 0] }]",
    );
    splash.run_until(0.2).unwrap();
    assert_eq!(["lost", "spilled", "leaked"].map(|name| measure(&splash, name)), [16.0, 16.0, 0.0]);
    assert!(splash.particles().unwrap().is_empty());
}

#[test]
fn sound_waves_never_gain_energy_even_with_no_viscosity_and_the_longest_step() {
    let mut tank = start_toml(
        "[sph]
        dimensions = 2
        spacing = 0.05
        smoothing = 1.4
        gravity = [0, 0, 0]
        periodic = [true, false, true]
        sound_speed = 10
        cfl = 0.5
        artificial_viscosity = 0
        density_diffusion = 0
        fluid = [
          { box = { min = [0, 0, 0], max = [0.5, 0, 1] }, velocity = [0.01, 0, 0] },
          { box = { min = [0.5, 0, 0], max = [1, 0, 1] }, velocity = [-0.01, 0, 0] },
        ]",
    );
    tank.run_until(3.0).unwrap();
    // A tonne for each metre starts at 0.01 m/s.
    assert!(measure(&tank, "energy") <= 0.05);
}
