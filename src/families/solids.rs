//! Shapes as things to bounce off and steer round: the host's side of `cl/lib/solids.cl`.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use nalgebra::Matrix3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shapes::{Primitive, Shape, direction};
use crate::Result;
use crate::geometry::{Cuboid, Float4, Frame, Mesh, Vec3, float4, perpendiculars};
use crate::particles::Particle;

/// Beyond any scene, and with a square that single precision still holds.
const ENDLESS: f64 = 1e18;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Plane {
    /// Any point on it.
    #[schemars(extend("unit" = "length"))]
    pub point: [f64; 3],
    /// It points to the open side. Its length does not matter.
    pub normal: [f64; 3],
}

impl Default for Plane {
    fn default() -> Self {
        Self { point: [0.0; 3], normal: [0.0, 0.0, 1.0] }
    }
}

/// A shape or a plane that particles cannot pass.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Barrier {
    /// An endless plane, solid on one side.
    pub plane: Option<Plane>,
    #[serde(flatten)]
    pub shape: Shape,
}

/// A barrier in its place, as `Solid` in the kernels describes it.
#[derive(Clone, Debug)]
pub struct Solid {
    origin: Vec3,
    /// Its own axes, as columns.
    axes: Matrix3<f64>,
    slabs: Cuboid,
    round: Vec3,
    radius: f64,
    pub restitution: f64,
    pub friction: f64,
    /// None for a plane, and empty for a periodic image that is outside the domain.
    mesh: Option<Arc<Mesh>>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PackedSolid([Float4; 7]);

fn axes_about(z: Vec3) -> Matrix3<f64> {
    let (x, y) = perpendiculars(z);
    Matrix3::from_columns(&[x, y, z])
}

impl Barrier {
    /// A solid that bounces perfectly.
    pub fn solid(&self, dimensions: u32, key: &str) -> Result<Solid> {
        let Self { shape, plane } = self;
        let form = shape.form(("plane", plane.is_some()), dimensions, key)?;
        let mut slabs = Cuboid::around(Vec3::zeros(), ENDLESS);
        let (origin, axes, round, radius) = match form {
            Some(Primitive::Cuboid(cuboid)) => {
                let half = cuboid.size() * shape.scale() / 2.0;
                slabs = Cuboid::new(-half, half);
                (cuboid.centre(), Matrix3::identity(), Vec3::zeros(), ENDLESS)
            }
            Some(Primitive::Ball(ball)) => {
                (ball.center.into(), Matrix3::identity(), Vec3::repeat(1.0), ball.radius)
            }
            Some(Primitive::Cylinder(cylinder)) => {
                let (start, end) = (Vec3::from(cylinder.start), Vec3::from(cylinder.end));
                slabs.max[2] = (end - start).norm() * shape.scale() / 2.0;
                slabs.min[2] = -slabs.max[2];
                let axes = axes_about((end - start).normalize());
                ((start + end) / 2.0, axes, Vec3::new(1.0, 1.0, 0.0), cylinder.radius)
            }
            None => {
                let plane = plane.unwrap_or_default();
                slabs.max[2] = 0.0;
                let axes = axes_about(direction(plane.normal, format!("{key}.plane.normal"))?);
                (plane.point.into(), axes, Vec3::zeros(), ENDLESS)
            }
        };
        let mut origin = shape.place(origin);
        origin.y *= f64::from(dimensions == 3);
        Ok(Solid {
            origin,
            axes: shape.turn() * axes,
            slabs,
            round,
            radius: (radius * shape.scale()).min(ENDLESS),
            restitution: 1.0,
            friction: 0.0,
            mesh: form.map(|form| shape.placed(form.mesh(), dimensions)),
        })
    }
}

impl Solid {
    pub fn packed(&self, frame: Frame) -> PackedSolid {
        let axis = |k| float4(self.axes.column(k), 0.0);
        PackedSolid([
            float4(frame.enter(self.origin), 0.0),
            axis(0),
            axis(1),
            axis(2),
            float4(self.slabs.low(), self.restitution as f32),
            float4(self.slabs.high(), self.friction as f32),
            float4(self.round, self.radius as f32),
        ])
    }

