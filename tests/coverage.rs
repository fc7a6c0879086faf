//! Which samples a triangle covers, and which triangle is in front.

use proptest::prelude::*;
use rastrum::{
    glam::{DVec2, DVec3, I64Vec2, Vec2, Vec3, Vec4},
    *,
};

use crate::{reference, support::*};

/// Two tiles each way, the second ones cut short.
const SIZE: (u32, u32) = (150, 134);

fn engine(antialias: Antialias, camera: Camera) -> Engine {
    let mut engine = Engine::new(SIZE.0, SIZE.1);
    engine.world.insert_resource(camera);
    engine.world.insert_resource(SceneSettings(Settings {
        antialias,
        color_space: ColorSpace::Display,
        ..Settings::default()
    }));
    engine
}

/// World x and -y are pixels from the top left corner.
fn pixel_camera() -> Camera {
    let middle = Vec3::new(SIZE.0 as f32 / 2.0, SIZE.1 as f32 / -2.0, 0.0);
    Camera {
        projection: Projection::Orthographic { height: SIZE.1 as f32 },
        ..Camera::looking(middle + Vec3::Z, middle)
    }
}

fn unlit(alpha: f32) -> Material {
    Material { shading: Shading::Unlit, double_sided: true, alpha, ..Material::default() }
}

/// A mesh whose triangle k has a red of 4 * (k + 1), which four samples average exactly.
fn numbered(triangles: &[[Vec3; 3]]) -> Mesh {
    let mut mesh = TriangleMesh::default();
    for (triangle, number) in triangles.iter().zip(1..) {
        let color = Some(Vec4::new((4 * number) as f32 / 255.0, 0.0, 0.0, 1.0));
        let corners = triangle.map(|corner| mesh.push_vertex(Vertex { color, ..Vertex::at(corner) }));
        mesh.triangles.push(corners);
    }
    mesh.into()
}

fn antialias() -> impl Strategy<Value = Antialias> {
    prop_oneof![Just(Antialias::Off), Just(Antialias::Msaa4)]
}

/// Corners in 256ths of a pixel. Coarse grids put many samples exactly on edges.
fn snapped_triangle() -> impl Strategy<Value = [I64Vec2; 3]> {
    let reach = prop::sample::select(vec![100, 600, 5000, 16_000, 40_000, 2_500_000]);
    let grid = prop::sample::select(vec![1, 32, 128]);
    (0..40_000_i64, 0..35_000_i64, reach, grid, any::<[[i16; 2]; 3]>()).prop_map(
        |(x, y, reach, grid, offsets)| {
            offsets.map(|[dx, dy]| {
                (I64Vec2::new(x, y) + I64Vec2::new(dx.into(), dy.into()) * reach / 32768) / grid * grid
            })
        },
    )
}

/// Triangles of every size, in front of the eye, behind it and across it.
fn wild_triangle() -> impl Strategy<Value = [Vec3; 3]> {
    let size = prop::sample::select(vec![0.0, 1e-6, 0.05, 1.0, 5.0, 300.0]);
    let point = || prop::array::uniform3(-1.0..1.0_f32).prop_map(Vec3::from);
    (point(), size, prop::array::uniform3(point()))
        .prop_map(|(at, size, corners)| corners.map(|corner| at * 3.0 - Vec3::Z * 2.0 + corner * size))
}

/// The first triangle on the ray from the origin through (x, y, -1), between two depths.
///
/// The outer `None` means that two are too close to tell apart.
fn first_hit(triangles: &[[Vec3; 3]], through: DVec2, near: f64, far: f64) -> Option<Option<usize>> {
    let ray = through.extend(-1.0);
    let depth = |triangle: &[Vec3; 3]| {
        let [a, b, c]: [DVec3; 3] = triangle.map(|corner| corner.as_dvec3());
        let volumes = [b.cross(c), c.cross(a), a.cross(b)].map(|normal| normal.dot(ray));
        let depth = a.dot(b.cross(c)) / volumes.iter().sum::<f64>();
        let inside = volumes.iter().all(|&volume| volume > 0.0) || volumes.iter().all(|&volume| volume < 0.0);
        (inside && (near..far).contains(&depth)).then_some(depth)
    };
    let mut hits: Vec<_> = triangles
        .iter()
        .enumerate()
        .filter_map(|(index, triangle)| Some((depth(triangle)?, index)))
        .collect();
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    match hits[..] {
        [first, second, ..] if second.0 < first.0 * 1.001 => None,
        _ => Some(hits.first().map(|hit| hit.1)),
    }
}

