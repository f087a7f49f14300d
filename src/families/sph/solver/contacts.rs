//! Contacts of free bodies with the tank and with other solids, by Rapier.
//!
//! The device moves the bodies. The host reads their poses only when two could have come into contact, and corrects any
//! sub-interval in which they do. No contact is remembered from one sub-interval to the next, so a run resumes exactly.

use nalgebra::{Isometry3, UnitQuaternion};
use rapier3d_f64::math::{Matrix, Pose, Rotation};
use rapier3d_f64::parry::query::distance;
use rapier3d_f64::prelude::{
    CoefficientCombineRule, ColliderBuilder, GenericJointBuilder, JointAxesMask, MassProperties,
    PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, SharedShape,
};

use super::bodies::Bodies;
use super::structs::Body;
use crate::Result;
use crate::compute::Compute;
use crate::families::sph::Sph;
use crate::families::sph::keys::{Face, RigidBody};
use crate::geometry::{
    Frame, Mesh, Shape, Solid, Vec3, float3, from_parry, to_parry, triangle_mesh, xyz,
};

const USUAL_FRICTION: f64 = 0.5;

fn to_pose(motion: &Isometry3<f64>) -> Pose {
    Pose::from_parts(
        to_parry(motion.translation.vector),
        Rotation::from_array(motion.rotation.coords.into()),
    )
}

/// A solid's shape and its place. A mesh that moves freely collides as its convex hull.
fn shape_of(
    solid: &Solid,
    is_free: bool,
    dimensions: u32,
) -> Option<(SharedShape, Isometry3<f64>)> {
    let (scale, turn) =
        (solid.pose.scale, UnitQuaternion::from_rotation_matrix(&solid.pose.rotation));
    let at = |centre: Vec3, turn| Isometry3::from_parts(solid.pose.apply(centre).into(), turn);
    Some(match solid.shape {
        Shape::Cuboid(cuboid) => {
            let half = cuboid.size() * scale / 2.0;
            let depth = if dimensions == 2 { half.norm() } else { half.y };
            (SharedShape::cuboid(half.x, depth, half.z), at(cuboid.centre(), turn))
        }
        Shape::Ball { centre, radius } => (SharedShape::ball(radius * scale), at(centre, turn)),
        Shape::Cylinder { start, end, radius } => {
            let upright =
                UnitQuaternion::rotation_between(&Vec3::y(), &(end - start)).unwrap_or_default();
            (
                SharedShape::cylinder((end - start).norm() * scale / 2.0, radius * scale),
                at((start + end) / 2.0, turn * upright),
            )
        }
        _ => {
            let mesh = Mesh::of_shell(solid.surface().triangles);
            let mesh = triangle_mesh(&if dimensions == 2 {
                mesh.sliced(mesh.bounds().size().norm())
            } else {
                mesh
            })?;
            let hull = is_free.then(|| SharedShape::convex_hull(mesh.vertices())).flatten();
            (hull.unwrap_or_else(|| SharedShape::new(mesh)), Isometry3::identity())
        }
    })
}

struct Collider {
    tag: usize,
    shape: SharedShape,
    at_rest: Isometry3<f64>,
    /// A free body, and its friction.
    free: Option<(RigidBody, f64)>,
    is_hinged: bool,
}

pub struct Contacts {
    colliders: Vec<Collider>,
    frame: Frame,
    /// How far two solids can close in one sub-interval, at the speed of sound.
    most_approach: f64,
    /// The sub-intervals that are sure to pass without a contact.
    safe_intervals: u32,
}

