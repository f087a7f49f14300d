//! Solids as things to bounce off and steer round: the host's side of `cl/lib/colliders.cl`.

use nalgebra::{Matrix3, Rotation3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shapes::{ShapeKeys, direction};
use crate::Result;
use crate::compute::kernel_structs;
use crate::geometry::{Cuboid, Float3, Frame, Pose, Shape, Solid, Vec3, float3, perpendiculars};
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
    pub shape: ShapeKeys,
}

impl Barrier {
    pub fn solid(&self, dimensions: u32, key: &str) -> Result<Solid> {
        let half_space = self.plane.map(|Plane { point, normal }| {
            let normal = direction(normal, format!("{key}.plane.normal"));
            normal.map(|normal| Shape::HalfSpace { point: point.into(), normal })
        });
        self.shape.solid(("plane", half_space.transpose()?), dimensions, key)
    }
}

/// A convex solid, as what lies both between three pairs of planes and within a radius. A mesh's
/// collider has no shape: it only keeps the mesh's index in the list, its restitution and its friction.
#[derive(Clone, Debug)]
pub struct Collider {
    pub solid: Solid,
    origin: Vec3,
    /// Its own axes, as columns.
    axes: Matrix3<f64>,
    slabs: Cuboid,
    /// 1 along the axes in which the distance to its origin is limited to `radius`.
    round: Vec3,
    radius: f64,
    pub restitution: f64,
    pub friction: f64,
}

kernel_structs! {
    pub struct PackedCollider as Collider in "lib/colliders.cl" {
        origin: Float3,
        axes: [Float3; 3],
        low: Float3,
        high: Float3,
        round: Float3,
        radius: f32,
        restitution: f32,
        friction: f32,
        is_mesh: u32,
    }
}

fn axes_about(z: Vec3) -> Matrix3<f64> {
    let (x, y) = perpendiculars(z);
    Matrix3::from_columns(&[x, y, z])
}

impl Collider {
    /// A barrier's solid, which bounces perfectly.
    pub fn new(solid: Solid) -> Self {
        let Pose { scale, rotation, .. } = solid.pose;
        let endless = Cuboid::around(Vec3::zeros(), ENDLESS);
        let centred = |cuboid: Cuboid| {
            let half = cuboid.size() * scale / 2.0;
            (Cuboid::new(-half, half), Matrix3::identity(), Vec3::zeros(), ENDLESS)
        };
        let between = |low: f64, high: f64| Cuboid {
            min: [-ENDLESS, -ENDLESS, low],
            max: [ENDLESS, ENDLESS, high],
        };
        let (slabs, axes, round, radius) = match solid.shape {
            Shape::Cuboid(cuboid) => centred(cuboid),
            Shape::Mesh(_) => centred(Cuboid::around(Vec3::zeros(), 0.0)),
            Shape::Ball { radius, .. } => (endless, Matrix3::identity(), Vec3::repeat(1.0), radius),
            Shape::Cylinder { start, end, radius } => {
                let (half, axis) = ((end - start).norm() * scale / 2.0, (end - start).normalize());
                (between(-half, half), axes_about(axis), Vec3::new(1.0, 1.0, 0.0), radius)
            }
            Shape::HalfSpace { normal, .. } => {
                (between(-ENDLESS, 0.0), axes_about(normal), Vec3::zeros(), ENDLESS)
            }
        };
        Self {
            origin: solid.centre(),
            axes: rotation * axes,
            slabs,
            round,
            radius: (radius * scale).min(ENDLESS),
            restitution: 1.0,
            friction: 0.0,
            solid,
        }
    }

    pub fn packed(&self, frame: Frame) -> PackedCollider {
        PackedCollider {
            origin: float3(frame.enter(self.origin)),
            axes: [0, 1, 2].map(|axis| float3(self.axes.column(axis))),
            low: float3(self.slabs.low()),
            high: float3(self.slabs.high()),
            round: float3(self.round),
            radius: self.radius as f32,
            restitution: self.restitution as f32,
            friction: self.friction as f32,
            is_mesh: self.is_mesh().into(),
        }
    }

    pub fn is_mesh(&self) -> bool {
        matches!(self.solid.shape, Shape::Mesh(_))
    }

    fn is_half_space(&self) -> bool {
        matches!(self.solid.shape, Shape::HalfSpace { .. })
    }

    /// The z of a level plane that is solid below.
    pub fn floor(&self) -> Option<f64> {
        (self.is_half_space() && self.axes.m33 > 1.0 - 1e-9).then_some(self.origin.z)
    }

    /// What to draw, unless it is a floor. A plane is cut to about the size of `scene`.
    pub fn shown(&self, scene: &Cuboid) -> Option<Solid> {
        if !self.is_half_space() {
            return Some(self.solid.clone());
        }
        let (normal, side) = (self.axes.column(2), scene.size().norm() / 3.0);
        let translation = scene.centre() - normal * (scene.centre() - self.origin).dot(&normal);
        let slab = Cuboid { min: [-side, -side, -side / 50.0], max: [side, side, 0.0] };
        let pose =
            Pose { scale: 1.0, rotation: Rotation3::from_matrix_unchecked(self.axes), translation };
        self.floor().is_none().then_some(Solid { shape: Shape::Cuboid(slab), pose })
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

    /// Bounces a particle that has just moved from `before`, for the double-precision references. The distance
    /// to a convex solid is convex along a path, so the entry is found by search, not by formula.
    pub fn bounce(&self, before: Vec3, particle: &mut Particle) {
        let path = particle.position - before;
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
        self.rebound(particle, normal, depth);
    }

    /// Turns back a particle that is `depth` behind a face with this outward `normal`.
    pub fn rebound(&self, particle: &mut Particle, normal: Vec3, depth: f64) {
        let closing = -particle.velocity.dot(&normal);
        let (impulse, sliding) =
            ((1.0 + self.restitution) * closing.max(0.0), particle.velocity + normal * closing);
        particle.position += normal * (1.0 + self.restitution) * depth;
        particle.velocity += normal * impulse - sliding.cap_magnitude(self.friction * impulse);
    }
}
