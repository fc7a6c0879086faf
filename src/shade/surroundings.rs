//! What a surface shows of other things: the sky, reflections, and the scene behind glass.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};

use super::{Effects, Lighting, Surface, fragments::Fragments, lookups::Lookups, mapping::on_sphere};
use crate::{
    geometry::Lens,
    simd::*,
    texture::{Coordinates, Map},
};

/// Texels across each face of a probe. The outermost belong to the next face, so no seam shows.
pub const PROBE_SIDE: u32 = 256;
/// The right and up directions of each face of a probe. It looks along `up x right`.
pub const PROBE_FACES: [[Vec3; 2]; 6] = [
    [Vec3::Z, Vec3::Y],
    [Vec3::NEG_Z, Vec3::Y],
    [Vec3::X, Vec3::Z],
    [Vec3::NEG_X, Vec3::Z],
    [Vec3::NEG_X, Vec3::Y],
    [Vec3::X, Vec3::Y],
];

/// Another view of the scene, drawn for a surface to show.
pub struct Capture {
    pub map: Map,
    pub kind: CaptureKind,
}

#[derive(Clone, Copy, Debug)]
pub enum CaptureKind {
    /// The mirror image, through part of the viewer's lens. The plane is in the viewer's space.
    Mirror { lens: Lens, plane: Vec4 },
    /// The scene without a piece of glass, and how far rays travel in that.
    Behind { lens: Lens, ray_length: f32 },
    /// Six faces side by side, seen from the middle of a mesh of this radius.
    Probe { center: Vec3, radius: f32 },
}

/// The captures that one draw shows, as indices into [`Lighting::captures`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Captured {
    pub mirror: Option<u16>,
    pub behind: Option<u16>,
    pub probe: Option<u16>,
}

impl Lighting<'_> {
    fn capture(&self, index: Option<u16>) -> Option<(&Map, CaptureKind)> {
        self.captures.get(usize::from(index?))?.as_ref().map(|capture| (&capture.map, capture.kind))
    }
}

/// Where a direction of the view lies in the sky's picture, blurred over `angle` radians.
#[inline(always)]
pub fn sky_place<S: Simd>(lighting: &Lighting, direction: Vectors<S>, angle: Floats<S>) -> Coordinates<S> {
    // A panorama is seen from inside, with its middle towards -Z.
    let Vectors { x, y, z } = direction.turned(&lighting.world_from_view.matrix3);
    let zero = floats(angle.simd, 0.0);
    Coordinates {
        at: on_sphere(Vectors::new(x, y, -z)),
        per_x: [angle / TAU, zero],
        per_y: [zero, angle / PI],
    }
}

/// Leaves in `lookups.texels` what lies far away in each fragment's `direction`.
#[inline(always)]
pub fn look_at_sky<S: Simd>(
    simd: S,
    lighting: &Lighting,
    fragments: &[Fragments<S>],
    lookups: &mut Lookups<S>,
    direction: impl Fn(&Fragments<S>) -> Vectors<S>,
) {
    let Some(sky) = lighting.sky else {
        return lookups
            .texels
            .iter_mut()
            .for_each(|texels| texels.rgb = Vectors::splat(simd, lighting.background));
    };
    let pixel = floats(simd, if lighting.lens.perspective { lighting.lens.scale.y.recip() } else { 0.0 });
    for (place, fragments) in lookups.places.iter_mut().zip(fragments) {
        *place = sky_place(lighting, direction(fragments), pixel);
    }
    lookups.colors_at_places(simd, &sky.map, fragments.len());
}

/// Trades part of each fragment's own colour for what it reflects and refracts.
#[simd]
#[inline(never)]
pub fn show<S: Simd>(
    simd: S,
    surface: &Surface,
    effects: &Effects,
    lighting: &Lighting,
    fragments: &mut [Fragments<S>],
    lookups: &mut Lookups<S>,
) {
    if let Some(index) = effects.refraction {
        look_through(simd, surface, lighting, index, fragments, lookups);
        for (fragments, behind) in fragments.iter_mut().zip(&lookups.texels) {
            fragments.added += behind.rgb
                * fragments.base.rgb
                * ((1.0 - fresnel(fragments, index)) * (1.0 - effects.reflectivity));
            fragments.kept = floats(simd, 0.0);
        }
    }
    if effects.reflectivity > 0.0 || effects.refraction.is_some() {
        look_around(simd, surface, lighting, fragments, lookups);
        for (fragments, around) in fragments.iter_mut().zip(&lookups.texels) {
            fragments.added += around.rgb * fragments.base.rgb * Vec3::splat(effects.reflectivity);
            if let Some(index) = effects.refraction {
                fragments.added += around.rgb * (fresnel(fragments, index) * (1.0 - effects.reflectivity));
            }
            fragments.kept *= 1.0 - effects.reflectivity;
        }
    }
    if effects.mirror > 0.0 {
        mirror(simd, surface, effects, lighting, fragments, lookups);
    }
}

