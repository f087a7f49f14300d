//! Turning the tank and its obstacles into wall particles.

use super::Sph;
use super::lattice::Lattice;
use super::parts::{Region, Regions};
use super::plan::wrapped;
use crate::geometry::Vec3;

/// What a wall particle belongs to, as `cl/sph/water.cl` has it.
const TANK_TAG: u32 = 0;
const PADDLE_TAG: u32 = 1;
pub fn obstacle_tag(index: usize) -> u32 {
    2 + index as u32
}

/// A wall particle.
pub struct WallParticle {
    pub position: Vec3,
    pub volume: f64,
    pub tag: u32,
}

impl WallParticle {
    pub fn is_paddle(&self) -> bool {
        self.tag == PADDLE_TAG
    }
}

/// A solid needs this many layers of particles to bear a steady pressure.
pub fn least_thickness(sph: &Sph, spacing: f64) -> f64 {
    ((2.0 * sph.smoothing).ceil() - 1.0).max(2.0) * spacing
}

/// How far each face of an obstacle must move out for it to hold water. Only boxes are thickened.
pub fn thickening(sph: &Sph, solid: &Region, spacing: f64) -> Vec3 {
    Vec3::from_fn(|axis, _| {
        let (bounds, side) = (solid.bounds, solid.bounds.size()[axis]);
        // A side against the tank has the tank's wall behind it.
        let is_backed = !sph.periodic[axis]
            && (bounds.min[axis] <= sph.tank.min[axis]
                || bounds.max[axis] >= sph.interior().max[axis]);
        let is_thickened =
            side > 0.0 && side < sph.tank.size()[axis] && solid.mesh.is_none() && !is_backed;
        if is_thickened { (least_thickness(sph, spacing) - side).max(0.0) / 2.0 } else { 0.0 }
    })
}

/// The obstacles as they are simulated: thickened, and carried round periodic faces.
pub fn solids(sph: &Sph, spacing: f64) -> Regions {
    let thickened = sph.plan.solids.iter().map(|solid| Region {
        bounds: solid.bounds.grown(thickening(sph, solid, spacing)),
        ..solid.clone()
    });
    wrapped(sph, thickened.enumerate())
}

impl Region {
    /// A box is filled exactly. Other shapes take their sites from the tank's lattice.
    pub fn lattice(&self, sph: &Sph, spacing: f64) -> Lattice {
        match &self.mesh {
            None => Lattice::filling(&self.bounds, spacing),
            Some(mesh) => Lattice::filling(&sph.tank, spacing).moved_to(&self.bounds).within(mesh),
        }
    }
}

/// Walls are as deep as the kernel reaches, so that fluid at a face has a full neighbourhood.
fn lattices(sph: &Sph) -> Vec<(Lattice, u32)> {
    let (spacing, depth) = (sph.spacing(), 2.0 * sph.h());
    let (inner, solids) = (Lattice::filling(&sph.tank, spacing), solids(sph, spacing));
    let (mut below, mut above) =
        (Vec3::repeat(depth), Vec3::new(depth, depth, if sph.lid { depth } else { 0.0 }));
    (0..3)
        .filter(|&axis| sph.periodic[axis])
        .for_each(|axis| (below[axis], above[axis]) = (0.0, 0.0));
    let (mut hollow, mut lattices) = (sph.tank, Vec::new());
    if sph.paddle.is_some() {
        // The paddle is the end wall, sliding in a channel that goes on behind it. An obstacle that
        // touches it, such as a raised bed, goes on too, and the paddle slides over that.
        (below.x, hollow.min[0]) = (depth + sph.paddle_amplitude(), f64::NEG_INFINITY);
        let is_open =
            inner.clone().outside(solids.all.iter().map(|(_, solid)| solid), 0.0).open_rows();
        let behind = |length: f64| {
            inner.clone().extended(Vec3::x() * length, Vec3::zeros()).without([sph.tank])
        };
        lattices.push((behind(depth).with_rows(|row| is_open[row]), PADDLE_TAG));
        lattices.push((behind(below.x).with_rows(|row| !is_open[row]), TANK_TAG));
    }
    lattices.push((inner.extended(below, above).without([hollow]), TANK_TAG));
    for (place, (obstacle, solid)) in solids.all.iter().enumerate() {
        let core = solid.bounds.grown(Vec3::repeat(-depth - spacing / 2.0)).seen_in(sph.dimensions);
        let lattice = solid
            .lattice(sph, spacing)
            .without((core.size().min() >= 0.0 && solid.mesh.is_none()).then_some(core));
        let earlier = solids.near(&solid.bounds, spacing).filter(|&(other, _)| other < place);
        lattices
            .push((lattice.outside(earlier.map(|(_, other)| other), 0.0), obstacle_tag(*obstacle)));
    }
    lattices
}

pub fn count(sph: &Sph) -> usize {
    lattices(sph).iter().map(|(lattice, _)| lattice.count()).sum()
}

pub fn particles(sph: &Sph) -> Vec<WallParticle> {
    let lattices = lattices(sph);
    let wall_particles = lattices.iter().flat_map(|&(ref l, tag)| {
        l.sites().map(move |position| WallParticle { position, volume: l.cell_volume(), tag })
    });
    wall_particles.collect()
}
