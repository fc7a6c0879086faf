//! The whole pipeline in one file, a pixel at a time: from triangles to lit, textured pixels.
//!
//! Start here to learn how the renderer works. `src/` gives the same pictures by the same steps, but
//! sixteen samples at a time on every core, and `pipeline.rs` holds it to this file.
//!
//! 1. [`project`] each vertex onto the screen.
//! 2. [`rasterize`]: find the pixels that each triangle covers, and where in it they lie.
//! 3. Sort each pixel's fragments by depth.
//! 4. [`shade`] them: interpolate the vertices' attributes, read the texture, add the lights.
//! 5. Blend them from far to near, and [`encode`] the result.
//!
//! Everything is in view space: the eye is at the origin and looks along -Z, with +Y up. There is no
//! clipping, so every vertex must be ahead of the eye.

use rastrum::glam::{DVec2, DVec3, I64Vec2};

/// Vertices are snapped to this many steps a pixel, so that coverage is exact integer arithmetic.
const SUBPIXELS: i64 = 256;

/// Colours are linear light.
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub position: DVec3,
    pub normal: DVec3,
    pub uv: DVec2,
    pub color: DVec3,
}

/// Its corners run counter-clockwise as seen from its front.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub corners: [Vertex; 3],
    pub alpha: f64,
    pub double_sided: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Light {
    Directional { direction: DVec3, power: DVec3 },
    Point { position: DVec3, power: DVec3 },
}

/// Square, and row by row from the top.
#[derive(Clone, Debug)]
pub struct Texture {
    pub side: i64,
    pub texels: Vec<DVec3>,
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub size: I64Vec2,
    /// The vertical field of view, in degrees.
    pub fov: f64,
    pub background: DVec3,
    pub ambient: DVec3,
    pub lights: Vec<Light>,
    pub triangles: Vec<Triangle>,
    pub texture: Texture,
    pub specular: f64,
    pub shininess: f64,
}

/// One triangle at one pixel.
struct Fragment<'a> {
    triangle: &'a Triangle,
    /// The weight of each corner. They add up to 1.
    barycentrics: DVec3,
    /// The distance along the view's axis.
    depth: f64,
    is_back: bool,
}

/// The picture's sRGB pixels, row by row from the top.
pub fn render(scene: &Scene) -> Vec<[u8; 3]> {
    let mut pixels: Vec<Vec<Fragment>> = (0..scene.size.element_product()).map(|_| Vec::new()).collect();
    for triangle in &scene.triangles {
        rasterize(scene, triangle, |pixel, fragment| {
            pixels[(pixel.y * scene.size.x + pixel.x) as usize].push(fragment)
        });
    }
    let blend = |mut fragments: Vec<Fragment>| {
        // Far to near, so an opaque fragment replaces all behind it. A depth buffer gives the same
        // result without the list, by keeping only the nearest.
        fragments.sort_by(|a, b| b.depth.total_cmp(&a.depth));
        fragments.iter().fold(scene.background, |behind, fragment| {
            // The "over" operator.
            behind.lerp(shade(scene, fragment).min(DVec3::ONE), fragment.triangle.alpha)
        })
    };
    pixels.into_iter().map(blend).map(|light| light.to_array().map(encode)).collect()
}

/// Perspective projection: things shrink with their distance. The result is in subpixels, with y down.
fn project(scene: &Scene, position: DVec3) -> I64Vec2 {
    let focal_length = scene.size.y as f64 / 2.0 / (scene.fov.to_radians() / 2.0).tan();
    let from_middle = DVec2::new(position.x, -position.y) / -position.z * focal_length;
    ((scene.size.as_dvec2() / 2.0 + from_middle) * SUBPIXELS as f64).round().as_i64vec2()
}

/// Gives `emit` each pixel whose centre the triangle covers.
fn rasterize<'a>(scene: &Scene, triangle: &'a Triangle, mut emit: impl FnMut(I64Vec2, Fragment<'a>)) {
    let [a, b, c] = triangle.corners.map(|corner| project(scene, corner.position));
    // With y down, a counter-clockwise triangle has a negative area.
    let area = edge_function(a, b, c);
    let is_back = area > 0;
    if is_back && !triangle.double_sided {
        return;
    }
    let depths = DVec3::from(triangle.corners.map(|corner| -corner.position.z));
    let first = (a.min(b).min(c) / SUBPIXELS).max(I64Vec2::ZERO);
    let last = (a.max(b).max(c) / SUBPIXELS).min(scene.size - 1);
    for y in first.y..=last.y {
        for x in first.x..=last.x {
            let pixel = I64Vec2::new(x, y);
            let center = pixel * SUBPIXELS + SUBPIXELS / 2;
            if !covers([a, b, c], center) {
                continue;
            }
            // A corner's weight is the share of the area that lies opposite it.
            let areas =
                [edge_function(b, c, center), edge_function(c, a, center), edge_function(a, b, center)];
            let on_screen = DVec3::from(areas.map(|part| part as f64 / area as f64));
            // Perspective correction: what varies linearly on the screen is not a value, but the
            // value over its depth.
            let over_depth = on_screen / depths;
            let depth = 1.0 / over_depth.element_sum();
            emit(pixel, Fragment { triangle, barycentrics: over_depth * depth, depth, is_back });
        }
    }
}

