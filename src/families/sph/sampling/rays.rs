//! Where parallel rays pass through meshes.

use nalgebra::Vector2;

use crate::geometry::{Mesh, Vec3};

/// A rectangular array of rays along one axis.
#[derive(Clone, Copy)]
pub struct Rays {
    pub axis: usize,
    /// A point on the first ray, and the distance to the next along each axis.
    pub first: Vec3,
    pub pitch: Vec3,
    pub counts: [usize; 3],
}

/// Where a ray meets a surface.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The coordinate along the rays' axis.
    pub at: f64,
    /// How that changes with a move of the ray along the other two.
    pub slope: Vector2<f64>,
}

/// A stretch of one ray that is inside a solid.
#[derive(Clone, Copy, Debug)]
pub struct Chord {
    pub ray: usize,
    pub entry: Hit,
    pub exit: Hit,
}

impl Rays {
    /// The one ray through `point`. `scale` is about the size of the meshes' features.
    pub fn through(point: Vec3, axis: usize, scale: f64) -> Self {
        Self { axis, first: point, pitch: Vec3::repeat(scale), counts: [1; 3] }
    }

    fn other_axes(&self) -> [usize; 2] {
        [(self.axis + 1) % 3, (self.axis + 2) % 3]
    }

    /// The point of a ray that has the coordinate `at` along it.
    pub fn point(&self, ray: usize, at: f64) -> Vec3 {
        let ([u, v], mut point) = (self.other_axes(), self.first);
        point[u] += self.pitch[u] * (ray % self.counts[u]) as f64;
        point[v] += self.pitch[v] * (ray / self.counts[u]) as f64;
        point[self.axis] = at;
        point
    }

    /// The chords through a mesh's closed shells. They are in order within each shell, and those of different shells
    /// may overlap.
    pub fn chords(&self, mesh: &Mesh) -> Vec<Chord> {
        let [u, v] = self.other_axes();
        let across = |point: Vec3| Vector2::new(point[u], point[v]);
        // A tiny, irregular offset keeps rays from passing exactly through edges.
        let first = across(self.first) + Vector2::new(1.234_567e-6, 2.718_281e-6) * self.pitch.x;
        let (pitch, mut hits) = (across(self.pitch), Vec::new());
        let closed =
            mesh.triangles.iter().zip(&mesh.shells).filter(|&(_, &shell)| !mesh.is_open(shell));
        for (triangle, &shell) in closed {
            let ([a, b, c], along) =
                (triangle.map(across), Vec3::from(triangle.map(|corner| corner[self.axis])));
            let range = |k: usize| {
                let index = |at: f64| (at - first[k]) / pitch[k];
                let end = (index(a.sup(&b).sup(&c)[k]) + 1.0) as usize;
                index(a.inf(&b).inf(&c)[k]).ceil() as usize..end.min(self.counts[[u, v][k]])
            };
            for (i, j) in range(1).flat_map(|j| range(0).map(move |i| (i, j))) {
                let at = first + pitch.component_mul(&Vector2::new(i as f64, j as f64));
                let weights = Vec3::from(
                    [(b, c), (c, a), (a, b)].map(|(from, to)| (from - at).perp(&(to - at))),
                );
                if weights.min() > 0.0 || weights.max() < 0.0 {
                    let normal = (triangle[1] - triangle[0]).cross(&(triangle[2] - triangle[0]));
                    let hit = Hit {
                        at: weights.dot(&along) / weights.sum(),
                        slope: -across(normal) / normal[self.axis],
                    };
                    hits.push(((j * self.counts[u] + i, shell), hit, weights.x.signum() as i32));
                }
            }
        }
        hits.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.at.total_cmp(&b.1.at)));
        let mut chords = Vec::new();
        for line in hits.chunk_by(|a, b| a.0 == b.0) {
            // The winding number, or only its parity where the triangles may face either way.
            let (mut winding, mut entry) = (0, line[0].1);
            for &((ray, _), hit, sign) in line {
                entry = if winding == 0 { hit } else { entry };
                winding = if mesh.is_oriented { winding + sign } else { 1 - winding };
                chords.extend((winding == 0).then_some(Chord { ray, entry, exit: hit }));
            }
        }
        chords
    }
}

/// The chords in order, with those that are within `touching` of each other made one.
pub fn merged(mut chords: Vec<Chord>, touching: f64) -> Vec<Chord> {
    chords.sort_by(|a, b| a.ray.cmp(&b.ray).then(a.entry.at.total_cmp(&b.entry.at)));
    chords.dedup_by(|next, chord| {
        let joins = next.ray == chord.ray && next.entry.at <= chord.exit.at + touching;
        if joins && next.exit.at > chord.exit.at {
            chord.exit = next.exit;
        }
        joins
    });
    chords
}
