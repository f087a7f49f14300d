//! What fountains and custom scenes bounce off: the host's side of `cl/lib/obstacles.cl`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytemuck::Zeroable;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::colliders::{Barrier, Collider, PackedCollider};
use crate::compute::{Buffer, Compute, Layout, kernel_structs};
use crate::formats::{built_in, mesh};
use crate::geometry::{
    BoxIndex, BoxNode, Cuboid, Float3, Frame, Mesh, OpenShells, Shape, Triangle, Vec3, float3,
};
use crate::particles::Particle;
use crate::text::grouped;
use crate::{Error, Result};

/// A mesh is kept this small because every checkpoint holds its triangles.
const MOST_TRIANGLES: usize = 500_000;

/// The most triangles that a particle bounces off in one sub-interval, as in the kernels.
const MOST_BOUNCES: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Obstacle {
    /// A closed STL or OBJ mesh, which stops particles from either side.
    mesh: Option<PathBuf>,
    #[serde(flatten)]
    barrier: Barrier,
    /// The part of the speed into the surface that a bounce gives back.
    #[schemars(range(min = 0, max = 1), extend("live" = true))]
    restitution: f64,
    /// Coulomb's coefficient of friction.
    #[schemars(range(min = 0), extend("live" = true))]
    friction: f64,
    #[serde(skip)]
    loaded: Option<Arc<Mesh>>,
}

impl Default for Obstacle {
    fn default() -> Self {
        let barrier = Barrier::default();
        Self { mesh: None, barrier, restitution: 0.4, friction: 0.1, loaded: None }
    }
}

impl Obstacle {
    pub fn file(&self) -> Option<&Path> {
        self.mesh.as_deref()
    }

    pub fn read_file(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        let Some(path) = &mut self.mesh else { return Ok(()) };
        *path = built_in::locate(folder, path);
        let mesh = mesh::read(path, OpenShells::Refused, notes)?;
        if mesh.triangles.len() > MOST_TRIANGLES {
            let [has, most] = [mesh.triangles.len(), MOST_TRIANGLES].map(|n| grouped(n as u64));
            let why = format!("it has {has} triangles, and an obstacle has at most {most}");
            return Err(Error::reading(path, why));
        }
        self.loaded = Some(Arc::new(mesh));
        Ok(())
    }

    fn collider(&self, key: &str) -> Result<Collider> {
        let solid = match (&self.loaded, self.barrier.plane) {
            (None, _) => self.barrier.solid(3, key)?,
            (Some(mesh), None) => {
                self.barrier.shape.solid(("mesh", Some(Shape::Mesh(mesh.clone()))), 3, key)?
            }
            _ => return Err(Error::at_key(key, "give only one of `plane` and `mesh`")),
        };
        let mut collider = Collider::new(solid);
        (collider.restitution, collider.friction) = (self.restitution, self.friction);
        Ok(collider)
    }
}

/// The obstacles' meshes, for a checkpoint to hold.
pub fn save_meshes(obstacles: &[Obstacle]) -> serde_json::Value {
    obstacles.iter().map(|obstacle| obstacle.loaded.as_deref().map(mesh::pack)).collect()
}

/// The inverse of `save_meshes`.
pub fn restore_meshes(
    obstacles: &mut [Obstacle],
    saved: &serde_json::Value,
) -> serde_json::Result<()> {
    for (index, obstacle) in obstacles.iter_mut().enumerate() {
        obstacle.loaded = saved[index].as_str().map(mesh::unpack).transpose()?.map(Arc::new);
    }
    Ok(())
}

/// A list of obstacles in their places.
#[derive(Clone, Debug, Default)]
pub struct Obstacles {
    pub colliders: Vec<Collider>,
    /// Those of all the meshes, each with its place among `colliders`.
    triangles: Arc<[(Triangle, usize)]>,
    index: Arc<BoxIndex>,
}

