//! The ground under scattered points, as a closed mesh.

use spade::{DelaunayTriangulation, HasPosition, Point2, Triangulation};

use super::{Mesh, Vec3};

struct GroundPoint(Vec3);

impl HasPosition for GroundPoint {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        Point2::new(spade::mitigate_underflow((self.0.x, 0.0).into()).x, self.0.y)
    }
}

/// All that lies between the points' Delaunay triangles and the height `base`, which is below them.
pub fn terrain(points: impl IntoIterator<Item = Vec3>, base: f64) -> Result<Mesh, String> {
    let top = DelaunayTriangulation::<_>::bulk_load(points.into_iter().map(GroundPoint).collect())
        .map_err(|_| "it has a point that is not finite")?;
    if top.all_vertices_on_line() {
        return Err("its points cover no area".into());
    }
    let below = |corner: Vec3| corner.xy().push(base);
    let rim: Vec<_> =
        top.convex_hull().map(|edge| edge.vertices().map(|end| end.data().0)).collect();
    let sides = rim.iter().flat_map(|&[a, b]| {
        [[a, b, below(b)], [a, below(b), below(a)], [a, b, rim[0][0]].map(below)]
    });
    let faces = top.inner_faces().map(|face| face.vertices().map(|corner| corner.data().0));
    Ok(Mesh::of_shell(faces.chain(sides).collect()))
}
