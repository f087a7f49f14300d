//! Placing a scene's fluids and obstacles in its tank, and refusing any that do not fit.

use std::sync::Arc;

use crate::families::sph::Sph;
use crate::families::sph::keys::{Fluid, Geometry};
use crate::families::sph::resolved::PlacedShapes;
use crate::families::sph::sampling::{Region, Regions};
use crate::geometry::{Cuboid, Shape, Solid, Vec3};
use crate::text::point;
use crate::{Error, Result};

/// A box as its two corners.
pub fn describe(bounds: &Cuboid) -> String {
    format!("{} to {}", point(bounds.min), point(bounds.max))
}

/// Sets a region's size beside the tank's, for a message.
fn spans(sph: &Sph, region: &Region) -> String {
    format!("it spans {}, and the tank {}", describe(&region.bounds), describe(&sph.tank))
}

impl PlacedShapes {
    pub fn of(sph: &Sph) -> Result<Self> {
        if sph.fluid.is_empty() && sph.inlet.is_empty() {
            let example = "[[sph.fluid]] with box = { min = [0, 0, 0], max = [0.5, 0.5, 0.5] }";
            return Err(Error::at_key("sph.fluid", format!("there is no liquid; add {example}")));
        }
        let fluids = sph
            .fluid
            .iter()
            .enumerate()
            .map(|(k, fluid)| place_fluid(sph, fluid, &format!("sph.fluid.{k}")));
        let solids = sph.obstacle.iter().enumerate().map(|(k, solid)| {
            place(sph, &solid.shape, solid.moves(), &format!("sph.obstacle.{k}"))
        });
        let (fluids, solids) = (fluids.collect::<Result<_>>()?, solids.collect::<Result<_>>()?);
        Ok(Self { fluids, solids, ..Self::default() })
    }
}

/// A curved shape is measured row by row, so one of an absurd height would fill the memory.
fn place_fluid_shape(sph: &Sph, shape: &Geometry, key: &str) -> Result<Region> {
    let region = place(sph, shape, false, key)?;
    if region.mesh.is_some() && region.bounds.size().z > 100.0 * sph.tank.size().norm() {
        let why = format!("this liquid is far taller than the tank: {}", spans(sph, &region));
        return Err(Error::at_key(key, why));
    }
    Ok(region)
}

/// The region of liquid from a file is the box that holds its particles.
fn place_fluid(sph: &Sph, fluid: &Fluid, key: &str) -> Result<Region> {
    let Some(listed) = &fluid.listed else { return place_fluid_shape(sph, &fluid.shape, key) };
    let refuse = |why: String| Err(Error::at_key(format!("{key}.file"), why));
    let bounds = Cuboid::holding(listed.position.iter().map(|&position| position.into()));
    let (room, is_flat) = (sph.interior(), bounds.size().y == 0.0);
    let Some(spacing) = sph.spacing else {
        return refuse(
            "liquid from a file needs sph.spacing, which is how far apart its particles are".into(),
        );
    };
    let (bounds, margin) = (bounds.seen_in(sph.dimensions), Vec3::repeat(spacing / 2.0));
    if fluid.shape.solid(sph.dimensions, key).is_ok() {
        refuse("give a shape or a file, and not both".into())
    } else if sph.dimensions == 2 && !is_flat {
        refuse("a 2-D scene lives in x and z, and these particles differ in y".into())
    } else if room.grown(margin).union(bounds) != room.grown(margin) {
        refuse(format!(
            "its particles span {}, and the tank only {}",
            describe(&bounds),
            describe(&sph.tank)
        ))
    } else {
        Ok(Region { bounds: bounds.grown(margin).seen_in(sph.dimensions), mesh: None })
    }
}

/// The regions, cut to the tank, followed by their images across periodic faces. The images come last, so that a shape
/// that the scene itself puts in the same place takes precedence.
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

/// An obstacle as it is drawn, given its `region`. A box is cut to the tank.
pub fn drawn(sph: &Sph, shape: &Geometry, region: &Region) -> Result<Solid> {
    match region.mesh {
        Some(_) => shape.solid(sph.dimensions, ""),
        None => Ok(Solid::in_place(Shape::Cuboid(region.bounds))),
    }
}

/// Whether a region has a corner that is over the `tank` or close beside it, and absurdly high for it.
fn towers_over(tank: &Cuboid, region: &Region) -> bool {
    let size = tank.size().norm();
    let is_over = |corner: &Vec3| (corner - tank.centre()).xy().norm() < size;
    let mut corners = region.mesh.iter().flat_map(|mesh| mesh.triangles.iter().flatten());
    corners.any(|corner| is_over(corner) && corner.z > tank.max[2] + 20.0 * size)
}

