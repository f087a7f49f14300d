//! Initial conditions by second-order Lagrangian perturbation theory (Scoccimarro, MNRAS 299, 1998).

use std::f64::consts::TAU;

use rayon::prelude::*;
use rustfft::FftDirection::{Forward, Inverse};
use rustfft::num_complex::Complex32;

use super::background::Growth;
use super::fourier::{Cube, coordinates, own_cells, squared, waves};
use super::spectrum::Spectrum;
use super::table::Cosmology;
use crate::geometry::Vec3;
use crate::particles::Particle;
use crate::particles::units::{LENGTH, System};
use crate::primitives::random::uniform;

/// A cubic lattice of bodies that fills an expanding box.
pub struct Lattice<'a> {
    pub cosmology: &'a Cosmology,
    pub system: System,
    pub side: f64,
    /// How many there are along each side.
    pub bodies: usize,
    pub mass: f64,
}

impl Lattice<'_> {
    fn side_in_mpc(&self) -> f64 {
        self.side / self.system.factor("Mpc", LENGTH).expect("this is a known unit")
    }

    /// The least and the greatest wavenumber that it has, in h/Mpc.
    pub fn wavenumbers(&self) -> [f64; 2] {
        [1.0, 3f64.sqrt() * (self.bodies / 2) as f64].map(|waves| waves * TAU / self.side_in_mpc())
    }

    /// The modes of today's linear contrast, over the square of their waves. Each draws its numbers by its waves
    /// alone, so lattices of any size share the modes that they both have.
    fn potential(&self, seed: u64) -> Cube {
        let (n, spectrum, side) = (self.bodies, Spectrum::of(self.cosmology), self.side_in_mpc());
        let amplitude = |waves2: usize| {
            let power = spectrum.at((waves2 as f64).sqrt() * TAU / side);
            if waves2 == 0 { 0.0 } else { (power / side.powi(3)).sqrt() / waves2 as f64 }
        };
        let amplitudes: Vec<_> = (0..=3 * (n / 2).pow(2)).map(amplitude).collect();
        Cube::of(n, |index| {
            let own = waves(n, index);
            // The contrast is real, so opposite modes are conjugates. A mode that is its own opposite has no slope.
            let sign = if own > [0; 3] { 1 } else { -1 };
            let [x, y, z] = own.map(|k| (sign * k) as u32);
            let [phase, size, ..] = uniform([x, y, z, u32::MAX], seed);
            let size = if self.cosmology.fixed_amplitudes { 1.0 } else { (-size.ln()).sqrt() };
            let amplitude = if own.iter().any(|&k| 2 * k == n as i32) {
                0.0
            } else {
                amplitudes[squared(own) as usize]
            };
            Complex32::from_polar((size * amplitude) as f32, (f64::from(sign) * TAU * phase) as f32)
        })
    }

    /// The bodies of this rank's planes, displaced and moving.
    pub fn bodies(&self, seed: u64) -> Vec<Particle> {
        let (n, a, background) =
            (self.bodies, self.cosmology.start(), self.cosmology.background(self.system));
        let (Growth { factors, rates }, today) =
            (background.growth(a), background.growth(1.0).factors[0]);
        let first = self.potential(seed);
        let second = second_order(&first);
        // The displacement is the real part, and its rate of growth the imaginary one.
        let by_first = Complex32::new((factors[0] / today) as f32, (rates[0] / today) as f32);
        let by_second =
            Complex32::new(factors[1] as f32, rates[1] as f32) / -(today * today) as f32;
        let at_rest = |index: usize| Particle {
            position: Vec3::from(coordinates(n, index).map(|k| k as f64 * self.side / n as f64)),
            velocity: Vec3::zeros(),
            mass: self.mass / n.pow(3) as f64,
        };
        let mut bodies: Vec<_> = own_cells(n).into_par_iter().map(at_rest).collect();
        let (length, pace) = (self.side / TAU, a * background.hubble_at(a));
        for axis in 0..3 {
            let slope = |index| Complex32::new(0.0, waves(n, index)[axis] as f32);
            let modes = Cube::of(n, |index| {
                slope(index) * (by_first * first.at(index) + by_second * second.at(index))
            });
            bodies.par_iter_mut().zip(modes.transformed(Inverse).cells).for_each(
                |(body, moved)| {
                    body.position[axis] += length * f64::from(moved.re);
                    body.velocity[axis] = length * pace * f64::from(moved.im);
                },
            );
        }
        bodies
    }
}

/// The modes of the tidal tensor's second invariant, over the square of their waves.
fn second_order(first: &Cube) -> Cube {
    let n = first.side;
    let two_parts = |[[a, b], [c, d]]: [[usize; 2]; 2]| {
        let weight = |k: [i32; 3]| Complex32::new((k[a] * k[b]) as f32, (k[c] * k[d]) as f32);
        Cube::of(n, |index| weight(waves(n, index)) * first.at(index)).transformed(Inverse)
    };
    let [xx_yy, zz_xy, xz_yz] =
        [[[0, 0], [1, 1]], [[2, 2], [0, 1]], [[0, 2], [1, 2]]].map(two_parts);
    let mut invariant = Cube::of(n, |index| {
        let (Complex32 { re: xx, im: yy }, Complex32 { re: zz, im: xy }) =
            (xx_yy.at(index), zz_xy.at(index));
        (xx * yy + (xx + yy) * zz - xy * xy - xz_yz.at(index).norm_sqr()).into()
    })
    .transformed(Forward);
    invariant.cells.par_iter_mut().zip(own_cells(n)).for_each(|(mode, index)| {
        let own = waves(n, index);
        let has_slope = own != [0; 3] && own.iter().all(|&k| 2 * k != n as i32);
        *mode = if has_slope {
            *mode / (squared(own) as f32 * n.pow(3) as f32)
        } else {
            Complex32::ZERO
        };
    });
    invariant
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_crossed_waves_have_the_product_of_their_contrasts_for_a_source() {
        // cos x + cos 2y has the source cos x cos 2y, which is a quarter at each of four modes.
        let first = Cube::of(8, |index| match waves(8, index).map(i32::abs) {
            [1, 0, 0] => 0.5.into(),
            [0, 2, 0] => (0.5 / 4.0).into(),
            _ => Complex32::ZERO,
        });
        for (index, mode) in second_order(&first).cells.into_iter().enumerate() {
            let expected =
                if waves(8, index).map(i32::abs) == [1, 2, 0] { 0.25 / 5.0 } else { 0.0 };
            assert!((mode - expected).norm() < 1e-7);
        }
    }
}
