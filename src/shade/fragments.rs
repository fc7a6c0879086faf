//! What the stages hand to each other.

use glam::{Vec3, Vec4};

use super::rays::Ray;
use crate::{simd::*, texture::Colors};

/// Sixteen points of a surface.
#[derive(Clone, Copy)]
pub struct Fragments<S: Simd> {
    pub ray: Ray<S>,
    pub position: Vectors<S>,
    /// Of unit length. Each stage that sets it normalizes it, where the wait for the root is hidden.
    pub normal: Vectors<S>,
    pub to_eye: Vectors<S>,
    /// The material's colour times vertex colours and texture. It is left unset for a plain surface.
    pub base: Colors<S>,
    /// The share of the current light that arrives, and the colour of its slide.
    pub lit: Floats<S>,
    pub slide: Vectors<S>,
    /// The place and depth in the current shadow map, and the first texels to read there.
    pub in_map: Vectors<S>,
    pub texels: Starts,
    pub n_dot_v: Floats<S>,
    /// For the current point light: 1 over its distance, and how far it is above the surface.
    pub nearness: Floats<S>,
    pub rise: Floats<S>,
    /// For the current light.
    pub n_dot_h_squared: Floats<S>,
    /// The light so far that the base colour reflects.
    pub diffuse: Vectors<S>,
    /// The light so far that the specular colour reflects.
    pub specular: Vectors<S>,
    pub weights: Weights<S>,
    /// How the position changes from pixel to pixel, across and down. Only for bent normals.
    pub steps: [Vectors<S>; 2],
    pub roughness: Floats<S>,
    /// The share of the diffuse colour that stays, which metal and reflections lower.
    pub kept: Floats<S>,
    /// What the surface gives off or reflects.
    pub added: Vectors<S>,
    /// The triangle's own normal, on the side that is seen. Only inspections have it.
    pub face_normal: Vectors<S>,
}

/// Where sixteen fragments lie in their triangles.
#[derive(Clone, Copy)]
pub struct Weights<S: Simd> {
    /// The perspective-correct weights of the second and third corners.
    pub second: Floats<S>,
    pub third: Floats<S>,
    /// 1 over the signed area that the ray sees of the triangle.
    pub per_area: Floats<S>,
}

impl<S: Simd> Fragments<S> {
    /// Where the ray from the eye goes after it bounces off.
    #[inline(always)]
    pub fn reflected(&self) -> Vectors<S> {
        self.normal * (self.n_dot_v * 2.0) - self.to_eye
    }

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (vector, zero) = (Vectors::splat(simd, Vec3::ZERO), floats(simd, 0.0));
        Self {
            ray: [zero; 2],
            nearness: zero,
            position: vector,
            normal: vector,
            to_eye: vector,
            base: Colors::splat(simd, Vec4::ZERO),
            lit: zero,
            slide: vector,
            texels: Starts::default(),
            in_map: vector,
            n_dot_v: zero,
            n_dot_h_squared: zero,
            rise: zero,
            diffuse: vector,
            specular: vector,
            steps: [vector; 2],
            roughness: zero,
            kept: zero,
            added: vector,
            face_normal: vector,
            weights: Weights { second: zero, third: zero, per_area: zero },
        }
    }
}

/// Four values across sixteen triangles: at the first corner, and from there to the other two.
#[derive(Clone, Copy)]
pub struct Varying<S: Simd> {
    pub first: [Floats<S>; 4],
    pub to_second: [Floats<S>; 4],
    pub to_third: [Floats<S>; 4],
}

impl<S: Simd> Varying<S> {
    #[inline(always)]
    pub fn lookup(simd: S, table: &Table, [a, b, c]: [Rows<S>; 3]) -> Self {
        let (first, mut to_second, mut to_third) =
            (table.lookup(simd, a), table.lookup(simd, b), table.lookup(simd, c));
        for k in 0..4 {
            to_second[k] -= first[k];
            to_third[k] -= first[k];
        }
        Self { first, to_second, to_third }
    }

    /// How much value `k` changes when the weights change by this much.
    #[inline(always)]
    pub fn change(&self, k: usize, second: Floats<S>, third: Floats<S>) -> Floats<S> {
        self.to_second[k] * second + self.to_third[k] * third
    }

    #[inline(always)]
    pub fn at(&self, k: usize, weights: &Weights<S>) -> Floats<S> {
        self.first[k] + self.change(k, weights.second, weights.third)
    }

    /// The first three values.
    #[inline(always)]
    pub fn vector_at(&self, weights: &Weights<S>) -> Vectors<S> {
        Vectors::new(self.at(0, weights), self.at(1, weights), self.at(2, weights))
    }
}

/// The first three columns of a table.
#[inline(always)]
pub fn xyz<S: Simd>([x, y, z, _]: [Floats<S>; 4]) -> Vectors<S> {
    Vectors::new(x, y, z)
}
