//! A tank's shapes, placed and checked.

use std::collections::HashSet;
use std::sync::Arc;

use super::Sph;
use super::parts::{Body, Region, Regions};
use super::resolved::Plan;
use crate::geometry::{Cuboid, Shape, Solid, Vec3};
use crate::text::{brief, choices};
use crate::{Error, Result};

/// A box as its two corners.
pub fn describe(bounds: &Cuboid) -> String {
    let [low, high] = [bounds.min, bounds.max].map(|corner| corner.map(brief).join(", "));
    format!("({low}) to ({high})")
}

impl Plan {
    pub fn of(sph: &Sph) -> Result<Self> {
        if sph.fluid.is_empty() {
            let example = "[[sph.fluid]] with box = { min = [0, 0, 0], max = [0.5, 0.5, 0.5] }";
            return Err(Error::at_key("sph.fluid", format!("there is no liquid; add {example}")));
        }
        let fluids = sph
            .fluid
            .iter()
            .enumerate()
            .map(|(k, fluid)| place(sph, &fluid.shape, &format!("sph.fluid.{k}")));
        let solids = sph
            .obstacle
            .iter()
            .enumerate()
            .map(|(k, solid)| place(sph, &solid.shape, &format!("sph.obstacle.{k}")));
        Ok(Self { fluids: fluids.collect::<Result<_>>()?, solids: solids.collect::<Result<_>>()? })
    }
}

/// The regions' parts in the tank, with those that periodic faces carry round. The latter come last,
/// so that where a scene places that part itself, it is the scene's own that counts.
pub fn wrapped(sph: &Sph, regions: impl IntoIterator<Item = (usize, Region)>) -> Regions {
    let (mut parts, mut images) = (Vec::new(), Vec::new());
    for (owner, Region { bounds, mesh }) in regions {
        for shift in sph.space().image_shifts(&bounds) {
            let Some(bounds) = sph.within_tank(&bounds.shifted(shift)) else { continue };
            if shift == Vec3::zeros() {
                parts.push((owner, Region { bounds, mesh: mesh.clone() }));
            } else {
                let mesh = mesh.as_deref().map(|mesh| Arc::new(mesh.clone().mapped(|p| p + shift)));
                images.push((owner, Region { bounds, mesh }));
            }
        }
    }
    parts.extend(images);
    Regions::new(parts)
}

impl Sph {
    /// The part of `bounds` that is in the tank, if it has any volume.
    pub(super) fn within_tank(&self, bounds: &Cuboid) -> Option<Cuboid> {
        let part = bounds.intersection(&self.interior())?;
        part.require_volume(self.dimensions, "").is_ok().then_some(part)
    }
}

/// An obstacle as it is drawn, given its `region`. A box is cut to the tank.
pub fn drawn(sph: &Sph, shape: &Body, region: &Region) -> Result<Solid> {
    match region.mesh {
        Some(_) => shape.solid(sph.dimensions, ""),
        None => Ok(Solid::in_place(Shape::Cuboid(region.bounds))),
    }
}

/// The part of a fluid or an obstacle that is in the tank. `key` is its path in the scene.
pub fn place(sph: &Sph, shape: &Body, key: &str) -> Result<Region> {
    let region = Region::of(&shape.solid(sph.dimensions, key)?, sph.dimensions);
    let spans =
        format!("it spans {}, and the tank {}", describe(&region.bounds), describe(&sph.tank));
    let ratio = region.bounds.size().norm() / sph.tank.size().norm();
    if shape.mesh.is_some() && ratio > 5.0 {
        let why = format!(
            "this mesh is far larger than the tank: {spans}. If it is in millimetres, set scale = 0.001"
        );
        return Err(Error::at_key(format!("{key}.mesh"), why));
    }
    let mut bounds = sph
        .within_tank(&region.bounds)
        .ok_or_else(|| Error::at_key(key, format!("this shape is outside the tank: {spans}")))?;
    let shifts = sph.space().image_shifts(&region.bounds);
    for axis in (0..3).filter(|&axis| shifts.iter().any(|shift| shift[axis] != 0.0)) {
        (bounds.min[axis], bounds.max[axis]) = (region.bounds.min[axis], region.bounds.max[axis]);
    }
    Ok(Region { bounds, ..region })
}

/// The obstacle with this name.
pub fn obstacle_named(sph: &Sph, name: &str) -> Option<usize> {
    sph.obstacle.iter().position(|solid| solid.name.as_deref() == Some(name))
}

pub fn check_gauges(sph: &Sph) -> Result<()> {
    let mut columns = HashSet::from(["time".to_owned()]);
    for (index, gauge) in sph.gauge.iter().enumerate() {
        let refuse =
            |key: &str, why: String| Err(Error::at_key(format!("sph.gauge.{index}{key}"), why));
        match (gauge.pressure, gauge.height, &gauge.force) {
            (Some(mut at), None, None) | (None, Some(mut at), None) => {
                at[1] *= f64::from(sph.dimensions - 2);
                if !sph.interior().grown(Vec3::repeat(1e-9)).contains(at.into()) {
                    return refuse(
                        "",
                        format!(
                            "this gauge is outside the tank, which spans {}",
                            describe(&sph.tank)
                        ),
                    );
                }
            }
            (None, None, Some(name)) => {
                let names: Vec<_> =
                    sph.obstacle.iter().filter_map(|solid| solid.name.as_deref()).collect();
                match names.iter().filter(|known| *known == name).count() {
                    0 => {
                        return refuse(
                            ".force",
                            format!("no obstacle is named `{name}`. {}", choices(name, &names)),
                        );
                    }
                    1 => {}
                    _ => {
                        return refuse(
                            ".force",
                            format!("more than one obstacle is named `{name}`"),
                        );
                    }
                }
            }
            _ => return refuse("", "give exactly one of `pressure`, `height` and `force`".into()),
        }
        for column in gauge.columns() {
            if columns.contains(&column)
                || gauge.name.is_empty()
                || column.contains(char::is_control)
            {
                return refuse(
                    ".name",
                    format!("a gauge needs a one-line name of its own, and {column:?} is not one"),
                );
            }
            columns.insert(column);
        }
    }
    Ok(())
}
