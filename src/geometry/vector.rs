//! Points and directions, on the host and as kernels hold them.

use crate::numeric::quantile;

/// A point or a direction, for arithmetic.
pub type Vec3 = nalgebra::Vector3<f64>;

/// A `float4` as kernels hold it.
pub type Float4 = [f32; 4];

/// Packs a vector and one more number for a kernel.
pub fn float4(xyz: impl Into<Vec3>, w: f32) -> Float4 {
    let xyz = xyz.into();
    [xyz.x as f32, xyz.y as f32, xyz.z as f32, w]
}

/// A `float3` as kernels hold it, which takes the room of a `float4`.
pub type Float3 = [f32; 4];

/// Packs a vector for a kernel.
pub fn float3(xyz: impl Into<Vec3>) -> Float3 {
    float4(xyz, 0.0)
}

/// The vector in a `float4`.
pub fn xyz(packed: Float4) -> Vec3 {
    Vec3::new(packed[0].into(), packed[1].into(), packed[2].into())
}

/// Two unit vectors at right angles to the unit vector `axis`, making a right-handed set with it.
pub fn perpendiculars(axis: Vec3) -> (Vec3, Vec3) {
    let helper = if axis.y.abs() < 0.9 { Vec3::y() } else { Vec3::z() };
    let first = helper.cross(&axis).normalize();
    (first, axis.cross(&first))
}

/// The median of each coordinate: a centre that a far escaper does not move.
pub fn median_point(points: impl Iterator<Item = Vec3> + Clone) -> Vec3 {
    Vec3::from_fn(|axis, _| quantile(points.clone().map(|point| point[axis]), 0.5))
}

/// A direction within `half_angle` of the unit vector `axis`. It is uniform over that cone if the
/// two numbers `u` are uniform from 0 to 1.
pub fn in_cone(axis: Vec3, half_angle: f64, u: [f64; 2]) -> Vec3 {
    let (across, along) = perpendiculars(axis);
    let tilt = (1.0 - u[0] * (1.0 - half_angle.cos())).acos();
    let (sin, cos) = (std::f64::consts::TAU * u[1]).sin_cos();
    axis * tilt.cos() + (across * cos + along * sin) * tilt.sin()
}

/// The volume of a ball, or in two dimensions the area of a disc.
pub fn ball_volume(radius: f64, dimensions: u32) -> f64 {
    let disc = std::f64::consts::PI * radius * radius;
    if dimensions == 2 { disc } else { disc * radius * 4.0 / 3.0 }
}
