//! The custom family's built-in examples against theory and published results.

use std::f64::consts::{PI, TAU};

use motes::{Array, Overrides, Scene, Simulation};

use crate::support::{assert_near, distance, farthest, measure, start};

/// `keys` are parameters or, with a dot in them, whole paths.
fn example(name: &str, count: usize, keys: &[(&str, &str)]) -> Simulation {
    let overrides =
        keys.iter().fold(Overrides::default(), |all, (key, value)| match key.contains('.') {
            true => all.set(key, value),
            false => all.set(&format!("custom.parameters.{key}"), value),
        });
    start(
        &Scene::load_with(name, &if count > 0 { overrides.count(count) } else { overrides })
            .unwrap(),
    )
}

fn grid(simulation: &Simulation, name: &str) -> Array {
    simulation.arrays().unwrap().into_iter().find(|(known, _)| known == name).expect(name).1
}

/// The first component of a cell.
fn cell(array: &Array, x: usize, y: usize) -> f64 {
    array.values[(y * array.shape[1] + x) * array.shape.get(2).unwrap_or(&1)]
}

/// A reading after each of this many steps, with its time.
fn record(
    simulation: &mut Simulation,
    steps: u32,
    read: impl Fn(&Simulation) -> f64,
) -> Vec<[f64; 2]> {
    (0..steps)
        .map(|_| simulation.step(1).map(|()| [simulation.time(), read(simulation)]).unwrap())
        .collect()
}

/// The mean time from one rise through zero to the next.
fn period(series: &[[f64; 2]]) -> f64 {
    let rises = series.windows(2).filter(|pair| pair[0][1] < 0.0 && pair[1][1] >= 0.0);
    let times: Vec<_> =
        rises.map(|p| p[0][0] + (p[1][0] - p[0][0]) * p[0][1] / (p[0][1] - p[1][1])).collect();
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64
}

#[test]
fn lorenz_follows_a_fine_integration_on_the_host() {
    let mut points = example("lorenz", 200, &[]);
    let exact = points.particles().unwrap().position.into_iter().map(|start| {
        (0..500_000).fold(start, |[x, y, z], _| {
            [
                x + 1e-6 * 10.0 * (y - x),
                y + 1e-6 * (x * (28.0 - z) - y),
                z + 1e-6 * (x * y - 8.0 / 3.0 * z),
            ]
        })
    });
    let exact: Vec<_> = exact.collect();
    points.run_until(0.5).unwrap();
    assert!(farthest(&points.particles().unwrap().position, &exact) < 0.02);
}

#[test]
fn plasma_is_its_formula_in_every_pixel() {
    let mut plasma = example("plasma", 0, &[("custom.grid", "[37, 23]")]);
    plasma.run_until(1.7).unwrap();
    let (picture, t) = (grid(&plasma, "picture"), 1.7f64);
    assert_eq!(picture.shape, [23, 37, 4]);
    for (k, pixel) in picture.values.chunks(4).enumerate() {
        let [x, y] =
            [(k % 37) as f64 - 18.0, (k / 37) as f64 - 11.0].map(|cells| 12.0 * cells / 23.0);
        let ring = (x + 3.0 * (0.4 * t).sin()).hypot(y + 3.0 * (0.3 * t).cos());
        let level: f64 =
            [x + t, 0.7 * y - 1.3 * t, 0.6 * (x + y) + 0.5 * t, ring].map(f64::sin).iter().sum();
        for (got, shift) in pixel.iter().zip([0.0, 0.9, 1.9]) {
            assert_near(*got, 0.5 + 0.45 * (1.3 * level + shift).cos(), 1e-5);
        }
    }
}

#[test]
fn a_standing_wave_has_the_period_of_its_mode() {
    let mut membrane = example("wave", 100, &[("drop", "0"), ("custom.grid", "[60, 50]")]);
    let heights =
        record(&mut membrane, 500, |membrane| membrane.particles().unwrap().position[12][2]);
    assert_near(period(&heights) * 0.25 * 13f64.sqrt() / 2.0, 1.0, 0.003);
}

#[test]
fn heat_between_two_circles_falls_as_the_logarithm() {
    let mut plate =
        example("heat", 0, &[("offset", "0"), ("radius", "0.3"), ("custom.grid", "[101, 101]")]);
    plate.step(100).unwrap();
    let temperature = grid(&plate, "temperature");
    for (x, y) in [(70, 50), (50, 20), (75, 75), (8, 55)] {
        let r = (x as f64 - 50.0).hypot(y as f64 - 50.0) * 2.0 / 101.0;
        assert_near(cell(&temperature, x, y), (0.95 / r).ln() / (0.95f64 / 0.3).ln(), 0.015);
    }
}

/// Ez at this many cells along x from a pulse in the middle of an open square.
fn pulse_at(cells: usize, side: usize) -> Vec<[f64; 2]> {
    let size = format!("[{side}, {side}]");
    let keys = [
        ("slits", "0"),
        ("pulse", "0.7"),
        ("source", "0.5"),
        ("custom.grid", &size),
        ("time.substeps", "2"),
    ];
    record(&mut example("fdtd", 0, &keys), 230, |box_| {
        cell(&grid(box_, "ez"), side / 2 + cells, side / 2)
    })
}

