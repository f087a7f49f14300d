//! Surfaces made of triangles.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use super::{Cuboid, Vec3, perpendiculars};

pub type Triangle = [Vec3; 3];

/// Triangles in one or more shells, where a shell is a connected surface. It does not matter which way the
/// triangles face.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub triangles: Vec<Triangle>,
    /// The shell that each triangle is part of. Shells may overlap.
    pub shells: Vec<usize>,
    /// Whether each shell's triangles are known to face the same way. It may then overlap itself.
    pub is_oriented: bool,
    /// The shells that are not closed, and so have no inside. They are in order.
    pub open: Vec<usize>,
}

/// The sides of the polygons that stand for circles. Their area is then right to 0.1%.
const SIDES: usize = 96;

impl Mesh {
    /// One closed shell.
    pub fn of_shell(triangles: Vec<Triangle>) -> Self {
        Self { shells: vec![0; triangles.len()], triangles, ..Self::default() }
    }

    /// One surface that has no inside.
    pub fn of_sheet(triangles: Vec<Triangle>) -> Self {
        Self { open: vec![0], ..Self::of_shell(triangles) }
    }

    pub fn is_open(&self, shell: usize) -> bool {
        self.open.binary_search(&shell).is_ok()
    }

    /// One shell's outline in the plane y = 0, drawn out along y to `depth` on each side.
    pub fn sliced(&self, depth: f64) -> Self {
        // Corners often lie in the plane itself.
        let level = 1.234_567e-9 * depth;
        let quads = self.triangles.iter().filter_map(|&[a, b, c]| {
            let crossing = |is_rising: bool| {
                let crosses = |(from, to): &(Vec3, Vec3)| {
                    (from.y < level) == is_rising && (to.y < level) != is_rising
                };
                let (from, to) = [(a, b), (b, c), (c, a)].into_iter().find(crosses)?;
                Some(from.lerp(&to, (level - from.y) / (to.y - from.y)))
            };
            let ([p, q], out) = ([crossing(true)?, crossing(false)?], Vec3::y() * depth);
            Some([[p - out, p + out, q + out], [p - out, q + out, q - out]])
        });
        Self {
            open: self.open.clone(),
            is_oriented: self.is_oriented,
            ..Self::of_shell(quads.flatten().collect())
        }
    }

    /// Each shell as a mesh of its own.
    pub fn split(&self) -> impl Iterator<Item = Self> {
        let mut shells = BTreeMap::<_, Vec<_>>::new();
        for (&triangle, shell) in self.triangles.iter().zip(&self.shells) {
            shells.entry(shell).or_default().push(triangle);
        }
        shells.into_iter().map(|(&shell, triangles)| Self {
            is_oriented: self.is_oriented,
            ..if self.is_open(shell) {
                Self::of_sheet(triangles)
            } else {
                Self::of_shell(triangles)
            }
        })
    }

    /// A surface of revolution about z, with this outline of (radius, z) from the axis and back to it.
    fn revolved(outline: &[(f64, f64)], sides: usize) -> Self {
        let at = |(r, z): (f64, f64), k: usize| {
            let (sin, cos) = (TAU * ((k % sides) as f64 + 0.5) / sides as f64).sin_cos();
            Vec3::new(r * cos, r * sin, z)
        };
        let bands =
            outline.windows(2).flat_map(|pair| (0..sides).map(move |k| (pair[0], pair[1], k)));
        let triangles: Vec<_> = bands
            .flat_map(|(a, b, k)| {
                [[at(a, k), at(a, k + 1), at(b, k + 1)], [at(a, k), at(b, k + 1), at(b, k)]]
            })
            .collect();
        Self::of_shell(triangles)
    }

    pub fn sphere(centre: Vec3, radius: f64) -> Self {
        let angles = (0..=SIDES / 2).map(|k| PI * k as f64 / (SIDES / 2) as f64);
        let outline: Vec<_> = angles.map(|angle| (angle.sin(), -angle.cos())).collect();
        Self::revolved(&outline, SIDES).mapped(|p| centre + p * radius)
    }

    /// A closed cylinder. `start` and `end` must differ.
    pub fn cylinder(start: Vec3, end: Vec3, radius: f64) -> Self {
        let (across, along) = perpendiculars((end - start).normalize());
        let unit = Self::revolved(&[(0.0, 0.0), (radius, 0.0), (radius, 1.0), (0.0, 1.0)], SIDES);
        unit.mapped(|p| start + across * p.x + along * p.y + (end - start) * p.z)
    }

    /// A closed box. The last eight triangles are its top.
    pub fn cuboid(region: &Cuboid) -> Self {
        let corner = 0.5f64.sqrt();
        let unit = Self::revolved(&[(0.0, -0.5), (corner, -0.5), (corner, 0.5), (0.0, 0.5)], 4);
        unit.mapped(|p| region.centre() + p.component_mul(&region.size()))
    }

    pub fn mapped(mut self, place: impl Fn(Vec3) -> Vec3) -> Self {
        self.triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = place(*corner));
        self
    }

    pub fn bounds(&self) -> Cuboid {
        Cuboid::holding(self.triangles.as_flattened().iter().copied())
    }

    pub fn area(&self) -> f64 {
        self.triangles.iter().map(|[a, b, c]| (b - a).cross(&(c - a)).norm() / 2.0).sum()
    }
}