/// The sample positions of 4x multisampling, in eighths of a pixel.
const MSAA: [(i64, i64); 4] = [(3, 1), (7, 3), (1, 5), (5, 7)];

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn coverage_and_ties_match_the_integer_reference(triangles in prop::collection::vec(snapped_triangle(), 1..60), antialias in antialias()) {
        let mut engine = engine(antialias, pixel_camera());
        let in_world = |corner: I64Vec2| Vec3::new(corner.x as f32, -corner.y as f32, 0.0) / 256.0;
        engine.world.spawn((numbered(&triangles.iter().map(|triangle| triangle.map(in_world)).collect::<Vec<_>>()), unlit(1.0)));
        let picture = engine.render(0.0);
        let samples = if antialias == Antialias::Off { [(4, 4); 4] } else { MSAA };
        for (x, y) in (0..SIZE.0).flat_map(|x| (0..SIZE.1).map(move |y| (x, y))) {
            let number = |(dx, dy): (i64, i64)| {
                let point = I64Vec2::new(8 * i64::from(x) + dx, 8 * i64::from(y) + dy) * 32;
                triangles.iter().rposition(|&triangle| reference::covers(triangle, point)).map_or(0, |index| index as u8 + 1)
            };
            prop_assert_eq!(picture.pixel(x, y)[0], samples.map(number).iter().sum::<u8>(), "at {}, {}", x, y);
        }
    }

    #[test]
    fn clipping_and_depth_match_the_ray_caster(triangles in prop::collection::vec(wild_triangle(), 1..12)) {
        let projection = Projection::Perspective { fov: 90.0 };
        let mut engine = engine(Antialias::Off, Camera { projection, near: Some(0.3), far: Some(40.0), ..Camera::looking(Vec3::ZERO, Vec3::NEG_Z) });
        engine.world.spawn((numbered(&triangles), unlit(1.0)));
        let picture = engine.render(0.0);
        for (x, y) in (0..SIZE.0).step_by(3).flat_map(|x| (0..SIZE.1).step_by(3).map(move |y| (x, y))) {
            // Snapping moves edges slightly, so only pixels clear of any edge are certain.
            let hits = [(0.45, 0.45), (0.55, 0.45), (0.45, 0.55), (0.55, 0.55), (0.5, 0.5)].map(|(dx, dy)| {
                let through = DVec2::new(f64::from(x) + dx - 75.0, 67.0 - f64::from(y) - dy) / 67.0;
                first_hit(&triangles, through, 0.3, 40.0)
            });
            if let Some(hit) = hits[0].filter(|_| hits.iter().all(|hit| *hit == hits[0])) {
                prop_assert_eq!(picture.pixel(x, y)[0], hit.map_or(0, |index| 4 * (index as u8 + 1)), "at {}, {}", x, y);
            }
        }
    }

    #[test]
    fn a_jittered_mesh_covers_each_sample_once(
        cell in prop::sample::select(vec![2.5, 9.0, 70.0, 150.0, 20_000.0_f32]),
        jitter in prop::collection::vec(prop::array::uniform2(-0.24..0.24_f32), 97),
        antialias in antialias(),
    ) {
        let side = (160.0 / cell) as u32 + 3;
        let mut mesh = TriangleMesh::default();
        for index in 0..side * side {
            let at = (Vec2::new((index % side) as f32, (index / side) as f32) + Vec2::from(jitter[index as usize % 97]) - 0.5) * cell;
            mesh.push_vertex(Vertex::at(Vec3::new(at.x, -at.y, 0.0)));
            if index % side > 0 && index >= side {
                mesh.push_polygon(&[index, index - side, index - side - 1, index - 1]);
            }
        }
        let mut engine = engine(antialias, pixel_camera());
        engine.world.spawn((Mesh::from(mesh), unlit(0.4)));
        // A gap would be darker than 0.4 * 255, and an overlap brighter.
        prop_assert_eq!(count(engine.render(0.0), |pixel| pixel[0] != 102), 0);
    }

    #[test]
    fn a_camera_inside_a_closed_mesh_sees_no_background(
        eye in prop::array::uniform3(-0.24..0.24_f32),
        target in prop::array::uniform3(1.0..2.0_f32),
        segments in prop::sample::select(vec![8, 40, 300]),
        antialias in antialias(),
    ) {
        let projection = Projection::Perspective { fov: 130.0 };
        let mut engine = engine(antialias, Camera { projection, ..Camera::looking(eye.into(), target.into()) });
        engine.world.spawn((Mesh::from(TriangleMesh::sphere(segments)), unlit(1.0)));
        prop_assert_eq!(count(engine.render(0.0), |pixel| pixel[0] != 255), 0);
    }

    #[test]
    fn absurd_coordinates_draw_alike_on_every_level_and_spare_their_neighbours(
        corners in prop::array::uniform9(prop::sample::select(vec![0.0, 1.0, -2.0, 1e-38, 1e9, -1e20, 3e38, -3e38, f32::INFINITY, f32::NAN])),
        shading in prop::sample::select(vec![Shading::Unlit, Shading::Wireframe]),
    ) {
        let absurd = [0, 3, 6].map(|k| Vec3::from_slice(&corners[k..]) - Vec3::Z * 4.0);
        let mut engine = engine(Antialias::Msaa4, Camera { near: Some(0.5), ..Camera::looking(Vec3::ZERO, Vec3::NEG_Z) });
        engine.world.spawn((numbered(&[absurd]), Material { shading, ..unlit(1.0) }));
        let in_front = [Vec3::new(-0.1, -0.1, -0.5001), Vec3::new(0.1, -0.1, -0.5001), Vec3::new(0.0, 0.1, -0.5001)];
        engine.world.spawn((numbered(&[absurd.map(|_| Vec3::NAN), in_front]), unlit(1.0)));
        let best = engine.render(0.0).clone();
        prop_assert_eq!(best.pixel(75, 67)[0], 8);
        for level in SimdLevel::available() {
            prop_assert!(*engine.set_simd(level).render(0.0) == best, "{} differs", level);
        }
    }
}

