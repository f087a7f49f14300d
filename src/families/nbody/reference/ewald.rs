//! Gravity in a periodic box by Ewald's sum (Hernquist, Bouchet and Suto, Astrophys. J. Suppl. 75, 1991), in plain
//! double precision. It is what the tree and the mesh are checked against.

use std::f64::consts::{PI, TAU};

use rayon::prelude::*;
use rustfft::num_complex::Complex64;

use crate::geometry::Vec3;
use crate::particles::Particle;

/// Ewald's parameter times the side. The images beyond the nearest then add under 1e-7 of a pull, as do the modes
/// with more waves than these.
const SHARPNESS: f64 = 8.5;
const WAVES: i32 = 11;

/// The smooth part of the bodies' field, as a sum of modes.
pub struct Ewald {
    side: f64,
    mass: f64,
    /// One of each opposite pair, with its waves.
    modes: Vec<([i32; 3], Complex64)>,
}

/// exp(i k·x) for a mode's waves.
fn phases(position: Vec3, side: f64) -> impl Fn([i32; 3]) -> Complex64 {
    let along = |x: f64| {
        Vec::from_iter((-WAVES..=WAVES).map(|k| Complex64::cis(TAU * f64::from(k) * x / side)))
    };
    let axes = [position.x, position.y, position.z].map(along);
    move |[x, y, z]| {
        axes[0][(x + WAVES) as usize]
            * axes[1][(y + WAVES) as usize]
            * axes[2][(z + WAVES) as usize]
    }
}

impl Ewald {
    pub fn of(bodies: &[Particle], side: f64) -> Self {
        let squared = |waves: [i32; 3]| waves.iter().map(|k| k * k).sum::<i32>();
        let cube = (0..=WAVES).flat_map(|x| {
            (-WAVES..=WAVES).flat_map(move |y| (-WAVES..=WAVES).map(move |z| [x, y, z]))
        });
        let waves: Vec<_> =
            cube.filter(|&it| it > [0; 3] && squared(it) <= WAVES * WAVES).collect();
        let sums = bodies.par_chunks(1 << 14).map(|some| {
            let mut sums = vec![Complex64::ZERO; waves.len()];
            for body in some {
                let phase = phases(-body.position, side);
                sums.iter_mut().zip(&waves).for_each(|(sum, &own)| *sum += body.mass * phase(own));
            }
            sums
        });
        let sums: Vec<_> = sums.collect();
        let modes = waves.iter().enumerate().map(|(k, &own)| {
            let waves2 = f64::from(squared(own));
            let green = 2.0 * (-waves2 * (PI / SHARPNESS).powi(2)).exp() / (PI * side * waves2);
            (own, green * sums.iter().map(|some| some[k]).sum::<Complex64>())
        });
        Self { side, mass: bodies.iter().map(|body| body.mass).sum(), modes: modes.collect() }
    }

    /// The smooth part of a body's acceleration and potential, over G.
    pub fn smooth_field(&self, body: &Particle) -> (Vec3, f64) {
        let (phase, alpha) = (phases(body.position, self.side), SHARPNESS / self.side);
        let constant = 2.0 * alpha / PI.sqrt() * body.mass
            + PI * self.mass / (alpha * alpha * self.side.powi(3));
        self.modes.iter().fold((Vec3::zeros(), constant), |(pull, potential), &(waves, mode)| {
            let here = mode * phase(waves);
            (
                pull - Vec3::from(waves.map(f64::from)) * (TAU / self.side * here.im),
                potential - here.re,
            )
        })
    }

    pub fn nearest_image(&self, offset: Vec3) -> Vec3 {
        offset.map(|x| x - self.side * (x / self.side).round())
    }

    /// What the smooth part holds already of the two numbers of `Kernel::law`, at this distance.
    pub fn smooth_law(&self, r: f64) -> [f64; 2] {
        let (alpha, r) = (SHARPNESS / self.side, r.max(1e-5 * self.side));
        let (x, potential) = (alpha * r, libm::erf(alpha * r) / r);
        [potential, (potential - 2.0 * alpha / PI.sqrt() * (-x * x).exp()) / (r * r)]
    }
}