#[test]
fn light_travels_at_its_speed_and_the_edges_return_under_a_hundredth() {
    let [near, far, in_small_box] =
        [(30, 300), (110, 300), (30, 110)].map(|(cells, side)| pulse_at(cells, side));
    let arrival = |series: &[[f64; 2]]| {
        series.iter().map(|[time, ez]| time * ez * ez).sum::<f64>()
            / series.iter().map(|[_, ez]| ez * ez).sum::<f64>()
    };
    assert_near(80.0 / (arrival(&far) - arrival(&near)), 1.0, 0.02);
    // The large box's edges are too far away to have answered.
    let peak = near.iter().map(|[_, ez]| ez.abs()).fold(0.0, f64::max);
    let echo = near.iter().zip(&in_small_box).map(|(a, b)| (a[1] - b[1]).abs()).fold(0.0, f64::max);
    assert!(echo < 0.01 * peak, "{echo} of {peak}");
}

#[test]
fn an_even_inflow_becomes_poiseuilles_parabola() {
    let keys = [("size", "0"), ("curve", "0"), ("viscosity", "0.1"), ("custom.grid", "[100, 20]")];
    let mut channel = example("wind-tunnel", 10, &keys);
    channel.step(250).unwrap();
    let flow = grid(&channel, "flow");
    for y in 0..20 {
        let across = (y as f64 + 0.5) / 20.0;
        assert_near(cell(&flow, 60, y) / 0.06, 6.0 * across * (1.0 - across), 0.015);
    }
}

#[test]
fn vortices_are_shed_at_schafer_and_tureks_frequency() {
    let mut tunnel = example("wind-tunnel", 10, &[("custom.grid", "[200, 82]")]);
    tunnel.step(500).unwrap();
    let strouhal =
        20.0 / 0.06 / period(&record(&mut tunnel, 250, |tunnel| measure(tunnel, "wake_y")));
    assert_near(strouhal, 0.300, 0.01);
}

#[test]
fn a_gas_keeps_its_energy_and_its_speeds_become_maxwells() {
    let mut gas = example("gas", 2000, &[]);
    let energies = record(&mut gas, 900, |gas| measure(gas, "energy"));
    energies.iter().for_each(|[_, energy]| assert_near(*energy / 1000.0, 1.0, 0.005));
    // In 2-D the kinetic energies are exponential. Kolmogorov's limit at 0.1% is 1.95 / sqrt(n).
    let mut squares: Vec<_> = gas
        .particles()
        .unwrap()
        .velocity
        .into_iter()
        .map(|v| distance(v, [0.0; 3]).powi(2))
        .collect();
    squares.sort_by(f64::total_cmp);
    let mean = squares.iter().sum::<f64>() / 2000.0;
    for (rank, square) in squares.into_iter().enumerate() {
        assert_near(1.0 - (-square / mean).exp(), rank as f64 / 2000.0, 0.044);
    }
}

#[test]
fn sierpinskis_maps_fill_the_gasket_and_leave_its_holes_empty() {
    let mut flame = example("flame", 2000, &[("bend", "0"), ("custom.grid", "[200, 200]")]);
    flame.step(5).unwrap();
    let picture = grid(&flame, "picture");
    let light =
        |x: f64, y: f64| cell(&picture, (100.0 + 60.0 * x) as usize, (100.0 + 60.0 * y) as usize);
    // The middle hole and the three next largest, and points on the edges of each.
    for (x, y, size) in [
        (0.0, -1.0 / 3.0, 1.0),
        (0.0, 1.0 / 3.0, 0.5),
        (-0.5, -2.0 / 3.0, 0.5),
        (0.5, -2.0 / 3.0, 0.5),
    ] {
        for angle in (0..12).map(|k| f64::from(k) * TAU / 12.0) {
            assert_eq!(light(x + 0.22 * size * angle.cos(), y + 0.22 * size * angle.sin()), 0.0);
        }
        assert!(light(x + 0.1 * size, y + size / 3.0 + 0.005) > 0.0);
    }
}

#[test]
fn spins_precess_at_larmors_frequency_and_settle_at_langevins_alignment() {
    let mut spin =
        example("spins", 1, &[("temperature", "0"), ("anisotropy", "0"), ("damping", "0.02")]);
    let across = record(&mut spin, 400, |spin| spin.particles().unwrap().position[0][0]);
    assert_near(period(&across), PI * (1.0 + 0.02 * 0.02), 0.002);

    let mut warm =
        example("spins", 5000, &[("temperature", "1"), ("anisotropy", "0"), ("damping", "0.5")]);
    warm.run_until(12.0).unwrap();
    assert_near(measure(&warm, "alignment") / 5000.0, 1.0 / 2f64.tanh() - 0.5, 0.02);
}

#[test]
fn an_unstable_wind_tunnel_is_a_blow_up_and_no_crash() {
    let keys = [("speed", "0.5"), ("viscosity", "0.0001"), ("custom.grid", "[100, 20]")];
    let mut tunnel = example("wind-tunnel", 10, &keys);
    tunnel.step(100).unwrap();
    assert_eq!(tunnel.diagnostics().unwrap_err().kind(), motes::ErrorKind::Diverged);
}