    /// Its copies, whole periods away, that come within `reach` of a periodic `domain`.
    pub fn periodic_images(&self, domain: &Cuboid, reach: f64) -> Vec<Self> {
        let Some(mesh) = &self.mesh else { return Vec::new() };
        let bounds = mesh.bounds();
        // Along an axis that it spans, it is as good as endless.
        let periodic = [0, 1, 2].map(|axis| bounds.size()[axis] < domain.size()[axis]);
        let margin = (domain.size() - bounds.size()).map(|room| (0.499 * room).clamp(0.0, reach));
        let shifts = bounds.grown(margin).periodic_images(domain, periodic).into_iter().skip(1);
        let image = |shift: Vec3| {
            let is_seen = bounds.shifted(shift).intersection(domain).is_some();
            let mesh =
                if is_seen { Mesh::clone(mesh).mapped(|p| p + shift) } else { Mesh::default() };
            Self { origin: self.origin + shift, mesh: Some(Arc::new(mesh)), ..self.clone() }
        };
        shifts.map(image).collect()
    }

    /// The z of a level plane that is solid below.
    pub fn floor(&self) -> Option<f64> {
        (self.mesh.is_none() && self.axes.m33 > 1.0 - 1e-9).then_some(self.origin.z)
    }

    /// What to draw, unless it is a floor. A plane is cut to about the size of `scene`.
    pub fn shown(&self, scene: &Cuboid) -> Option<Arc<Mesh>> {
        let patch = || {
            let (normal, side) = (self.axes.column(2), scene.size().norm() / 3.0);
            let middle = scene.centre() - normal * (scene.centre() - self.origin).dot(&normal);
            let slab = Cuboid { min: [-side, -side, -side / 50.0], max: [side, side, 0.0] };
            Arc::new(Mesh::cuboid(&slab).mapped(|p| middle + self.axes * p))
        };
        let mesh = self.mesh.clone().or_else(|| self.floor().is_none().then(patch));
        mesh.filter(|mesh| !mesh.triangles.is_empty())
    }

    /// The outward direction at the nearest part of the surface, and how far outside it a point is.
    pub fn surface(&self, point: Vec3) -> (Vec3, f64) {
        let at = self.axes.transpose() * (point - self.origin);
        let across = at.component_mul(&self.round);
        let mut faces =
            vec![(across.try_normalize(0.0).unwrap_or(Vec3::x()), across.norm() - self.radius)];
        for axis in 0..3 {
            faces.push((Vec3::ith(axis, 1.0), at[axis] - self.slabs.max[axis]));
            faces.push((Vec3::ith(axis, -1.0), self.slabs.min[axis] - at[axis]));
        }
        let outside: Vec3 = faces.iter().map(|(normal, past)| normal * past.max(0.0)).sum();
        let nearest = faces.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let (normal, distance) =
            outside.try_normalize(0.0).map_or(nearest, |n| (n, outside.norm()));
        (self.axes * normal, distance)
    }

    /// The references' bounce of a particle that has just moved from `before`. The distance to a
    /// convex solid is convex along a path, so the entry is found by search, not by formula.
    pub fn bounce(&self, before: Vec3, get: &mut Particle) {
        let path = get.position - before;
        let distance = |along: f64| self.surface(before + path * along).1;
        if distance(0.0) > path.norm() {
            return;
        }
        let (deepest, _) = (0..80).fold((0.0, 1.0), |(a, b): (f64, f64), _| {
            let (left, right) = ((2.0 * a + b) / 3.0, (a + 2.0 * b) / 3.0);
            if distance(left) <= distance(right) { (a, right) } else { (left, b) }
        });
        let (_, entry) = (0..50).fold((0.0, deepest), |(outside, inside), _| {
            let middle = (outside + inside) / 2.0;
            if distance(middle) > 0.0 { (middle, inside) } else { (outside, middle) }
        });
        let (normal, gap) = self.surface(before + path * entry);
        let depth = -gap - path.dot(&normal) * (1.0 - entry);
        if gap > 0.0 || depth <= 0.0 {
            return;
        }
        let closing = -get.velocity.dot(&normal);
        let (impulse, sliding) =
            ((1.0 + self.restitution) * closing.max(0.0), get.velocity + normal * closing);
        get.position += normal * (1.0 + self.restitution) * depth;
        get.velocity += normal * impulse - sliding.cap_magnitude(self.friction * impulse);
    }
}
