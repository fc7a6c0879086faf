//! What the stages hand to each other. Every value has sixteen lanes, one for each fragment.

use crate::{
    simd::{Starts, *},
    texture::Colors,
};

/// The most fragments that are shaded together.
pub const BATCH: usize = BATCH_PACKETS * LANES;

/// The x and y of rays from the eye: see [`PixelRays`](super::interpolate::PixelRays).
pub type Ray<S> = [Floats<S>; 2];

/// One packet of fragments. A field holds nothing until a stage that the draw needs has set it.
#[derive(Clone, Copy)]
pub struct Fragments<S: Simd> {
    pub point: SurfacePoint<S>,
    pub material: MaterialSample<S>,
    pub light: LightSample<S>,
    pub radiance: Radiance<S>,
}

/// The geometry at the fragments.
#[derive(Clone, Copy)]
pub struct SurfacePoint<S: Simd> {
    pub ray: Ray<S>,
    pub barycentrics: Barycentrics<S>,
    pub position: Vec3x16<S>,
    /// How the position changes to the next pixel across, and to the next one down.
    pub position_ddx: Vec3x16<S>,
    pub position_ddy: Vec3x16<S>,
    /// N, the unit shading normal.
    pub normal: Vec3x16<S>,
    /// The triangle's own unit normal, on the side that is seen.
    pub face_normal: Vec3x16<S>,
    /// V, the unit vector towards the eye.
    pub to_eye: Vec3x16<S>,
    pub n_dot_v: Floats<S>,
}

/// Where the fragments lie in their triangles.
#[derive(Clone, Copy)]
pub struct Barycentrics<S: Simd> {
    /// The perspective-correct weights of the second and third corners. The first has the rest.
    pub second: Floats<S>,
    pub third: Floats<S>,
    /// How those two change to the next pixel across, and to the next one down.
    pub ddx: [Floats<S>; 2],
    pub ddy: [Floats<S>; 2],
    /// 1 over the signed area that the ray sees of the triangle.
    pub inverse_area: Floats<S>,
}

/// The material at the fragments, with its textures read.
#[derive(Clone, Copy)]
pub struct MaterialSample<S: Simd> {
    /// The base colour: the material's, times vertex colours and textures.
    pub base: Colors<S>,
    /// 1 - metalness.
    pub dielectric: Floats<S>,
    /// Perceptual roughness, which is the root of GGX's alpha.
    pub roughness: Floats<S>,
}

/// One light at the fragments. The next light overwrites it.
#[derive(Clone, Copy)]
pub struct LightSample<S: Simd> {
    /// The share of the light that its shadows and its cone let through.
    pub visibility: Floats<S>,
    /// The colour of the picture that a spot light projects.
    pub slide: Vec3x16<S>,
    /// The place and depth in the shadow map, and the first texels to read there.
    pub shadow_coordinates: Vec3x16<S>,
    pub shadow_texels: Starts,
    /// For a light with a position: 1 over its distance, and N.L times that distance.
    pub inverse_distance: Floats<S>,
    pub unnormalized_n_dot_l: Floats<S>,
    /// H is the unit vector halfway between L and V.
    pub n_dot_h_squared: Floats<S>,
}

/// The light that leaves the fragments for the eye, as far as it has been added up.
#[derive(Clone, Copy)]
pub struct Radiance<S: Simd> {
    /// Yet to be multiplied by the base colour.
    pub diffuse: Vec3x16<S>,
    /// Yet to be multiplied by the specular colour.
    pub specular: Vec3x16<S>,
    /// What the surface gives off, and what it shows of other things.
    pub emission: Vec3x16<S>,
    /// The share of the diffuse term that reflection and refraction leave.
    pub diffuse_weight: Floats<S>,
}

impl<S: Simd> SurfacePoint<S> {
    /// R, the direction in which the ray from the eye bounces off.
    #[inline(always)]
    pub fn reflected(&self) -> Vec3x16<S> {
        self.normal * (self.n_dot_v * 2.0) - self.to_eye
    }

    /// Sets V from any vector towards the eye.
    #[inline(always)]
    pub fn look_towards(&mut self, eye: Vec3x16<S>) {
        self.to_eye = eye.normalize();
        self.n_dot_v = self.normal.dot(self.to_eye);
    }
}

impl<S: Simd> Fragments<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = floats(simd, 0.0);
        let vector = Vec3x16::new(zero, zero, zero);
        let barycentrics =
            Barycentrics { second: zero, third: zero, ddx: [zero; 2], ddy: [zero; 2], inverse_area: zero };
        Self {
            point: SurfacePoint {
                ray: [zero; 2],
                barycentrics,
                position: vector,
                position_ddx: vector,
                position_ddy: vector,
                normal: vector,
                face_normal: vector,
                to_eye: vector,
                n_dot_v: zero,
            },
            material: MaterialSample {
                base: Colors { rgb: vector, alpha: zero },
                dielectric: zero,
                roughness: zero,
            },
            light: LightSample {
                visibility: zero,
                slide: vector,
                shadow_coordinates: vector,
                shadow_texels: Starts::default(),
                inverse_distance: zero,
                unnormalized_n_dot_l: zero,
                n_dot_h_squared: zero,
            },
            radiance: Radiance { diffuse: vector, specular: vector, emission: vector, diffuse_weight: zero },
        }
    }
}
