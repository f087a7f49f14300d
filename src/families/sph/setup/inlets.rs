//! The blocks of moving wall particles that stand for inlets.

use crate::families::sph::Sph;
use crate::families::sph::keys::Inlet;
use crate::families::sph::sampling::{Lattice, SolidParts, WallParticle};
use crate::geometry::{Cuboid, Vec3, perpendiculars};

/// One line of an inlet's particles along its flow.
struct Lane {
    /// Where it crosses the inlet's plane.
    place: Vec3,
    area: f64,
    /// Its speed relative to the other lanes, from the inlet's profile.
    speed: f64,
}

impl Sph {
    /// The boxes that are cut out of the tank's walls to make room for inlets.
    pub fn wall_cutouts_for_inlets(&self) -> impl Iterator<Item = Cuboid> {
        let hole = |inlet: &Inlet| Some(inlet.face?.moved_out(self.mouth_of(inlet), f64::INFINITY));
        self.inlet.iter().filter_map(hole)
    }

    fn lanes(&self, inlet: &Inlet) -> Vec<Lane> {
        let (mouth, spacing) = (self.mouth_of(inlet), self.spacing());
        if let Some(disc) = inlet.disc {
            let (across, along) = match self.dimensions {
                2 => (inlet.normal().cross(&Vec3::y()), Vec3::zeros()),
                _ => perpendiculars(inlet.normal()),
            };
            let square = Vec3::new(disc.radius, disc.radius * along.norm(), 0.0);
            let sites = Lattice::filling(&Cuboid::new(-square, square), spacing);
            let sites: Vec<_> = sites.sites().filter(|site| site.norm() < disc.radius).collect();
            let area = if self.dimensions == 2 { 2.0 } else { std::f64::consts::PI * disc.radius }
                * disc.radius;
            let lane = |site: &Vec3| Lane {
                place: mouth.centre() + across * site.x + along * site.y,
                area: area / sites.len() as f64,
                speed: inlet.profile.speed_at(site.norm() / disc.radius),
            };
            return sites.iter().map(lane).collect();
        }
        let has_surface = inlet.face.is_some() && !(self.lid && mouth.max[2] == self.tank.max[2]);
        let speed_at = |place: Vec3| {
            let walled = (0..3).filter(|&axis| mouth.size()[axis] > 0.0 && !self.periodic[axis]);
            let ways = walled.map(|axis| {
                let part = (place[axis] - mouth.min[axis]) / mouth.size()[axis];
                if axis == 2 && has_surface { 1.0 - part } else { (2.0 * part - 1.0).abs() }
            });
            ways.map(|way| inlet.profile.speed_at(way)).product()
        };
        let sites = Lattice::filling(&mouth, spacing);
        sites
            .sites()
            .map(|place| Lane { place, area: sites.cell_volume(), speed: speed_at(place) })
            .collect()
    }

    /// How many particles an inlet has in each lane, and the step from one to the next. Each then has a
    /// fluid particle's volume, so that the discharge is exact.
    fn lane_steps(&self, inlet: &Inlet) -> (usize, Vec3) {
        let (flow, area) = (Vec3::from(inlet.velocity), self.lanes(inlet)[0].area);
        let thickness = self.summary.volume / area;
        (
            (2.0 * self.h() / thickness - 0.01).ceil() as usize,
            flow * thickness / flow.dot(&inlet.normal()),
        )
    }

    /// The length of an inlet's block, along its flow.
    pub fn inlet_length(&self, inlet: &Inlet) -> f64 {
        let (count, step) = self.lane_steps(inlet);
        count as f64 * step.norm()
    }

    /// An inlet's particles. Those of the lanes that a solid blocks stand still, as a wall.
    pub fn inlet_particles(
        &self,
        inlet: &Inlet,
        tag: u32,
        solids: &SolidParts,
    ) -> Vec<WallParticle> {
        let (mut lanes, (count, step)) = (self.lanes(inlet), self.lane_steps(inlet));
        lanes
            .iter_mut()
            .filter(|lane| solids.contain(lane.place + step / 2.0))
            .for_each(|lane| lane.speed = 0.0);
        let open = || lanes.iter().map(|lane| lane.speed).filter(|&speed| speed > 0.0);
        let unit = Vec3::from(inlet.velocity).norm() * open().count() as f64
            / open().sum::<f64>().max(f64::MIN_POSITIVE);
        let particles = lanes.iter().flat_map(|lane| {
            (0..count).map(move |k| WallParticle {
                speed: lane.speed * unit,
                ..WallParticle::new(lane.place - step * (k as f64 + 0.5), self.summary.volume, tag)
            })
        });
        particles.collect()
    }
}