impl Obstacles {
    /// `key` is that of the list in the scene.
    pub fn new(obstacles: &[Obstacle], key: &str) -> Result<Self> {
        let colliders = obstacles.iter().enumerate();
        let colliders = colliders.map(|(k, obstacle)| obstacle.collider(&format!("{key}.{k}")));
        let colliders: Vec<_> = colliders.collect::<Result<_>>()?;
        let meshes = colliders.iter().enumerate().filter(|(_, collider)| collider.is_mesh());
        let triangles: Arc<[_]> = meshes
            .flat_map(|(k, mesh)| mesh.solid.surface().triangles.into_iter().map(move |t| (t, k)))
            .collect();
        let index = BoxIndex::new(triangles.iter().map(|(corners, _)| Cuboid::holding(*corners)));
        Ok(Self { colliders, triangles, index: Arc::new(index) })
    }

    /// The first triangle on the path between two points: where, its normal there, and its collider.
    fn first_crossing(&self, from: Vec3, to: Vec3) -> Option<(Vec3, Vec3, &Collider)> {
        let near = self.index.touching(&Cuboid::holding([from, to])).into_iter();
        let crossings = near.filter_map(|place| {
            let ([a, b, c], obstacle) = self.triangles[place];
            let normal = (b - a).cross(&(c - a)).try_normalize(0.0)?;
            let [above, below] = [from, to].map(|end| (end - a).dot(&normal));
            let at = from.lerp(&to, above / (above - below));
            let is_left = |(p, q): (Vec3, Vec3)| (q - p).cross(&(at - p)).dot(&normal) >= 0.0;
            (above * below < 0.0 && [(a, b), (b, c), (c, a)].into_iter().all(is_left))
                .then(|| (at, normal * above.signum(), &self.colliders[obstacle]))
        });
        crossings.min_by(|a, b| (a.0 - from).norm().total_cmp(&(b.0 - from).norm()))
    }

    /// Bounces a particle that has just moved from `before`, for the double-precision references.
    pub fn bounce(&self, mut before: Vec3, particle: &mut Particle) {
        let convex = self.colliders.iter().filter(|collider| !collider.is_mesh());
        convex.for_each(|solid| solid.bounce(before, particle));
        for _ in 0..MOST_BOUNCES {
            let Some((at, normal, collider)) = self.first_crossing(before, particle.position)
            else {
                return;
            };
            collider.rebound(particle, normal, (at - particle.position).dot(&normal));
            let clearance = normal * 1e-12 * (1.0 + at.norm());
            (before, particle.position) = (at + clearance, particle.position + clearance);
        }
        particle.position = before;
    }
}

kernel_structs! {
    pub struct MeshNode in "lib/obstacles.cl" {
        a: Float3,
        b: Float3,
        c: Float3,
        end: u32,
        obstacle: u32,
        _padding: [u32; 2],
    }
}

/// The obstacles on a device.
pub struct ObstacleBuffers {
    pub colliders: Buffer<PackedCollider>,
    pub nodes: Buffer<MeshNode>,
}

impl ObstacleBuffers {
    pub fn declare(obstacles: &Obstacles, layout: &mut Layout) -> Self {
        Self {
            colliders: layout.scratch("obstacles", obstacles.colliders.len()),
            nodes: layout.scratch("mesh nodes", obstacles.index.depth_first().len()),
        }
    }

    pub fn fill(&self, on: &Compute, obstacles: &Obstacles, frame: Frame) -> Result<()> {
        let colliders: Vec<_> = obstacles.colliders.iter().map(|it| it.packed(frame)).collect();
        let place = |point| float3(frame.enter(point));
        let nodes = obstacles.index.depth_first().into_iter().map(|node| match node {
            BoxNode::Branch { bounds, end } => {
                // Kernels take each triangle a little too large.
                let bounds = bounds.grown(Vec3::repeat(2e-4 * bounds.size().norm()));
                let (a, b) = (place(bounds.low()), place(bounds.high()));
                MeshNode { a, b, end: end as u32, ..MeshNode::zeroed() }
            }
            BoxNode::Leaf(triangle) => {
                let (corners, obstacle) = obstacles.triangles[triangle];
                let [a, b, c] = corners.map(place);
                MeshNode { a, b, c, obstacle: obstacle as u32, ..MeshNode::zeroed() }
            }
        });
        on.write(&self.colliders, &colliders)?;
        on.write(&self.nodes, &nodes.collect::<Vec<_>>())
    }
}
