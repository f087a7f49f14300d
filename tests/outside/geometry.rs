//! Shapes that overlap, are thin or cross a periodic face, and the gauges and paddles among them.

use motes::{Scene, Simulation};

use crate::support::{Sandbox, assert_near, measure, start_toml};

/// A 2-D box, from x and z at one corner to x and z at the other.
fn block([x0, z0, x1, z1]: [f64; 4]) -> String {
    format!("box = {{ min = [{x0}, 0, {z0}], max = [{x1}, 0, {z1}] }}")
}

/// A 2-D tank 1 m square, with a spacing of 0.02 m.
fn tank(rest: &str) -> String {
    format!("[sph]\ndimensions = 2\nspacing = 0.02\n{rest}")
}

fn said_of(text: &str) -> String {
    Scene::from_toml(text).unwrap().notes().collect::<Vec<_>>().join("\n")
}

fn mass(water: &Simulation) -> f64 {
    water.particles().unwrap().mass.iter().sum()
}

/// An OBJ prism along y, with this outline in x and z. Its corners count back, so prisms can be joined.
fn prism(outline: &[(f64, f64)]) -> String {
    let count = outline.len() as i32;
    let corners = [-0.5, 0.5]
        .map(|y| outline.iter().map(|(x, z)| format!("v {x} {y} {z}\n")).collect::<String>());
    let face = |ids: Vec<i32>| {
        ids.iter().fold("f".to_owned(), |line, id| format!("{line} {}", id - 2 * count)) + "\n"
    };
    let sides =
        (0..count).map(|k| face(vec![(k + 1) % count, k, k + count, (k + 1) % count + count]));
    corners.concat()
        + &face((0..count).collect())
        + &face((count..2 * count).rev().collect())
        + &sides.collect::<String>()
}

fn square(x: f64, z: f64, side: f64) -> [(f64, f64); 4] {
    [(x, z), (x + side, z), (x + side, z + side), (x, z + side)]
}

#[test]
fn overlapping_fluids_have_the_mass_of_their_union() {
    let (left, disc) =
        (block([0.0, 0.0, 0.25, 0.2]), "sphere = { center = [0.25, 0, 0.1], radius = 0.1 }");
    let half_disc = std::f64::consts::PI * 0.01 / 2.0;
    for (first, second, area, tolerance) in [
        (&*left, &*block([0.15, 0.0, 0.4, 0.2]), 0.08, 1e-9),
        (&left, &block([0.15, 0.11, 0.4, 0.33]), 0.05 + 0.055 - 0.009, 1e-9),
        (&block([0.1, 0.05, 0.17, 0.12]), &left, 0.05, 1e-9),
        (&left, disc, 0.05 + half_disc, 0.03),
        (disc, &left, 0.05 + half_disc, 0.03),
    ] {
        let water = start_toml(&tank(&format!("fluid = [{{ {first} }}, {{ {second} }}]")));
        assert_near(mass(&water) / (1000.0 * area), 1.0, tolerance);
    }
}

#[test]
fn a_height_gauge_counts_no_solid_as_water() {
    let pond = format!("fluid = [{{ {} }}]", block([0.0, 0.0, 1.0, 0.4]));
    for (solid, x, height) in [
        (block([0.3, 0.0, 0.7, 0.1]), 0.5, 0.3),
        (block([0.3, 0.1, 0.7, 0.2]), 0.5, 0.3),
        (block([0.0, 0.0, 0.7, 0.1]), 0.0, 0.3),
        (block([0.3, 0.0, 0.7, 0.6]), 0.3, 0.4),
        ("sphere = { center = [0.5, 0, 0.2], radius = 0.1 }".into(), 0.5, 0.2),
    ] {
        let gauge = format!("gauge = [{{ name = 'h', height = [{x}, 0, 0] }}]");
        let water = start_toml(&tank(&format!("{pond}\nobstacle = [{{ {solid} }}]\n{gauge}")));
        assert_near(water.gauges().unwrap()[0].1, height, 0.004);
    }
    let buried = "gauge = [{ name = 'P', pressure = [0.5, 0, 0.1] }]";
    assert!(
        said_of(&tank(&format!(
            "{pond}\nobstacle = [{{ {} }}]\n{buried}",
            block([0.3, 0.0, 0.7, 0.2])
        )))
        .contains("`P` is inside")
    );
}

