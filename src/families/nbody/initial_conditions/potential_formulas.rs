//! The formulas that external potentials are made of. `cl/nbody/forces/external.cl` cites their papers.

use nalgebra::Rotation3;

use crate::geometry::Vec3;

/// In the order of the kernels' `shape`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formula {
    /// With no `length`, it is a softened point mass.
    MiyamotoNagai,
    Nfw,
    Hernquist,
    /// Its `mass` is that within its `length`, and its `width` is its flattening.
    Logarithmic,
    Bar,
    Bulge,
}

#[derive(Clone, Copy, Debug)]
pub struct Component {
    pub formula: Formula,
    /// The mass in its formula.
    pub mass: f64,
    pub length: f64,
    pub height: f64,
    pub width: f64,
    pub angle: f64,
    pub pattern_speed: f64,
}

/// An NFW halo's mass within `x` scale lengths, in units of 4π ρ₀ a³.
pub fn halo_mass(x: f64) -> f64 {
    if x < 1e-4 { x * x * (0.5 - x * (2.0 / 3.0 - 0.75 * x)) } else { x.ln_1p() - x / (1.0 + x) }
}

/// The lower incomplete gamma function, by its series, which has converged where `x` is 36.
fn lower_gamma(s: f64, x: f64) -> f64 {
    let x = x.min(36.0);
    let terms = (1..150)
        .scan(1.0 / s, |term, k| Some(std::mem::replace(term, *term * x / (s + f64::from(k)))));
    terms.sum::<f64>() * x.powf(s) * (-x).exp()
}

impl Component {
    pub fn new(formula: Formula, mass: f64, [length, height]: [f64; 2]) -> Self {
        Self { formula, mass, length, height, width: 0.0, angle: 0.0, pattern_speed: 0.0 }
    }

    /// The acceleration and the potential at the offset `d` from its centre at time 0, with G = 1.
    pub fn field_at(&self, d: Vec3) -> (Vec3, f64) {
        let &Self { mass, length: a, height: b, .. } = self;
        let r = d.norm().max(1e-50 * a);
        match self.formula {
            Formula::Nfw => (-mass * halo_mass(r / a) / r.powi(3) * d, -mass * (r / a).ln_1p() / r),
            Formula::Hernquist => (-mass / (r * (r + a).powi(2)) * d, -mass / (r + a)),
            Formula::Bulge => {
                let (x, whole) = ((r / a).powi(2), |s| lower_gamma(s, f64::INFINITY));
                let (within, beyond) = (lower_gamma(0.6, x), whole(0.1) - lower_gamma(0.1, x));
                let scale = -mass / whole(0.6);
                (scale * within / r.powi(3) * d, scale * (within / r + beyond / a))
            }
            Formula::Logarithmic => {
                let squashed = Vec3::new(d.x, d.y, d.z / self.width.powi(2));
                let r2 = d.dot(&squashed) + b * b;
                (-mass / a / r2 * squashed, mass / a / 2.0 * (r2 / (a * a)).ln())
            }
            Formula::Bar => self.bar_field(d),
            Formula::MiyamotoNagai => {
                let height = d.z.hypot(b);
                let distance = d.xy().norm().hypot(a + height);
                let stretch = if a > 0.0 { 1.0 + a / height } else { 1.0 };
                (-mass / distance.powi(3) * Vec3::new(d.x, d.y, d.z * stretch), -mass / distance)
            }
        }
    }

    /// The potential depends only on the sum of the softened distances to the bar's two ends.
    fn bar_field(&self, d: Vec3) -> (Vec3, f64) {
        let (turn, a) = (Rotation3::from_axis_angle(&Vec3::z_axis(), self.angle), self.length);
        let d = turn.inverse() * d;
        let height = d.z.hypot(self.height);
        let offsets = [-a, a].map(|end| Vec3::new(d.x + end, d.y, self.width + height));
        let sum: f64 = offsets.iter().map(Vec3::norm).sum();
        let slope: Vec3 = offsets.iter().map(Vec3::normalize).sum();
        let pull = -2.0 * self.mass / (sum * sum - 4.0 * a * a)
            * Vec3::new(slope.x, slope.y, slope.z * d.z / height);
        (turn * pull, -self.mass / (2.0 * a) * (4.0 * a / (sum - 2.0 * a)).ln_1p())
    }
}