impl Contacts {
    /// None unless a free body can hit something.
    pub fn of(sph: &Sph, frame: Frame, longest_dt: f64) -> Option<Self> {
        let collides = |index: &usize| sph.obstacle[*index].rigid.contact != Some(false);
        (0..sph.obstacle.len())
            .filter(collides)
            .find(|&index| sph.obstacle[index].rigid.is_free())?;
        let wall = |tag: u32, (shape, at_rest)| Collider {
            tag: tag as usize,
            shape,
            at_rest,
            free: None,
            is_hinged: false,
        };
        let is_wall = |&face: &Face| {
            let is_open =
                face == Face::ZMax && !sph.lid || face == Face::XMin && sph.paddle.is_some();
            !is_open && !sph.periodic[face.axis()] && sph.tank.size()[face.axis()] > 0.0
        };
        let faces = Face::ALL.into_iter().filter(is_wall).map(|face| {
            let place = Vec3::ith(face.axis(), face.of(&sph.tank));
            wall(Sph::TANK_TAG, (SharedShape::halfspace(to_parry(-face.outward())), place.into()))
        });
        let plate = sph.paddle_plate().map(|plate| Solid::in_place(Shape::Cuboid(plate)));
        let paddle = plate
            .and_then(|plate| shape_of(&plate, false, sph.dimensions))
            .map(|it| wall(Sph::PADDLE_TAG, it));
        let obstacles = (0..sph.obstacle.len()).filter(collides).filter_map(|index| {
            let (keys, body) = (&sph.obstacle[index].rigid, sph.rigid_body(index));
            let shape = shape_of(&sph.solids[index], body.is_some(), sph.dimensions)?;
            let free = body.map(|body| (body, keys.friction.unwrap_or(USUAL_FRICTION)));
            Some(Collider {
                free,
                is_hinged: keys.hinge.is_some(),
                ..wall(Sph::obstacle_tag(index), shape)
            })
        });
        let colliders = faces.chain(paddle).chain(obstacles).collect();
        Some(Self {
            colliders,
            frame,
            most_approach: sph.sound_speed() * longest_dt,
            safe_intervals: 0,
        })
    }

    /// Forces a check in the next sub-interval, since the bodies may have been moved.
    pub fn check_next_interval(&mut self) {
        self.safe_intervals = 0;
    }

    /// Corrects the bodies' states for any contacts. Call it after choosing a sub-interval and before the drift. `dt`
    /// reads the sub-interval's length.
    pub fn resolve(
        &mut self,
        on: &Compute,
        bodies: &Bodies,
        dt: impl FnOnce() -> Result<f64>,
    ) -> Result<()> {
        if self.safe_intervals > 0 {
            self.safe_intervals -= 1;
            return Ok(());
        }
        let mut states = on.read(&bodies.states)?;
        let mut moves = bodies.displacements(&states);
        // Everything is in the tank's own frame.
        moves[Sph::TANK_TAG as usize] = Isometry3::identity();
        let (least, near) = self.gaps(&moves);
        let has_changed = !near.is_empty() && self.collide(&near, &moves, &mut states, dt()?);
        self.safe_intervals = (least / self.most_approach - 2.0) as u32;
        match has_changed {
            true => on.write(&bodies.states, &states),
            false => Ok(()),
        }
    }

    /// The smallest gap between a free body and any other solid, and the colliders that could touch in this
    /// sub-interval.
    fn gaps(&self, moves: &[Isometry3<f64>]) -> (f64, Vec<&Collider>) {
        let poses: Vec<_> =
            self.colliders.iter().map(|it| to_pose(&(moves[it.tag] * it.at_rest))).collect();
        let boxes: Vec<_> = self
            .colliders
            .iter()
            .zip(&poses)
            .map(|(it, pose)| it.shape.compute_aabb(pose))
            .collect();
        let (mut least, mut is_near) = (f64::MAX, vec![false; poses.len()]);
        for (a, body) in self.colliders.iter().enumerate().filter(|(_, it)| it.free.is_some()) {
            for (b, other) in
                self.colliders.iter().enumerate().filter(|(b, it)| it.free.is_none() || *b > a)
            {
                let apart = (boxes[a].mins - boxes[b].maxs)
                    .max(boxes[b].mins - boxes[a].maxs)
                    .max_element();
                if apart < least.max(self.most_approach) {
                    let gap = distance(&poses[a], &*body.shape, &poses[b], &*other.shape)
                        .map_or(0.0, |it| it.distance);
                    least = least.min(gap);
                    [a, b].into_iter().for_each(|k| is_near[k] |= gap < self.most_approach);
                }
            }
        }
        (
            least,
            self.colliders
                .iter()
                .zip(is_near)
                .filter_map(|(it, is_near)| is_near.then_some(it))
                .collect(),
        )
    }