#[test]
fn a_force_gauge_accounts_for_the_momentum_that_a_jet_loses() {
    let (jet, wall) = (block([0.14, 0.46, 0.38, 0.54]), block([0.4, 0.0, 0.6, 1.0]));
    let mut water = start_toml(&tank(&format!(
        "lid = true\ngravity = [0, 0, 0]\nfluid = [{{ {jet}, velocity = [2, 0, 0] }}]
        obstacle = [{{ name = 'wall', {wall} }}]\ngauge = [{{ name = 'F', force = 'wall' }}]"
    )));
    let mut impulse = 0.0;
    while water.time() < 0.15 {
        let before = water.time();
        water.step(1).unwrap();
        impulse += water.gauges().unwrap()[0].1 * (water.time() - before);
    }
    let end = water.particles().unwrap();
    let lost: f64 = end.mass.iter().zip(&end.velocity).map(|(mass, v)| mass * (2.0 - v[0])).sum();
    assert!(lost > 20.0);
    assert_near(impulse / lost, 1.0, 0.01);
}

#[test]
fn a_paddle_over_a_raised_bed_makes_the_waves_that_it_does_over_the_floor() {
    let range = |floor: f64, rest: &str| {
        let mut flume = start_toml(&format!(
            "[sph]\ndimensions = 2\nspacing = 0.025\nsound_speed = 20\npaddle = {{ wave_height = 0.04, period = 1 }}
            tank = {{ min = [0, 0, {floor}], max = [2.5, 0, 0.5] }}\ngauge = [{{ name = 'h', height = [0.6, 0, 0.2] }}]\n{rest}"
        ));
        let levels = (0..25).map(|k| {
            flume.run_until(2.0 + 0.04 * f64::from(k)).unwrap();
            flume.gauges().unwrap()[0].1
        });
        let levels: Vec<_> = levels.collect();
        assert_eq!(measure(&flume, "lost"), 0.0);
        levels.iter().copied().fold(0.0, f64::max) - levels.iter().copied().fold(1.0, f64::min)
    };
    let (lower, upper) = (block([0.0, 0.2, 2.5, 0.3]), block([0.0, 0.3, 2.5, 0.4]));
    let over_the_floor = range(0.2, &format!("fluid = [{{ {lower} }}, {{ {upper} }}]"));
    let bed = format!(
        "fluid = [{{ {} }}]\nobstacle = [{{ {} }}]",
        block([0.0, 0.0, 2.5, 0.4]),
        block([0.0, 0.0, 2.5, 0.2])
    );
    assert_near(over_the_floor, 0.04, 0.006);
    assert_near(range(0.0, &bed) / over_the_floor, 1.0, 0.03);
}

#[test]
fn what_the_damping_zone_shelters_is_named() {
    let flume = |damping: &str, solid: [f64; 4]| {
        said_of(&tank(&format!(
            "paddle = {{ wave_height = 0.02, period = 1{damping} }}\nfluid = [{{ {} }}]\nobstacle = [{{ {} }}]",
            block([0.0, 0.0, 1.0, 0.3]),
            block(solid)
        )))
    };
    let (wall, bed) = ([0.9, 0.0, 1.0, 0.5], [0.0, 0.0, 1.0, 0.1]);
    assert!(flume("", wall).contains("shelters sph.obstacle.0; set sph.paddle.damping"));
    assert_eq!([flume(", damping = 0", wall), flume("", bed)], ["", ""]);
}

