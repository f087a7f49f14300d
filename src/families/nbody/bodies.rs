//! Groups of bodies, and making their members.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nalgebra::Rotation3;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Nbody;
use super::disc::Disc;
use super::sphere::{Profile, Sphere};
use crate::formats::{self, Physics, Request};
use crate::particles::{Mote, Vec3};
use crate::primitives::random::Draws;
use crate::{Error, Particles, Result};

/// A file of bodies, a model, or with neither a single body. Groups with the same `position` and
/// `velocity` are parts of one system, and models start in balance with all of it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Bodies {
    /// A particle file.
    pub file: Option<PathBuf>,
    /// A distribution to draw bodies from.
    pub model: Option<Model>,
    /// How many bodies a model has. The default is 10,000.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub count: Option<usize>,
    /// The group's total mass. The default is 1; a file keeps its own masses unless this is given.
    #[schemars(range(min = 0), extend("unit" = "mass"))]
    pub mass: Option<f64>,
    /// A model's scale length. The default is 1.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub radius: Option<f64>,
    /// The radius about which a sphere's density tapers off. The default is 100 scale lengths.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub cutoff: Option<f64>,
    /// A disc's sech² scale height. The default is a tenth of its scale length.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub thickness: Option<f64>,
    /// A disc's Toomre Q. Below 1 it breaks into clumps; a little above, it grows arms. The default
    /// is 1.3.
    #[schemars(range(min = 0, max = 10))]
    pub toomre: Option<f64>,
    /// Turns the group about x, then y, then z, before it is placed.
    #[schemars(extend("unit" = "degrees"))]
    pub rotation: [f64; 3],
    /// Added to every position.
    #[schemars(extend("unit" = "length"))]
    pub position: [f64; 3],
    /// Added to every velocity.
    #[schemars(extend("unit" = "speed"))]
    pub velocity: [f64; 3],
    /// How large its bodies are drawn, relative to the usual size. 0 hides them.
    #[schemars(range(min = 0, max = 100))]
    pub size: f64,
    #[serde(skip)]
    listed: Option<Arc<Particles>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// Plummer's sphere, which has a core.
    Plummer,
    /// Hernquist's sphere, which has a cusp.
    Hernquist,
    /// An exponential disc that turns anticlockwise about z.
    Disc,
}

impl Default for Bodies {
    fn default() -> Self {
        Self {
            file: None,
            model: None,
            count: None,
            mass: None,
            radius: None,
            cutoff: None,
            thickness: None,
            toomre: None,
            rotation: [0.0; 3],
            position: [0.0; 3],
            velocity: [0.0; 3],
            size: 1.0,
            listed: None,
        }
    }
}

impl Bodies {
    pub fn read_file(
        &mut self,
        folder: &Path,
        physics: Physics,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        if let Some(file) = &mut self.file {
            *file = folder.join(&file);
            let request = Request { physics, needs_mass: self.mass.is_none() };
            self.listed = Some(Arc::new(formats::read(file, request, notes)?));
        }
        Ok(())
    }

    /// Refuses keys that this kind of group has no use for.
    pub fn resolve(&mut self, key: &str) -> Result<()> {
        let (is_model, is_disc) = (self.model.is_some(), self.model == Some(Model::Disc));
        let rows = self.listed.as_ref().map(|listed| listed.len());
        let count_fits = is_model
            || if self.file.is_some() {
                rows.is_none() || rows == self.count
            } else {
                self.count == Some(1)
            };
        let misplaced = [
            (
                "file",
                self.file.is_some() && is_model,
                "a group has a `file` or a `model`, not both",
            ),
            (
                "count",
                self.count.is_some() && !count_fits,
                "only a `model` has a count to choose; remove this",
            ),
            ("radius", self.radius.is_some() && !is_model, "only a `model` has a radius"),
            ("cutoff", self.cutoff.is_some() && (!is_model || is_disc), "only a sphere has this"),
            ("thickness", self.thickness.is_some() && !is_disc, "only a disc has a thickness"),
            ("toomre", self.toomre.is_some() && !is_disc, "only a disc has a Toomre Q"),
            ("cutoff", self.cutoff.is_some_and(|c| c < self.radius()), "it is below `radius`"),
        ];
        if let Some((name, _, why)) = misplaced.into_iter().find(|(_, wrong, _)| *wrong) {
            return Err(Error::at_key(format!("{key}.{name}"), why));
        }
        if is_model || rows.is_some() {
            self.count = Some(self.count());
        }
        Ok(())
    }

    pub fn count(&self) -> usize {
        let otherwise = if self.model.is_some() { 10_000 } else { 1 };
        self.listed.as_ref().map_or(self.count.unwrap_or(otherwise), |listed| listed.len())
    }

    fn mass(&self) -> f64 {
        self.mass.unwrap_or(1.0)
    }

    fn radius(&self) -> f64 {
        self.radius.unwrap_or(1.0)
    }

    fn part(&self, softening: f64) -> Option<Part> {
        let (mass, radius) = (self.mass(), self.radius());
        let cutoff = self.cutoff.unwrap_or(100.0 * radius);
        Some(match self.model {
            None if self.file.is_some() => return None,
            None => Part::Point { mass, softening },
            Some(Model::Plummer) => {
                Part::Sphere(Sphere::new(Profile::Plummer, mass, radius, cutoff))
            }
            Some(Model::Hernquist) => {
                Part::Sphere(Sphere::new(Profile::Hernquist, mass, radius, cutoff))
            }
            Some(Model::Disc) => Part::Disc(Disc {
                mass,
                radius,
                thickness: self.thickness.unwrap_or(0.1 * radius),
                toomre: self.toomre.unwrap_or(1.3),
                softening,
            }),
        })
    }
}

