//! The light, the camera and the legend around a grid that is opened on its own.

use glam::{DVec2, Vec3, Vec3Swizzles, Vec4};

use super::{
    SceneOptions,
    legend::add_legend,
    prepared::{Node, Scene},
};
use crate::{
    ecs::{Camera, Framing, Projection},
    load::Relief,
    shade::{LightKind, LightSource},
    texture::srgb,
};

/// `owner` is the node that the relief's model hangs from.
pub fn surround(scene: &mut Scene, relief: &Relief, owner: usize, options: &SceneOptions) {
    let is_map = options.relief.map;
    let has_legend = options.relief.legend.unwrap_or(!is_map);
    // Maps are lit from the north-west, or the eye takes their hills for hollows.
    let (azimuth, altitude) = options.sun.unwrap_or(if is_map { (315.0, 45.0) } else { (300.0, 25.0) });
    let (sun, ambient) = if options.color.is_some() {
        // A hillshade: no slope is brighter than its colour.
        (Vec3::splat(0.92), Vec3::splat(0.08))
    } else if is_map || options.relief.drape.is_some() {
        // Level ground has just its own colour.
        (Vec3::splat(0.7 / libm::sinf(altitude.to_radians()).max(0.2)), Vec3::splat(0.3))
    } else {
        (srgb(1.0, 0.97, 0.92) * 1.35, srgb(0.42, 0.45, 0.53))
    };
    let light =
        LightSource { shadows: true, color: sun, ..LightSource::new(LightKind::sun(azimuth, altitude)) };
    scene.add(Node { light: Some(Box::new(light)), ..Node::default() });
    scene.settings.ambient = ambient;

    if is_map {
        scene.camera = camera_above(relief, relief.footprint());
        scene.settings.background = if has_legend { Vec4::ONE } else { Vec4::ZERO };
    } else {
        scene.camera.framing =
            Some(Framing { azimuth: Some(15.0), elevation: Some(36.0), ..Framing::default() });
    }
    if has_legend {
        let keyed =
            Relief { palette: relief.palette.clone().filter(|_| options.color.is_none()), ..relief.clone() };
        let given = options.background.map(|color| srgb(color.x, color.y, color.z).extend(color.w));
        add_legend(scene, &keyed, owner, given.unwrap_or(scene.settings.background));
    }
    scene.contents.reliefs.push(relief.clone());
}

/// Looks straight down on the ground between two corners, with north up.
pub fn camera_above(relief: &Relief, [north_west, south_east]: [DVec2; 2]) -> Camera {
    let size = (south_east - north_west).as_vec2();
    let target = north_west.midpoint(south_east).as_vec2().extend(relief.levels.1).xzy();
    Camera {
        projection: Projection::Canvas { size },
        ..Camera::looking(target + Vec3::Y * size.max_element(), target)
    }
}