/// Refuses a shape that is out of all proportion to the tank, as when the two are in different units.
fn check_size(sph: &Sph, shape: &Geometry, region: &Region, moves: bool, key: &str) -> Result<()> {
    let spans = spans(sph, region);
    let ratio = region.bounds.size().norm() / sph.tank.size().norm();
    if shape.mesh.is_some() && ratio > 5.0 {
        let why = format!(
            "this mesh is far larger than the tank: {spans}. If it is in millimetres, set scale = 0.001"
        );
        return Err(Error::at_key(format!("{key}.mesh"), why));
    }
    if moves && (ratio.is_nan() || ratio > 100.0) {
        let why = format!(
            "a solid that moves is simulated whole, and this one is far larger than the tank: {spans}"
        );
        return Err(Error::at_key(key, why));
    }
    if shape.is_bed() && towers_over(&sph.tank, region) {
        let why = format!(
            "this bed rises far above the tank: {spans}. If it is in millimetres, set scale = 0.001"
        );
        return Err(Error::at_key(format!("{key}.bed"), why));
    }
    Ok(())
}

/// The part of a fluid or an obstacle that is in the tank, or all of one that `moves`. `key` is its path
/// in the scene. A box that reaches an outlet goes on through its buffer.
pub fn place(sph: &Sph, shape: &Geometry, moves: bool, key: &str) -> Result<Region> {
    let mut region = Region::of(&shape.solid(sph.dimensions, key)?, sph.dimensions);
    for face in
        sph.outlet.iter().map(|outlet| outlet.face).filter(|_| !moves && shape.mesh.is_none())
    {
        let beyond = (face.of(&region.bounds) - face.of(&sph.tank)) * face.outward().sum();
        if beyond >= 0.0 && region.mesh.is_none() {
            region.bounds = face.moved_out(region.bounds, sph.buffer_length());
        }
    }
    check_size(sph, shape, &region, moves, key)?;
    let mut bounds = sph.within_tank(&region.bounds).ok_or_else(|| {
        Error::at_key(key, format!("this shape is outside the tank: {}", spans(sph, &region)))
    })?;
    let shifts = sph.space().image_shifts(&region.bounds);
    for axis in (0..3).filter(|&axis| shifts.iter().any(|shift| shift[axis] != 0.0)) {
        (bounds.min[axis], bounds.max[axis]) = (region.bounds.min[axis], region.bounds.max[axis]);
    }
    Ok(if moves { region } else { Region { bounds, ..region } })
}

impl Sph {
    /// Lays the scene in its plane, if it is 2-D.
    pub fn flatten(&mut self) -> Result<()> {
        self.tank.require_volume(self.dimensions, "sph.tank")?;
        self.tank = self.tank.seen_in(self.dimensions);
        if self.dimensions == 2 && self.gravity[1] != 0.0 && self.gravity[2] == 0.0 {
            return Err(Error::at_key(
                "sph.gravity",
                "a 2-D scene lives in x and z, and z is up; move gravity from y to z",
            ));
        }
        if self.dimensions == 2 {
            (self.gravity[1], self.periodic[1]) = (0.0, false);
            self.fluid.iter_mut().for_each(|fluid| fluid.velocity[1] = 0.0);
            self.inlet.iter_mut().for_each(|inlet| inlet.velocity[1] = 0.0);
            self.obstacle.iter_mut().for_each(|obstacle| obstacle.rigid.flatten());
            self.lid_velocity[1] = 0.0;
            self.shake.iter_mut().for_each(|shake| shake.amplitude[1] = 0.0);
        }
        Ok(())
    }

    /// Checks and places the shapes.
    pub fn prepare_shapes(&mut self) -> Result<()> {
        self.flatten()?;
        self.check_keys()?;
        self.placed = PlacedShapes::of(self)?;
        let bounds = |regions: &[Region]| {
            regions.iter().flat_map(|region| self.within_tank(&region.bounds)).collect()
        };
        (self.summary.fluids, self.summary.solids) =
            (bounds(&self.placed.fluids), bounds(&self.placed.solids));
        let obstacles = self.obstacle.iter().zip(&self.placed.solids);
        self.solids = obstacles
            .map(|(obstacle, region)| drawn(self, &obstacle.shape, region))
            .collect::<Result<_>>()?;
        Ok(())
    }
}
