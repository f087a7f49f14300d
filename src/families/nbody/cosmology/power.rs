//! The power spectrum of the bodies in a box.

use std::f64::consts::{PI, TAU};

use rayon::prelude::*;
use rustfft::FftDirection::Forward;
use rustfft::num_complex::Complex32;

use super::fourier::{Cube, squared, waves};
use crate::{Column, Particles, ranks};

const MOST_CELLS: usize = 512;

/// The three cells from the first that a place touches along an axis of `cells`, and its weight at each.
fn triangular_cloud(place: f64, cells: usize) -> [(usize, f32); 3] {
    let nearest = (place + 0.5).floor();
    let (first, off) = ((nearest as i64 - 1) as usize, (place - nearest) as f32);
    let weights = [(0.5 - off).powi(2) / 2.0, 0.75 - off * off, (0.5 + off).powi(2) / 2.0];
    [0, 1, 2].map(|k| (first.wrapping_add(k) % cells, weights[k]))
}

/// The bodies of every rank whose clouds reach this rank's planes.
fn in_own_slab(bodies: &Particles, side: f64, cells: usize) -> Particles {
    let copies = bodies.position.iter().zip(&bodies.mass).flat_map(|(&[x, y, z], &mass)| {
        let planes =
            [0.0, 0.5].map(|shift| triangular_cloud(z / side * cells as f64 + shift, cells));
        let mut holders = Vec::from_iter(
            planes.as_flattened().iter().map(|&(plane, _)| ranks::holder_of(plane, cells)),
        );
        holders.sort_unstable();
        holders.dedup();
        holders.into_iter().map(move |rank| (rank, [x, y, z, mass]))
    });
    let (position, mass) =
        ranks::route(copies).0.into_iter().map(|[x, y, z, mass]| ([x, y, z], mass)).unzip();
    Particles { position, mass, ..Particles::default() }
}

/// The contrast, over the number of cells. The imaginary part has the bodies moved by half a cell.
fn interlaced_contrast(bodies: &Particles, side: f64, cells: usize) -> Cube {
    let (total, plane) =
        (ranks::sum([bodies.mass.iter().sum()])[0].max(f64::MIN_POSITIVE), cells * cells);
    let (routed, held) =
        (ranks::is_divided().then(|| in_own_slab(bodies, side, cells)), ranks::share(cells));
    let bodies = routed.as_ref().unwrap_or(bodies);
    let mut cube = Cube::of(cells, |_| Complex32::new(-1.0, -1.0) / cells.pow(3) as f32);
    // Each thread fills its own planes, with the bodies in their order, so the sums do not depend on the threads.
    let planes = held.len().div_ceil(rayon::current_num_threads()).max(1);
    cube.cells.par_chunks_mut(planes * plane).enumerate().for_each(|(slab, own)| {
        for (position, mass) in bodies.position.iter().zip(&bodies.mass) {
            for (shift, unit) in [(0.0, Complex32::ONE), (0.5, Complex32::I)] {
                let along = |axis: usize| {
                    triangular_cloud(position[axis] / side * cells as f64 + shift, cells)
                };
                let heights = along(2)
                    .into_iter()
                    .filter(|(z, _)| held.contains(z))
                    .map(|(z, by_z)| (z - held.start, by_z));
                for (z, by_z) in heights.filter(|(z, _)| z / planes == slab) {
                    let (share, along_x) = (unit * (by_z * (mass / total) as f32), along(0));
                    for (y, by_y) in along(1) {
                        let line = &mut own[z % planes * plane + y * cells..];
                        along_x.iter().for_each(|&(x, by_x)| line[x] += share * (by_x * by_y));
                    }
                }
            }
        }
    });
    cube
}

/// The columns `k`, `power` and `modes`, in shells that are one wave thick. Mass is spread as triangular clouds
/// on two interlaced meshes (Sefusatti et al., MNRAS 460, 2016), and their window is divided out. Shot noise stays.
pub fn power_spectrum(bodies: &Particles, side: f64) -> Vec<Column> {
    let cells = (2 * (ranks::total(bodies.len()) as f64).cbrt().round() as usize)
        .next_power_of_two()
        .clamp(16, MOST_CELLS);
    let modes = interlaced_contrast(bodies, side, cells).transformed(Forward);
    let opposites = modes.reflected();
    let angle = |waves: i32| PI * f64::from(waves) / cells as f64;
    let windows = (0..=cells as i32 / 2)
        .map(|k| if k == 0 { 1.0 } else { (angle(k).sin() / angle(k)).powi(6) });
    let windows: Vec<_> = windows.collect();
    let in_plane = |z: usize| {
        let mut shells = vec![[0.0; 3]; cells / 2 - 1];
        for index in z * cells * cells..(z + 1) * cells * cells {
            let own = waves(cells, index);
            let radius = f64::from(squared(own)).sqrt();
            let Some([k, power, count]) = shells.get_mut(((radius + 0.5) as usize).wrapping_sub(1))
            else {
                continue;
            };
            // These are the transforms of the two real fields.
            let (here, there) = (modes.at(index), opposites.at(index).conj());
            let [plain, moved] = [(here + there) * 0.5, (here - there) * Complex32::new(0.0, -0.5)];
            let mode = (plain + moved * Complex32::cis(angle(own.iter().sum()) as f32)) / 2.0;
            let window: f64 = own.iter().map(|k| windows[k.unsigned_abs() as usize]).product();
            (*k, *power, *count) =
                (*k + radius, *power + f64::from(mode.norm_sqr()) / window, *count + 1.0);
        }
        shells
    };
    let (planes, _) = ranks::all_gather(&Vec::from_par_iter(
        ranks::share(cells).into_par_iter().flat_map_iter(in_plane),
    ));
    let total = |shell: usize, part: usize| {
        planes.chunks(cells / 2 - 1).map(|plane| plane[shell][part]).sum::<f64>()
    };
    let shells = || 0..cells / 2 - 1;
    let mean = |part, unit: f64| {
        shells().map(|shell| unit * total(shell, part) / total(shell, 2)).collect()
    };
    vec![
        Column::new("k", mean(0, TAU / side)),
        Column::new("power", mean(1, side.powi(3))),
        // Opposite modes are one and the same.
        Column::whole("modes", shells().map(|shell| total(shell, 2) / 2.0).collect()),
    ]
}