#[test]
fn samples_on_an_edge_belong_to_the_top_and_left() {
    let square =
        "mesh: Plane, transform: (rotation: (90, 0, 0), scale: (3, 1, 5)), material: (shading: Unlit)";
    let picture = draw(&format!("{FACING}, entities: [({square})]"), 6, 8);
    assert_eq!(
        sketch(&picture),
        ["......", ".###..", ".###..", ".###..", ".###..", ".###..", "......", "......"]
    );
}

#[test]
fn slivers_far_thinner_than_a_pixel_keep_the_colour_of_their_place() {
    // Red rises by two steps a pixel downwards. Strips are cut into needles, or fanned into flat triangles.
    let needles = [[(0, 0), (0, 2), (1, 2)], [(1, 2), (1, 0), (0, 0)]];
    let flat = [[(0, 0), (0, 2), (1, 1)], [(1, 0), (0, 0), (1, 1)], [(1, 1), (0, 2), (1, 2)]];
    for strip in [&needles[..], &flat] {
        let mut mesh = TriangleMesh::default();
        for (left, triangle) in (0..320).flat_map(|left| strip.iter().map(move |triangle| (left, triangle))) {
            let corners = triangle.map(|(x, y)| {
                let color = Some(Vec4::new(y as f32 * 120.0 / 255.0, 0.0, 0.0, 1.0));
                let at = Vec3::new((left + x) as f32 / 32.0, y as f32 * -60.0, 0.0);
                mesh.push_vertex(Vertex { color, ..Vertex::at(at) })
            });
            mesh.triangles.push(corners);
        }
        let mut engine = engine(Antialias::Msaa4, pixel_camera());
        engine.world.spawn((Mesh::from(mesh), unlit(1.0)));
        let picture = engine.render(0.0);
        for (x, y) in (0..10).flat_map(|x| (0..120).map(move |y| (x, y))) {
            assert_eq!(u32::from(picture.pixel(x, y)[0]), 2 * y + 1, "at {x}, {y}");
        }
    }
}

#[test]
fn a_wireframe_draws_a_polygons_outline_without_its_diagonal() {
    let square = "mesh: Plane, transform: (rotation: (90, 0, 0), scale: (5.2, 1, 5.2)), material: (shading: Wireframe)";
    let picture = draw(&format!("{FACING}, entities: [({square})]"), 8, 8);
    assert_eq!(
        sketch(&picture),
        ["........", ".######.", ".#....#.", ".#....#.", ".#....#.", ".#....#.", ".######.", "........"]
    );
}

#[test]
fn back_faces_are_culled_and_a_mirroring_transform_keeps_the_outside_out() {
    let lit = |transform: &str, material: &str| {
        let entity =
            format!("(mesh: Plane, transform: ({transform}), material: (shading: Unlit, {material}))");
        draw(&format!("{FACING}, entities: [{entity}]"), 8, 8).pixel(4, 4)[0] > 0
    };
    assert!(lit("rotation: (90, 0, 0), scale: (-9, 1, 9)", ""));
    assert!(!lit("rotation: (-90, 0, 0), scale: (9, 1, 9)", ""));
    assert!(lit("rotation: (-90, 0, 0), scale: (9, 1, 9)", "double_sided: true"));
}

#[test]
fn the_later_triangle_wins_a_tie_across_meshlets() {
    // Packing reorders these by position, and they all overlap in the middle.
    let spoke = |k: usize| {
        let heading = Vec2::from_angle(k as f32 * 2.4);
        [heading * 60.0, -heading * 5.0 + heading.perp() * 5.0, -heading * 5.0 - heading.perp() * 5.0]
            .map(|at| (at + Vec2::new(75.0, -67.0)).extend(0.0))
    };
    let mut engine = engine(Antialias::Off, pixel_camera());
    engine.world.spawn((numbered(&(0..63).map(spoke).collect::<Vec<_>>()), unlit(1.0)));
    assert_eq!(engine.render(0.0).pixel(75, 67)[0], 4 * 63);
}