/// Twice the signed area of a triangle. Its sign says which side of the edge the point is on.
fn edge_function(from: I64Vec2, to: I64Vec2, point: I64Vec2) -> i64 {
    (to - from).perp_dot(point - from)
}

/// Whether a point is inside all three edges. One exactly on an edge belongs to only one of the two
/// triangles that share it, by the top-left rule.
pub fn covers([a, b, c]: [I64Vec2; 3], point: I64Vec2) -> bool {
    let (b, c) = if edge_function(a, b, c) < 0 { (c, b) } else { (b, c) };
    let is_inside = |from: I64Vec2, to: I64Vec2| {
        let is_top_or_left = to.y < from.y || (to.y == from.y && to.x > from.x);
        let side = edge_function(from, to, point);
        side > 0 || (side == 0 && is_top_or_left)
    };
    edge_function(a, b, c) > 0 && is_inside(a, b) && is_inside(b, c) && is_inside(c, a)
}

/// The light that a fragment sends to the eye, by the Blinn-Phong model.
fn shade(scene: &Scene, fragment: &Fragment) -> DVec3 {
    let point = interpolate(fragment);
    let normal = point.normal.normalize() * if fragment.is_back { -1.0 } else { 1.0 };
    let to_eye = -point.position.normalize();
    let base = point.color * sample(&scene.texture, point.uv);

    let mut radiance = base * scene.ambient;
    for light in &scene.lights {
        let (to_light, irradiance) = match *light {
            Light::Directional { direction, power } => (-direction.normalize(), power),
            Light::Point { position, power } => {
                let offset = position - point.position;
                (offset.normalize(), power / offset.length_squared())
            }
        };
        // Lambert's law: light that falls at a slant is spread over more of the surface.
        let n_dot_l = normal.dot(to_light);
        if n_dot_l > 0.0 {
            // The highlight is brightest where the normal is halfway between the light and the eye.
            let half = (to_light + to_eye).normalize();
            let highlight = scene.specular * normal.dot(half).max(0.0).powf(scene.shininess);
            radiance += irradiance * (base * n_dot_l + highlight);
        }
    }
    radiance
}

/// Each attribute of the three corners, mixed by the fragment's barycentric coordinates.
fn interpolate(fragment: &Fragment) -> Vertex {
    let [a, b, c] = fragment.triangle.corners;
    let weights = fragment.barycentrics;
    Vertex {
        position: a.position * weights.x + b.position * weights.y + c.position * weights.z,
        normal: a.normal * weights.x + b.normal * weights.y + c.normal * weights.z,
        uv: a.uv * weights.x + b.uv * weights.y + c.uv * weights.z,
        color: a.color * weights.x + b.color * weights.y + c.color * weights.z,
    }
}

/// Bilinear filtering: the four nearest texels, each weighted by how near it is. The texture repeats.
fn sample(texture: &Texture, uv: DVec2) -> DVec3 {
    // v runs up, rows run down, and a texel's centre is half a texel from its corner.
    let at = DVec2::new(uv.x, 1.0 - uv.y) * texture.side as f64 - 0.5;
    let texel = |right: i64, down: i64| {
        let place =
            (at.floor().as_i64vec2() + I64Vec2::new(right, down)).rem_euclid(I64Vec2::splat(texture.side));
        texture.texels[(place.y * texture.side + place.x) as usize]
    };
    let share = at - at.floor();
    let upper = texel(0, 0).lerp(texel(1, 0), share.x);
    let lower = texel(0, 1).lerp(texel(1, 1), share.x);
    upper.lerp(lower, share.y)
}

/// The sRGB transfer function. The eye tells dark shades apart best, so they get most of the steps.
pub fn encode(linear: f64) -> u8 {
    let linear = linear.clamp(0.0, 1.0);
    let value = if linear <= 0.0031308 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (255.0 * value).round() as u8
}
