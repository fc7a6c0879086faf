//! The stages that read a material's pictures.

use glam::Vec3;

use super::{Effects, Shading, Surface, fragments::Fragments, lookups::Lookups};
use crate::{
    simd::*,
    texture::{Colors, Coordinates, Map},
};

/// A batch of fragments with their texture coordinates, and the means to look them up.
pub struct Textured<'a, S: Simd> {
    pub fragments: &'a mut [Fragments<S>],
    pub uvs: &'a [Coordinates<S>],
    pub lookups: &'a mut Lookups<S>,
}

impl<S: Simd> Textured<'_, S> {
    /// Sets the base colour: the material's, or what it is already if `tinted`, times the texture
    /// and the checker.
    #[simd]
    #[inline(never)]
    pub fn color(&mut self, simd: S, surface: &Surface, tinted: bool) {
        let plain = Colors::splat(simd, surface.color());
        match &surface.material.texture {
            Some(map) => {
                let texels = match surface.blended {
                    true => self.lookups.colors_and_alphas(simd, map, self.uvs),
                    false => self.lookups.colors(simd, map, self.uvs),
                };
                for (Fragments { base, .. }, texels) in self.fragments.iter_mut().zip(texels) {
                    base.rgb = if tinted { base.rgb } else { plain.rgb } * texels.rgb;
                    if surface.blended {
                        base.alpha = if tinted { base.alpha } else { plain.alpha } * texels.alpha.min(1.0);
                    }
                }
            }
            None if tinted => {}
            None => {
                for fragments in self.fragments.iter_mut() {
                    fragments.base = plain;
                }
            }
        }
        if let Some(checker) = &surface.material.checker {
            for (fragments, uvs) in self.fragments.iter_mut().zip(self.uvs) {
                fragments.base.rgb = fragments.base.rgb * checker.color(uvs);
            }
        }
    }

    /// Replaces each normal by one from a picture, where x runs along u and y along v.
    #[simd]
    #[inline(never)]
    pub fn normal_map(&mut self, simd: S, map: &Map, strength: f32) {
        for ((fragments, uvs), texels) in
            self.fragments.iter_mut().zip(self.uvs).zip(self.lookups.colors(simd, map, self.uvs))
        {
            let (normal, tilt) = (
                fragments.normal,
                (texels.rgb * Vec3::splat(2.0) - Vec3::ONE) * Vec3::new(strength, strength, 1.0),
            );
            let [along_u, along_v] = tangents(fragments, &uvs.transformed(&map.transform));
            let tangent = (along_u - normal * normal.dot(along_u)).normalize();
            let across = normal.cross(tangent);
            let bitangent = across * floats(simd, 1.0).copysign(across.dot(along_v));
            fragments.normal = (tangent * tilt.x + bitangent * tilt.y + normal * tilt.z).normalize();
        }
    }

    /// Tilts each normal as if the surface were raised by a picture's heights (Blinn, 1978; in the
    /// form of Mikkelsen, "Bump Mapping Unparametrized Surfaces on the GPU", 2010).
    #[simd]
    #[inline(never)]
    pub fn bump_map(&mut self, simd: S, map: &Map, height: f32) {
        let (slopes, scale) =
            (Map { texture: map.texture.slopes().clone(), ..*map }, map.texture.size().as_vec2() * height);
        for ((fragments, uvs), texels) in
            self.fragments.iter_mut().zip(self.uvs).zip(self.lookups.colors(simd, &slopes, self.uvs))
        {
            let uvs = uvs.transformed(&map.transform);
            let rise_u = (texels.rgb.x - texels.rgb.z) * scale.x * map.wrap[0].slope(uvs.at[0]);
            let rise_v = (texels.rgb.y - texels.rgb.z) * scale.y * map.wrap[1].slope(uvs.at[1]);
            let (normal, [along_u, along_v]) = (fragments.normal, tangents(fragments, &uvs));
            let (across_v, across_u) = (along_v.cross(normal), normal.cross(along_u));
            fragments.normal = (normal
                - (across_v * rise_u + across_u * rise_v) * along_u.dot(across_v).recip_or_zero())
            .normalize();
        }
    }

    /// Applies the maps that come after the lights, and starts what the surface adds of its own.
    #[simd]
    #[inline(never)]
    pub fn finish(&mut self, simd: S, surface: &Surface, effects: &Effects) {
        if let Some(map) = &effects.light_map {
            for (fragments, texels) in self.fragments.iter_mut().zip(self.lookups.colors(simd, map, self.uvs))
            {
                match surface.is_lit() {
                    true => fragments.diffuse += texels.rgb,
                    false => fragments.base.rgb = fragments.base.rgb * texels.rgb,
                }
            }
        }
        if let Some(map) = &effects.specular_map {
            for (fragments, texels) in self.fragments.iter_mut().zip(self.lookups.colors(simd, map, self.uvs))
            {
                fragments.specular = fragments.specular * texels.rgb;
            }
        }
        for fragments in self.fragments.iter_mut() {
            fragments.added = Vectors::splat(simd, effects.emissive);
            if surface.shading != Shading::Pbr {
                fragments.kept = floats(simd, 1.0);
            }
        }
        if let Some(map) = &effects.emissive_map {
            for (fragments, texels) in self.fragments.iter_mut().zip(self.lookups.colors(simd, map, self.uvs))
            {
                fragments.added = fragments.added * texels.rgb;
            }
        }
    }
}

/// How the position changes with u and with v, from how all three change across the screen.
#[inline(always)]
fn tangents<S: Simd>(fragments: &Fragments<S>, uvs: &Coordinates<S>) -> [Vectors<S>; 2] {
    let ([per_x, per_y], [ux, vx], [uy, vy]) = (fragments.steps, uvs.per_x, uvs.per_y);
    let scale = (ux * vy - uy * vx).recip_or_zero();
    [(per_x * vy - per_y * vx) * scale, (per_y * ux - per_x * uy) * scale]
}
