//! The renderer against the reference, on random lit, textured and translucent triangles.

use proptest::{array::uniform3, collection::vec, prelude::*};
use rastrum::{
    Camera, Engine, LightKind, LightSource, Map, Material, Mesh, Projection, SceneSettings, Settings,
    Texture, Transform, TriangleMesh,
    glam::{DVec3, I64Vec2, UVec2, Vec3},
};

use crate::{
    reference::{
        Light, Scene, Triangle, Vertex, {self},
    },
    support::seeded,
};

fn within(low: f64, high: f64) -> impl Strategy<Value = DVec3> {
    uniform3(low..high).prop_map(DVec3::from)
}

fn triangle() -> impl Strategy<Value = Triangle> {
    let corner = (within(-1.0, 1.0), within(-0.4, 0.4), within(0.1, 1.0));
    let alpha = prop_oneof![Just(1.0), 0.2..0.9];
    (within(-1.0, 1.0), 0.3..2.5_f64, uniform3(corner), alpha, any::<bool>())
        .prop_map(|(middle, size, corners, alpha, double_sided)| {
            let [a, b, c]: [DVec3; 3] = corners.map(|corner| middle - DVec3::Z * 5.0 + corner.0 * size);
            let face_normal = (b - a).cross(c - a).normalize();
            let corners = std::array::from_fn(|k| {
                let (_, tilt, color) = corners[k];
                let position = [a, b, c][k];
                Vertex {
                    position,
                    normal: (face_normal + tilt).normalize(),
                    uv: 0.5 * position.truncate(),
                    color,
                }
            });
            Triangle { corners, alpha, double_sided }
        })
        .prop_filter(
            "the reference has no mip levels, which a face needs when it is seen edge-on",
            |triangle| {
                let [a, b, c] = triangle.corners.map(|corner| corner.position);
                [a, b, c]
                    .iter()
                    .all(|corner| corner.normalize().dot((b - a).cross(c - a).normalize()).abs() > 0.2)
            },
        )
}

fn scene() -> impl Strategy<Value = Scene> {
    let light = prop_oneof![
        (within(-1.0, 1.0), within(0.2, 0.8))
            .prop_map(|(lean, power)| Light::Directional { direction: lean - DVec3::Z * 1.5, power }),
        (within(-1.0, 1.0), within(3.0, 15.0)).prop_map(|(position, power)| Light::Point { position, power }),
    ];
    (vec(triangle(), 1..12), vec(light, 1..4), vec(within(0.2, 1.0), 16), 0.0..0.5, 4.0..80.0).prop_map(
        |(triangles, lights, texels, specular, shininess)| Scene {
            size: I64Vec2::new(200, 150),
            fov: 50.0,
            background: DVec3::new(0.1, 0.2, 0.3),
            ambient: DVec3::splat(0.1),
            lights,
            triangles,
            texture: reference::Texture { side: 4, texels },
            specular,
            shininess,
        },
    )
}

/// The same scene for the real renderer.
fn engine(scene: &Scene) -> Engine {
    let mut engine = Engine::new(scene.size.x as u32, scene.size.y as u32);
    let projection = Projection::Perspective { fov: scene.fov as f32 };
    engine.world.insert_resource(Camera { projection, ..Camera::looking(Vec3::ZERO, Vec3::NEG_Z) });
    let settings = Settings {
        background: scene.background.as_vec3().extend(1.0),
        ambient: scene.ambient.as_vec3(),
        ..Settings::default()
    };
    engine.world.insert_resource(SceneSettings(settings));
    for light in &scene.lights {
        let (kind, position, power) = match *light {
            Light::Directional { direction, power } => {
                (LightKind::Directional { direction: direction.as_vec3() }, DVec3::ZERO, power)
            }
            Light::Point { position, power } => (LightKind::Point, position, power),
        };
        let place = Transform { translation: position.as_vec3(), ..Transform::default() };
        engine.world.spawn((LightSource { color: power.as_vec3(), ..LightSource::new(kind) }, place));
    }
    let texture = Texture::from_fn(UVec2::splat(4), |x, y| {
        scene.texture.texels[(4 * y + x) as usize].as_vec3().extend(1.0)
    });
    let map = Map::new(texture);
    for &Triangle { corners, alpha, double_sided } in &scene.triangles {
        let mut mesh = TriangleMesh { triangles: vec![[0, 1, 2]], ..TriangleMesh::default() };
        for Vertex { position, normal, uv, color } in corners {
            mesh.push_vertex(rastrum::Vertex {
                position: position.as_vec3(),
                normal: normal.as_vec3(),
                uv: Some(uv.as_vec2()),
                color: Some(color.as_vec3().extend(1.0)),
            });
        }
        let material = Material {
            alpha: alpha as f32,
            double_sided,
            texture: Some(map.clone()),
            specular: Vec3::splat(scene.specular as f32),
            shininess: scene.shininess as f32,
            ..Material::default()
        };
        engine.world.spawn((Mesh::from(mesh), material));
    }
    engine
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn the_picture_is_the_reference_renderers(scene in scene()) {
        let mut engine = engine(&scene);
        let pixels = engine.render(0.0).pixels().iter().zip(reference::render(&scene));
        let differing = pixels.filter(|(ours, wanted)| (0..3).any(|k| ours[k].abs_diff(wanted[k]) > 1)).count();
        // Rounding decides a few pixels: on an edge, where two triangles cross, and where a highlight ends.
        prop_assert!(differing <= 10, "{differing} of 30,000 pixels differ");
    }
}