    /// Puts a solid in Rapier's world, at the velocity that it will drift at.
    fn insert(
        &self,
        world: &mut PhysicsWorld,
        it: &Collider,
        moved: &Isometry3<f64>,
        state: &Body,
        dt: f64,
    ) -> RigidBodyHandle {
        let reference = self.frame.leave(xyz(state.position));
        let spin = xyz(state.spin) + xyz(state.spin_rate) * dt / 2.0;
        let velocity_at = |point: Vec3| {
            xyz(state.velocity)
                + xyz(state.acceleration) * dt / 2.0
                + spin.cross(&(point - reference))
        };
        let collider =
            ColliderBuilder::new(it.shape.clone()).position(to_pose(&it.at_rest)).density(0.0);
        let Some((body, friction)) = it.free else {
            let builder = match it.tag == Sph::TANK_TAG as usize {
                true => RigidBodyBuilder::fixed(),
                false => RigidBodyBuilder::kinematic_velocity_based()
                    .linvel(to_parry(velocity_at(moved.translation.vector)))
                    .angvel(to_parry(spin)),
            };
            // A contact has the lesser friction of its two solids, which is then the free body's.
            let collider =
                collider.friction(f64::MAX).friction_combine_rule(CoefficientCombineRule::Min);
            return world.insert(builder.pose(to_pose(moved)), collider).0;
        };
        let inertia = Matrix::from_cols_array_2d(&body.inertia.into());
        let builder = RigidBodyBuilder::dynamic()
            .pose(to_pose(moved))
            .additional_mass_properties(MassProperties::with_inertia_matrix(
                to_parry(body.centre),
                body.mass,
                inertia,
            ))
            .linvel(to_parry(velocity_at(moved.rotation * body.centre + moved.translation.vector)))
            .angvel(to_parry(spin))
            .gyroscopic_forces_enabled(false);
        let handle = world.insert(builder, collider.friction(friction)).0;
        // A joint holds the locked axes too, since Rapier's own locks would leave it without friction.
        let axis = body.axes.column(body.axes.diagonal().imax()).into_owned();
        let (turn, turns) = match it.is_hinged {
            true => {
                (UnitQuaternion::rotation_between(&Vec3::x(), &axis).unwrap_or_default(), Vec3::x())
            }
            false => (UnitQuaternion::identity(), body.axes.diagonal()),
        };
        let is_locked = body.freedom.iter().chain(&turns).map(|&free| u8::from(free == 0.0));
        let locked =
            JointAxesMask::from_bits_truncate((0..).zip(is_locked).map(|(k, bit)| bit << k).sum());
        let frame = Isometry3::from_parts(reference.into(), turn);
        let joint = GenericJointBuilder::new(locked)
            .local_frame1(to_pose(&frame))
            .local_frame2(to_pose(&moved.inv_mul(&frame)));
        let ground = world.insert_body(RigidBodyBuilder::fixed());
        world.insert_impulse_joint(ground, handle, joint);
        handle
    }

    /// Changes the states of the bodies that touch, so that the device's drift takes them where Rapier's
    /// step does. It says whether there were any.
    fn collide(
        &self,
        near: &[&Collider],
        moves: &[Isometry3<f64>],
        states: &mut [Body],
        dt: f64,
    ) -> bool {
        let mut world = PhysicsWorld::new();
        world.gravity = to_parry(Vec3::zeros());
        let settings = &mut world.integration_parameters;
        (settings.dt, settings.max_ccd_substeps, settings.num_internal_pgs_iterations) =
            (dt, 0, 12);
        (settings.num_solver_iterations, settings.friction_in_bias_pass) = (1, true);
        // A contact is as stiff as the sub-interval allows.
        settings.contact_softness.natural_frequency = 0.25 / dt;
        settings.static_contact_softness = settings.contact_softness;
        (settings.normalized_allowed_linear_error, settings.normalized_prediction_distance) =
            (0.01 * self.most_approach, self.most_approach);
        let handles: Vec<_> = near
            .iter()
            .map(|it| self.insert(&mut world, it, &moves[it.tag], &states[it.tag], dt))
            .collect();
        world.step();
        let mut has_changed = false;
        for (it, handle) in near.iter().zip(handles) {
            let after = &world.bodies[handle];
            let is_pushed = world
                .contact_pairs_with(after.colliders()[0])
                .any(|pair| pair.total_impulse_magnitude() > 0.0);
            let Some((body, _)) = it.free.filter(|_| is_pushed) else { continue };
            let (state, reference) =
                (&mut states[it.tag], after.position().transform_point(to_parry(body.reference)));
            let velocity =
                from_parry(after.velocity_at_point(reference)).component_mul(&body.freedom);
            let (spin, before) = (body.axes * from_parry(after.angvel()), xyz(state.position));
            let shift = self.frame.enter(from_parry(reference)) - velocity * dt - before;
            state.position = float3(before + shift.component_mul(&body.freedom));
            state.orientation = (Rotation::from_scaled_axis(to_parry(-spin * dt))
                * *after.rotation())
            .to_array()
            .map(|it| it as f32);
            state.velocity = float3(velocity - xyz(state.acceleration) * dt / 2.0);
            state.spin = float3(spin - xyz(state.spin_rate) * dt / 2.0);
            has_changed = true;
        }
        has_changed
    }
}
