//! Isotropic spheres in equilibrium.

use super::king::King;
use crate::geometry::Vec3;
use crate::numeric::entry_at;
use crate::primitives::random::Draws;

/// Radii in the tables, spaced evenly in their logarithm.
const SHELLS: usize = 600;
/// Speeds in each shell's table, spaced evenly up to the escape speed.
const SPEEDS: usize = 200;

pub enum Profile {
    Plummer,
    Hernquist,
    /// It ends by itself, and is not tapered.
    King(King),
}

pub struct Sphere {
    profile: Profile,
    mass: f64,
    radius: f64,
    cutoff: f64,
    /// The part of the mass within each shell.
    within: Vec<f64>,
}

/// Where `value` falls in a rising table, as an index with a fraction.
fn place_in(table: &[f64], value: f64) -> f64 {
    let above = table.partition_point(|&entry| entry < value).clamp(1, table.len() - 1);
    let (low, high) = (table[above - 1], table[above]);
    (above - 1) as f64 + ((value - low) / (high - low).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// 0, then the running totals of `weights` as parts of their sum.
fn cumulative(weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut totals = vec![0.0];
    weights.for_each(|weight| totals.push(totals[totals.len() - 1] + weight));
    let sum = totals[totals.len() - 1].max(f64::MIN_POSITIVE);
    totals.into_iter().map(|total| total / sum).collect()
}

impl Sphere {
    pub fn new(profile: Profile, mass: f64, radius: f64, cutoff: f64) -> Self {
        let mut sphere = Self { profile, mass, radius, cutoff, within: Vec::new() };
        let middles = (1..SHELLS).map(|shell| sphere.radius_at(shell as f64 - 0.5));
        sphere.within = cumulative(middles.map(|r| sphere.density(r) * (r / radius).powi(3)));
        sphere
    }

    fn innermost(&self) -> f64 {
        1e-5 * self.radius
    }

    fn log_step(&self) -> f64 {
        (4.0 * self.cutoff / self.innermost()).ln() / (SHELLS - 1) as f64
    }

    fn radius_at(&self, shell: f64) -> f64 {
        self.innermost() * (shell * self.log_step()).exp()
    }

    /// The density, but for a constant factor.
    fn density(&self, r: f64) -> f64 {
        let x = r / self.radius;
        let untapered = match &self.profile {
            Profile::King(king) => return king.density(x),
            Profile::Plummer => (1.0 + x * x).powf(-2.5),
            Profile::Hernquist => 1.0 / (x * (1.0 + x).powi(3)),
        };
        untapered * (-(r / self.cutoff).powi(2)).exp()
    }

    /// The density's derivative with respect to ln r.
    fn density_slope(&self, r: f64) -> f64 {
        let x = r / self.radius;
        let power = match &self.profile {
            Profile::King(king) => return king.density_slope(x),
            Profile::Plummer => 5.0 * x * x / (1.0 + x * x),
            Profile::Hernquist => 1.0 + 3.0 * x / (1.0 + x),
        };
        -self.density(r) * (power + 2.0 * (r / self.cutoff).powi(2))
    }

    pub fn mass_within(&self, r: f64) -> f64 {
        self.mass * entry_at(&self.within, (r / self.innermost()).ln() / self.log_step())
    }

    /// Draws positions and velocities that are steady in the field of this sphere and of `others`,
    /// which is the other mass within a radius. The distribution of energies comes from Eddington's
    /// formula (Binney and Tremaine, Galactic Dynamics, 2nd edition, equation 4.46).
    pub fn balanced<F: Fn(f64) -> f64>(
        self,
        g: f64,
        others: F,
    ) -> impl Fn(&mut Draws) -> (Vec3, Vec3) + use<F> {
        // Midway between shells: the square of the circular speed, which is -dΨ/d ln r.
        let middles: Vec<_> = (1..SHELLS).map(|k| self.radius_at(k as f64 - 0.5)).collect();
        let circular2 = |r: f64| (g * (self.mass_within(r) + others(r)) / r).max(1e-280);
        let mut depth = vec![circular2(self.radius_at((SHELLS - 1) as f64)); SHELLS];
        for k in (0..SHELLS - 1).rev() {
            depth[k] = depth[k + 1] + circular2(middles[k]) * self.log_step();
        }
        // dρ/dΨ is taken as constant from shell to shell. Deep in a core, Ψ is too flat to trust.
        let slopes: Vec<_> =
            middles.iter().map(|&r| -self.density_slope(r) / circular2(r)).collect();
        let integral = |energy: f64| -> f64 {
            let root = |k: usize| (energy - depth[k]).max(0.0).sqrt();
            slopes.iter().enumerate().map(|(k, slope)| slope * (root(k + 1) - root(k))).sum()
        };
        let levels: Vec<_> = depth.iter().rev().copied().collect();
        let integrals: Vec<_> = levels.iter().map(|&energy| integral(energy)).collect();
        let phase_density = |energy: f64| {
            let k = (place_in(&levels, energy) as usize).min(SHELLS - 2);
            let rise = (integrals[k + 1] - integrals[k]) / (levels[k + 1] - levels[k]);
            if energy > levels[0] && rise.is_finite() { rise.max(0.0) } else { 0.0 }
        };
        let speeds: Vec<_> = (depth.iter())
            .map(|depth| {
                let parts = (0..SPEEDS).map(|k| (k as f64 + 0.5) / SPEEDS as f64);
                cumulative(parts.map(|q| q * q * phase_density(depth * (1.0 - q * q))))
            })
            .collect();

        move |draws| {
            let shell = place_in(&self.within, draws.uniform());
            let table = &speeds[((shell + draws.uniform()) as usize).min(SHELLS - 1)];
            let escape = (2.0 * entry_at(&depth, shell)).sqrt();
            let speed = escape * place_in(table, draws.uniform()) / SPEEDS as f64;
            (draws.direction() * self.radius_at(shell), draws.direction() * speed)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::quantile;

    /// The median radius, and the mean square speed, with G = M = a = 1.
    fn moments(profile: Profile) -> (f64, f64) {
        let draw = Sphere::new(profile, 1.0, 1.0, 1e5).balanced(1.0, |_| 0.0);
        let bodies: Vec<_> = (0..100_000).map(|k| draw(&mut Draws::new(3, 0, k))).collect();
        let speed2 = bodies.iter().map(|(_, v)| v.norm_squared()).sum::<f64>() / 1e5;
        (quantile(bodies.iter().map(|(x, _)| x.norm()), 0.5), speed2)
    }

    #[test]
    fn a_plummer_sphere_has_its_half_mass_radius_and_obeys_the_virial_theorem() {
        let (radius, speed2) = moments(Profile::Plummer);
        assert!((radius / 1.3048 - 1.0).abs() < 0.01, "{radius}");
        assert!((speed2 / (3.0 * std::f64::consts::PI / 32.0) - 1.0).abs() < 0.01, "{speed2}");
    }

    #[test]
    fn a_hernquist_sphere_has_its_half_mass_radius_and_obeys_the_virial_theorem() {
        let (radius, speed2) = moments(Profile::Hernquist);
        assert!((radius / (1.0 + 2f64.sqrt()) - 1.0).abs() < 0.02, "{radius}");
        assert!((speed2 * 6.0 - 1.0).abs() < 0.015, "{speed2}");
    }
}