#[test]
fn thin_parts_narrow_gaps_and_cavities_are_named_and_sound_shells_pass() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "tank.toml",
        tank(&format!(
            "fluid = [{{ {} }}]\nobstacle = [{{ mesh = 'a.obj' }}]",
            block([0.0, 0.0, 1.0, 0.8])
        )),
    );
    let cup = |side: f64| {
        prism(&[
            (0.2, 0.0),
            (0.8, 0.0),
            (0.8, 0.6),
            (0.8 - side, 0.6),
            (0.8 - side, 0.3),
            (0.2 + side, 0.3),
            (0.2 + side, 0.6),
            (0.2, 0.6),
        ])
    };
    let one = prism(&square(0.1, 0.2, 0.2));
    let plate = prism(&[(0.6, 0.1), (0.604, 0.1), (0.604, 0.6), (0.6, 0.6)]);
    for (mesh, said, area) in [
        (cup(0.004), "thickened to 0.06 m", None),
        (one.clone() + &plate, "thickened to 0.06 m", None),
        (prism(&square(0.4, 0.02, 0.2)), "warning: the gap of 0.02 m", None),
        (one.clone() + &prism(&square(0.33, 0.2, 0.2)), "warning: the gap of 0.03 m", None),
        (prism(&square(0.2, 0.2, 0.4)) + &prism(&square(0.3, 0.3, 0.2)), "cavity", Some(0.16)),
        (cup(0.1), "", Some(0.24)),
        (one.clone() + &prism(&square(0.7, 0.5, 0.2)), "", Some(0.08)),
        (one.clone() + &one, "", Some(0.04)),
        // These two overlap, and share a corner.
        (one.clone() + &prism(&square(0.1, 0.2, 0.3)), "", Some(0.09)),
    ] {
        sandbox.write("a.obj", &mesh);
        let err = sandbox.ok("run tank.toml --steps 0 -o out --force").err;
        assert!(err.contains(said) && err.is_empty() == said.is_empty(), "{err}\n{mesh}");
        let water: f64 = sandbox.table("out/final.csv").column("mass").iter().sum();
        area.into_iter().for_each(|area| assert_near(water, 1000.0 * (0.8 - area), 1e-6));
    }
}

#[test]
fn an_obstacle_across_a_periodic_face_acts_as_it_does_in_the_middle() {
    let drag = |x: f64, shape: &dyn Fn(f64) -> String| {
        let mut stream = start_toml(&tank(&format!(
            "periodic = [true, false, true]\ngravity = [0, 0, 0]\ntank = {{ min = [0, 0, 0], max = [0.6, 0, 0.4] }}
            fluid = [{{ {}, velocity = [1, 0, 0] }}]\nobstacle = [{{ name = 'it', {} }}]\ngauge = [{{ name = 'F', force = 'it' }}]",
            block([0.0, 0.0, 0.6, 0.4]),
            shape(x)
        )));
        stream.step(20).unwrap();
        (mass(&stream), stream.gauges().unwrap()[0].1)
    };
    let disc = |x: f64| format!("sphere = {{ center = [{x}, 0, 0.2], radius = 0.085 }}");
    let thin_wall = |x: f64| block([x - 0.012, 0.1, x - 0.008, 0.3]);
    for shape in [&disc as &dyn Fn(f64) -> String, &thin_wall] {
        let (in_the_middle, across) = (drag(0.3, shape), drag(0.6, shape));
        assert_near(across.0, in_the_middle.0, 1e-9);
        assert_near(across.1 / in_the_middle.1, 1.0, 1e-3);
    }
}

#[test]
fn a_periodic_face_is_no_special_place_for_a_flock() {
    let sandbox = Sandbox::new();
    sandbox.write("flock.toml", "boids.file = 'in.csv'");
    for axis in 0..3 {
        for face in [0.0, 20.0, 20.0 - 1e-7, -1e-7] {
            let row = |at: f64| {
                [0, 1, 2].map(|k| if k == axis { at } else { 10.5 }.to_string()).join(",")
            };
            sandbox.write("in.csv", format!("x,y,z\n{}\n{}\n{}\n", row(face), row(0.1), row(19.8)));
            sandbox.ok("run flock.toml --steps 0 -o out --force");
            assert_eq!(
                sandbox.table("out/diagnostics.csv").column("mean_neighbours"),
                [2.0],
                "{axis} {face}"
            );
        }
    }
    let mut flock = start_toml(
        "[boids]\ncount = 2000\nobstacle = [{ sphere = { center = [0, 10, 10], radius = 5 } }]",
    );
    flock.step(40).unwrap();
    let is_inside =
        |&[x, y, z]: &[f64; 3]| (x.min(20.0 - x)).hypot(y - 10.0).hypot(z - 10.0) < 4.99;
    assert!(!flock.particles().unwrap().position.iter().any(is_inside));
}
