//! The liquid and the obstacles that a scene puts in its tank.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::motion::Motion;
use super::particle_file;
use super::rigid::RigidKeys;
use crate::families::shapes::ShapeKeys;
use crate::formats::built_in;
use crate::geometry::{Cuboid, Mesh, OpenShells, Shape, Solid, Vec3, terrain};
use crate::{Error, Particles, Result, formats};

/// A shape or a mesh.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Geometry {
    /// An STL or OBJ mesh. One in millimetres needs scale = 0.001.
    pub mesh: Option<PathBuf>,
    #[serde(flatten)]
    pub keys: ShapeKeys,
    #[serde(skip)]
    loaded: Option<Arc<Mesh>>,
}

impl Geometry {
    fn read_file(
        &mut self,
        folder: &Path,
        open: OpenShells,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        if let Some(path) = &mut self.mesh {
            *path = built_in::locate(folder, path);
            self.loaded = Some(Arc::new(formats::mesh::read(path, open, notes)?));
        }
        Ok(())
    }

    pub fn is_ball(&self) -> bool {
        self.keys.sphere.is_some()
    }

    /// Whether its surface was made from a bed's points.
    pub fn is_bed(&self) -> bool {
        self.loaded.is_some() && self.mesh.is_none()
    }

    pub fn is_open(&self) -> bool {
        self.loaded.as_ref().is_some_and(|mesh| !mesh.open.is_empty())
    }

    pub fn solid(&self, dimensions: u32, key: &str) -> Result<Solid> {
        self.keys.solid(("mesh", self.loaded.clone().map(Shape::Mesh)), dimensions, key)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Fluid {
    #[serde(flatten)]
    pub shape: Geometry,
    /// Or else a file of particles, with their velocities and perhaps a `density` or a `pressure`.
    /// They should be `sph.spacing` apart.
    pub file: Option<PathBuf>,
    /// Its velocity at the start, which is added to a file's.
    #[schemars(extend("unit" = "m/s"))]
    pub velocity: [f64; 3],
    #[serde(skip)]
    pub listed: Option<Arc<Particles>>,
}

impl Fluid {
    pub fn read_files(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        if let Some(path) = &mut self.file {
            *path = folder.join(&path);
            self.listed = Some(Arc::new(particle_file::read(path, notes)?));
        }
        self.shape.read_file(folder, OpenShells::Refused, notes)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Obstacle {
    /// A name for gauges to use.
    pub name: Option<String>,
    #[serde(flatten)]
    pub shape: Geometry,
    /// Whether its mesh is meant to be an open surface, with water on both sides.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub sheet: bool,
    /// Or else the ground under a table of points with the columns x, y and z, or under a height map.
    pub bed: Option<PathBuf>,
    /// Makes `bed` a height map that covers this box: a picture, whose black and white are the box's
    /// lowest and highest z, or a grid of heights. Its first row is at the highest y.
    pub extent: Option<Cuboid>,
    /// A motion that it is made to follow.
    pub motion: Option<Motion>,
    #[serde(flatten)]
    pub rigid: RigidKeys,
}

impl Obstacle {
    pub fn moves(&self) -> bool {
        self.motion.is_some() || self.rigid.is_free()
    }

    /// The file that gives its shape.
    pub fn shape_file(&self) -> Option<&Path> {
        self.shape.mesh.as_deref().or(self.bed.as_deref())
    }

    /// A bed is extended down through the floor of `tank`. One that is given as a profile in x and z is also extended
    /// across the tank's width.
    pub fn read_files(
        &mut self,
        folder: &Path,
        tank: Cuboid,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let open = if self.sheet { OpenShells::Sheets } else { OpenShells::WideOpen };
        self.shape.read_file(folder, open, notes)?;
        self.motion.iter_mut().try_for_each(|motion| motion.read_file(folder, notes))?;
        let Some(path) = &mut self.bed else { return Ok(()) };
        *path = built_in::locate(folder, path);
        let own = |corner: Vec3| {
            (corner - Vec3::from(self.shape.keys.position)) / self.shape.keys.scale()
        };
        let around = tank.grown(Vec3::repeat(0.01 * tank.size().norm()));
        let points = match self.extent {
            Some(extent) => formats::bed::read_map(path, extent, notes)?,
            None if formats::picture::is_picture(path) => {
                return Err(Error::reading(
                    path,
                    "a picture needs an `extent`, which is the box that it covers",
                ));
            }
            None => {
                formats::bed::read_points(path, [own(around.low()).y, own(around.high()).y], notes)?
            }
        };
        let bounds = Cuboid::holding(points.iter().copied());
        let base = own(around.low()).z.min(bounds.min[2] - 0.01 * bounds.size().norm());
        let ground = terrain(points, base).map_err(|why| Error::reading(path, why))?;
        self.shape.loaded = Some(Arc::new(ground));
        Ok(())
    }

    pub fn check(&self, dimensions: u32, key: &str) -> Result<()> {
        let refuse = |part: &str, why: &str| Err(Error::at_key(format!("{key}.{part}"), why));
        if self.bed.is_some() && self.shape.mesh.is_some() {
            return refuse("bed", "give a `mesh` or a `bed`, and not both");
        } else if self.extent.is_some() && self.bed.is_none() {
            return refuse("extent", "only a `bed` has an extent");
        } else if self.motion.is_some() && self.rigid.is_free() {
            return refuse(
                "motion",
                "a body with a `density` or a `mass` moves freely, and cannot also follow a motion",
            );
        }
        self.motion
            .iter()
            .try_for_each(|motion| motion.check(dimensions, &format!("{key}.motion")))?;
        self.rigid.check(dimensions, key)
    }
}