#[inline(always)]
fn mirror<S: Simd>(
    simd: S,
    surface: &Surface,
    effects: &Effects,
    lighting: &Lighting,
    fragments: &mut [Fragments<S>],
    lookups: &mut Lookups<S>,
) {
    let Some((map, CaptureKind::Mirror { lens, plane })) = lighting.capture(surface.captured.mirror) else {
        // Past the last bounce there is no image, and the mirror shows only what is far away.
        look_at_sky(
            simd,
            lighting,
            fragments,
            lookups,
            #[inline(always)]
            |fragments| fragments.reflected(),
        );
        for (fragments, sky) in fragments.iter_mut().zip(&lookups.texels) {
            cover(fragments, sky.rgb, floats(simd, effects.mirror));
        }
        return;
    };
    for (place, fragments) in lookups.places.iter_mut().zip(fragments.iter()) {
        // Bumps shift the image, as ripples do on water.
        let mut at = fragments.position;
        if effects.bends_normals() {
            at += (fragments.normal - plane.truncate()) * (at.z * -0.05);
        }
        *place = through_lens(&lens, at);
    }
    let count = fragments.len();
    for (fragments, image) in fragments.iter_mut().zip(lookups.colors_at_places(simd, map, count)) {
        let distance = fragments.position.dot(fragments.position).sqrt();
        let share = fragments
            .position
            .apply(plane)
            .abs()
            .simd_le(distance * 1e-3)
            .select(floats(simd, effects.mirror), floats(simd, 0.0));
        cover(fragments, image.rgb, share);
    }
}

/// Replaces a share of everything that the fragments show.
#[inline(always)]
fn cover<S: Simd>(fragments: &mut Fragments<S>, color: Vectors<S>, share: Floats<S>) {
    (fragments.kept, fragments.specular) =
        (fragments.kept * (1.0 - share), fragments.specular * (1.0 - share));
    fragments.added = fragments.added * (1.0 - share) + color * share;
}

/// Looks along the reflected rays.
#[inline(always)]
fn look_around<S: Simd>(
    simd: S,
    surface: &Surface,
    lighting: &Lighting,
    fragments: &[Fragments<S>],
    lookups: &mut Lookups<S>,
) {
    let Some((map, CaptureKind::Probe { center, radius })) = lighting.capture(surface.captured.probe) else {
        return look_at_sky(
            simd,
            lighting,
            fragments,
            lookups,
            #[inline(always)]
            |fragments| fragments.reflected(),
        );
    };
    for (place, fragments) in lookups.places.iter_mut().zip(fragments) {
        // The probe was drawn from the middle, so guess how far off the ray ends, and look there.
        let end = fragments.position + fragments.reflected() * Vec3::splat(2.0 * radius);
        *place = in_probe(end.moved(lighting.world_from_view) - center);
    }
    lookups.colors_at_places(simd, map, fragments.len());
}

/// Looks along the refracted rays.
#[inline(always)]
fn look_through<S: Simd>(
    simd: S,
    surface: &Surface,
    lighting: &Lighting,
    index: f32,
    fragments: &[Fragments<S>],
    lookups: &mut Lookups<S>,
) {
    let Some((map, CaptureKind::Behind { lens, ray_length })) = lighting.capture(surface.captured.behind)
    else {
        return look_at_sky(
            simd,
            lighting,
            fragments,
            lookups,
            #[inline(always)]
            |fragments| refracted(fragments, index),
        );
    };
    for (place, fragments) in lookups.places.iter_mut().zip(fragments) {
        *place =
            through_lens(&lens, fragments.position + refracted(fragments, index) * Vec3::splat(ray_length));
    }
    lookups.colors_at_places(simd, map, fragments.len());
}

/// The cosines of a ray's angles to the normal, outside and inside (Snell's law).
#[inline(always)]
fn cosines<S: Simd>(fragments: &Fragments<S>, index: f32) -> (Floats<S>, Floats<S>) {
    let outside = fragments.n_dot_v.abs().max(0.02).min(1.0);
    (outside, (1.0 - (1.0 - outside * outside) / (index * index)).max(0.0).sqrt())
}

#[inline(always)]
fn refracted<S: Simd>(fragments: &Fragments<S>, index: f32) -> Vectors<S> {
    let (outside, inside) = cosines(fragments, index);
    fragments.normal * (outside / index - inside) - fragments.to_eye * Vec3::splat(index.recip())
}

/// The share of unpolarised light that glass reflects (Fresnel's equations).
#[inline(always)]
fn fresnel<S: Simd>(fragments: &Fragments<S>, index: f32) -> Floats<S> {
    let (outside, inside) = cosines(fragments, index);
    let across = (outside - inside * index) / (outside + inside * index);
    let along = (outside * index - inside) / (outside * index + inside);
    (across * across + along * along) * 0.5
}

/// Where points of the view appear in a picture that was drawn through `lens`.
#[inline(always)]
fn through_lens<S: Simd>(lens: &Lens, at: Vectors<S>) -> Coordinates<S> {
    let (size, shrink) = (
        lens.size.as_vec2(),
        if lens.perspective { 1.0 / (-at.z).max(lens.near) } else { floats(at.z.simd, 1.0) },
    );
    let (scale, center): (Vec2, Vec2) = (lens.scale / size, lens.center / size);
    Coordinates::sharp(at.x * shrink * scale.x + center.x, at.y * shrink * scale.y + (1.0 - center.y))
}

/// Where directions of the world appear in a probe's row of [`PROBE_FACES`].
#[inline(always)]
fn in_probe<S: Simd>(direction: Vectors<S>) -> Coordinates<S> {
    let Vectors { x, y, z } = direction;
    let (simd, along_x, along_y) = (x.simd, x.abs().simd_ge(y.abs().max(z.abs())), y.abs().simd_ge(z.abs()));
    let major = along_x.select(x, along_y.select(y, z));
    let pair = along_x.select(floats(simd, 0.0), along_y.select(floats(simd, 2.0), floats(simd, 4.0)));
    let face = major.simd_lt(0.0).select(pair + 1.0, pair);
    let scale = major.recip_or_zero() * (0.5 - 1.0 / PROBE_SIDE as f32);
    let (right, up) =
        (along_x.select(z, along_y.select(x, -x)) * scale, (!along_x & along_y).select(z, y) * scale.abs());
    Coordinates::sharp((face + right + 0.5) / 6.0, up + 0.5)
}