/// A group whose mass is known as a function of radius.
enum Part {
    Point { mass: f64, softening: f64 },
    Sphere(Sphere),
    Disc(Disc),
}

impl Part {
    /// The mass that pulls inwards at radius `r`, averaged over directions.
    fn mass_within(&self, r: f64) -> f64 {
        match self {
            Self::Point { mass, softening } => mass * (r / r.hypot(*softening)).powi(3),
            Self::Sphere(sphere) => sphere.mass_within(r),
            Self::Disc(disc) => disc.mass_within(r),
        }
    }
}

/// Draws a position and a velocity.
type Draw<'a> = Box<dyn Fn(&mut Draws) -> (Vec3, Vec3) + Sync + 'a>;

/// Up to `most` members of a group, evenly chosen, with the whole group's mass between them.
pub fn members(nbody: &Nbody, index: usize, seed: u64, most: usize) -> Vec<Mote> {
    let (group, softening) = (&nbody.bodies[index], nbody.softening.unwrap_or(0.0));
    let count = group.count().min(most);
    let mut members = match &group.listed {
        Some(listed) => {
            let chosen = (0..count).map(|k| listed.mote(k * listed.len() / count));
            let (mut members, total): (Vec<_>, f64) = (chosen.collect(), listed.mass.iter().sum());
            let (have, want) =
                (members.iter().map(|m| m.mass).sum::<f64>(), group.mass.unwrap_or(total));
            if have != want {
                let share = |mass: f64| if have > 0.0 { mass / have } else { 1.0 / count as f64 };
                members.iter_mut().for_each(|member| member.mass = want * share(member.mass));
            }
            members
        }
        None => {
            let companions: Vec<_> = (nbody.bodies.iter().enumerate())
                .filter(|&(other, g)| {
                    other != index && (g.position, g.velocity) == (group.position, group.velocity)
                })
                .filter(|_| group.model.is_some())
                .filter_map(|(_, other)| other.part(softening))
                .collect();
            let others = |r: f64| companions.iter().map(|part| part.mass_within(r)).sum();
            let draw: Draw = match group.part(softening) {
                Some(Part::Sphere(sphere)) => Box::new(sphere.balanced(nbody.g(), others)),
                Some(Part::Disc(disc)) => Box::new(disc.balanced(nbody.g(), others)),
                _ => Box::new(|_| Default::default()),
            };
            let mass = group.mass() / count as f64;
            let mut members: Vec<_> = (0..count)
                .into_par_iter()
                .map(|k| draw(&mut Draws::new(seed, index, k)))
                .map(|(position, velocity)| Mote { position, velocity, mass })
                .collect();
            // Sampling noise would set the group adrift. Its centre of mass is moved only if it is
            // alone, since a few far members would otherwise shift its core off its companions'.
            let drift = members.iter().map(|m| m.velocity).sum::<Vec3>() / count as f64;
            let offset = members.iter().map(|m| m.position).sum::<Vec3>() / count as f64;
            for member in &mut members {
                member.velocity -= drift;
                member.position -= if companions.is_empty() { offset } else { Vec3::zeros() };
            }
            members
        }
    };
    let [roll, pitch, yaw] = group.rotation.map(f64::to_radians);
    let turn = Rotation3::from_euler_angles(roll, pitch, yaw);
    for member in &mut members {
        member.position = turn * member.position + Vec3::from(group.position);
        member.velocity = turn * member.velocity + Vec3::from(group.velocity);
    }
    members
}

/// A body that stands for some of its group.
#[derive(Clone, Copy)]
pub struct Sampled {
    pub body: Mote,
    /// How many drawn bodies it stands for.
    pub shown: f64,
}

/// A few thousand bodies of each group: enough to judge sizes and speeds, at any count.
pub fn sample(nbody: &Nbody, seed: u64) -> Vec<Sampled> {
    let groups = nbody.bodies.iter().enumerate().flat_map(|(index, group)| {
        let members = members(nbody, index, seed, 4096);
        let shown =
            if group.size > 0.0 { group.count() as f64 / members.len() as f64 } else { 0.0 };
        members.into_iter().map(move |body| Sampled { body, shown })
    });
    groups.collect()
}

/// Refuses listed bodies at one point, whose pull is endless without softening.
pub fn require_apart(nbody: &Nbody) -> Result<()> {
    let (mut places, mut first) = (Vec::new(), 0);
    for (index, group) in nbody.bodies.iter().enumerate() {
        if group.model.is_none() {
            let members = members(nbody, index, 0, usize::MAX).into_iter().zip(first..);
            // Adding 0 makes the two zeros one.
            places.extend(members.map(|(m, id)| {
                (m.position.map(|x| (x + 0.0).to_bits()).data.0, m.mass == 0.0, id)
            }));
        }
        first += group.count();
    }
    places.par_sort_unstable();
    match places.windows(2).find(|pair| pair[0].0 == pair[1].0 && !pair[0].1) {
        Some([(.., a), (.., b)]) => Err(Error::at_key(
            "nbody.softening",
            format!(
                "bodies {a} and {b} are at the same point; move one, or set nbody.softening above 0"
            ),
        )),
        _ => Ok(()),
    }
}
