//! Frames a scene whose clips play, so that all of their motion stays in the picture.

use bevy_ecs::{prelude::*, system::SystemState};
use glam::{Affine3A, IVec3, Vec3};

use super::transform::{FramedMeshes, posing_systems};
use crate::{
    ecs::{Animation, Camera, Clock, Playing, Viewport, longest_period},
    geometry::{Geometry, Subject, Topology, TriangleMesh},
};

/// How many moments of each second are tried, and the fewest and the most in all.
const RATE: f32 = 12.0;
const MOMENTS: (usize, usize) = (24, 96);

pub fn is_due(camera: Res<Camera>, animations: Query<&Animation>) -> bool {
    camera.framing.is_some() && animations.iter().any(|animation| animation.playing != Playing::Nothing)
}

/// Poses the scene at many moments, and frames the outermost vertices of them all.
pub fn frame_clips(world: &mut World) {
    let period = longest_period(world);
    let moments = ((period * RATE) as usize).clamp(MOMENTS.0, MOMENTS.1);
    let now = *world.resource::<Clock>();
    let mut posing = Schedule::default();
    posing.add_systems(posing_systems());
    let mut meshes = SystemState::<FramedMeshes>::new(world);

    let mut outermost = TriangleMesh { topology: Topology::Points, ..TriangleMesh::default() };
    for moment in 0..=moments {
        world.resource_mut::<Clock>().seconds = f64::from(period) * moment as f64 / moments as f64;
        posing.run(world);
        let Ok(meshes) = meshes.get(world) else { continue };
        let placed = meshes.placed();
        let subject = Subject::new(&placed);
        let vertices = directions()
            .filter(|_| !placed.is_empty())
            .map(|along| subject.farthest(subject.bounds.center(), along).1);
        outermost.positions.extend(vertices);
    }
    world.insert_resource(now);
    posing.run(world);

    outermost.triangles = (0..outermost.positions.len() as u32).map(|point| [point; 3]).collect();
    let swept = Geometry::new(outermost);
    let size = world.resource::<Viewport>().0;
    let mut camera = world.resource_mut::<Camera>();
    if let Some(framing) = camera.framing.take_if(|_| swept.triangle_count() > 0) {
        framing.fit(&mut camera, size, &Subject::whole(&[(&swept, Affine3A::IDENTITY)]));
    }
}

/// The 98 points on the surface of a cube of 5 x 5 x 5. Every direction is within 20 degrees of one.
fn directions() -> impl Iterator<Item = Vec3> {
    let points = (0..125).map(|k| IVec3::new(k % 5, k / 5 % 5, k / 25) - 2);
    points.filter(|point| point.abs().max_element() == 2).map(|point| point.as_vec3())
}
