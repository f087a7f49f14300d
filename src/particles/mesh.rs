//! Closed surfaces made of triangles.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use super::{Cuboid, Vec3, perpendiculars};

pub type Triangle = [Vec3; 3];

/// One or more closed shells. Which way their triangles face does not matter.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub triangles: Vec<Triangle>,
    /// The shell that each triangle is part of. Shells may overlap.
    pub shells: Vec<usize>,
}

/// The sides of the polygons that stand for circles. Their area is then right to 0.1%.
const SIDES: usize = 96;

impl Mesh {
    /// Joins triangles at their shared corners. A surface with a hole has no inside, and is refused.
    pub fn closed(mut triangles: Vec<Triangle>) -> Result<Self, String> {
        if triangles.as_flattened().iter().any(|corner| !corner.norm().is_finite()) {
            return Err("it has a corner that is not a finite point".into());
        }
        // Corners are the same if they are in single precision, which is all that STL holds.
        let mut known = HashMap::new();
        let mut index_of = |corner: Vec3| {
            let next = known.len();
            *known.entry(corner.map(|x| (x as f32 + 0.0).to_bits())).or_insert(next)
        };
        let mut corners = Vec::new();
        triangles.retain(|triangle| {
            let [a, b, c] = triangle.map(&mut index_of);
            corners.extend((a != b && b != c && c != a).then_some([a, b, c]));
            a != b && b != c && c != a
        });
        let mut parent: Vec<_> = (0..known.len()).collect();
        let root = |parent: &mut [usize], mut at: usize| {
            while parent[at] != at {
                (parent[at], at) = (parent[parent[at]], parent[at]);
            }
            at
        };
        let mut open = HashMap::new();
        for (triangle, ids) in triangles.iter().zip(&corners) {
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                let edge = (ids[from].min(ids[to]), ids[from].max(ids[to]));
                if open.remove(&edge).is_none() {
                    open.insert(edge, triangle[from]);
                }
                let (a, b) = (root(&mut parent, edge.0), root(&mut parent, edge.1));
                parent[a] = b;
            }
        }
        if let Some((_, at)) = open.iter().min_by_key(|(edge, _)| **edge) {
            let (count, [x, y, z]) = (open.len(), at.data.0[0].map(crate::text::brief));
            return Err(format!(
                "it is not closed: {count} edges border a hole, one at ({x}, {y}, {z}). Fill its holes in a mesh editor"
            ));
        }
        if triangles.is_empty() {
            return Err("it has no triangles".into());
        }
        Ok(Self {
            triangles,
            shells: corners.iter().map(|ids| root(&mut parent, ids[0])).collect(),
        })
    }

    /// A surface of revolution about z, with this outline of (radius, z) from the axis and back to it.
    fn turned(outline: &[(f64, f64)], sides: usize) -> Self {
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
        Self { shells: vec![0; triangles.len()], triangles }
    }

    pub fn sphere(centre: Vec3, radius: f64) -> Self {
        let angles = (0..=SIDES / 2).map(|k| PI * k as f64 / (SIDES / 2) as f64);
        let outline: Vec<_> = angles.map(|angle| (angle.sin(), -angle.cos())).collect();
        Self::turned(&outline, SIDES).mapped(|p| centre + p * radius)
    }

    /// The ends must differ.
    pub fn cylinder(start: Vec3, end: Vec3, radius: f64) -> Self {
        let (across, along) = perpendiculars((end - start).normalize());
        let unit = Self::turned(&[(0.0, 0.0), (radius, 0.0), (radius, 1.0), (0.0, 1.0)], SIDES);
        unit.mapped(|p| start + across * p.x + along * p.y + (end - start) * p.z)
    }

    /// Its top comes last, as eight triangles.
    pub fn cuboid(region: &Cuboid) -> Self {
        let corner = 0.5f64.sqrt();
        let unit = Self::turned(&[(0.0, -0.5), (corner, -0.5), (corner, 0.5), (0.0, 0.5)], 4);
        unit.mapped(|p| region.centre() + p.component_mul(&region.size()))
    }

    pub fn mapped(mut self, place: impl Fn(Vec3) -> Vec3) -> Self {
        self.triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = place(*corner));
        self
    }

    pub fn bounds(&self) -> Cuboid {
        let corners =
            self.triangles.as_flattened().iter().map(|&corner| Cuboid::around(corner, 0.0));
        corners.reduce(Cuboid::union).unwrap_or(Cuboid::around(Vec3::zeros(), 0.0))
    }

    pub fn area(&self) -> f64 {
        self.triangles.iter().map(|[a, b, c]| (b - a).cross(&(c - a)).norm() / 2.0).sum()
    }
}
