//! The two halves of the split sum (Karis, "Real Shading in Unreal Engine 4", 2013), each made once.
//!
//! What a rough surface reflects of the sky is an integral of the sky times the BRDF. It is close to
//! the product of two simpler ones: the sky blurred by the BRDF's lobe, and the BRDF under a white sky.

use std::{
    f32::consts::{PI, TAU},
    sync::{Arc, OnceLock},
};

use glam::{UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::{
    shade::{
        brdf::{d_charlie, schlick_weight, v_charlie, v_smith_ggx},
        fragments::BATCH,
        interpolate::on_sphere,
        lookups::Lookups,
    },
    simd::{SimdLevel, *},
    sync::once,
    texture::{Map, Sky, TexCoords, Texture, Wrap},
};

/// A level of a blurred sky that is this many texels wide has an alpha of 1. Each finer level halves it.
pub const ROUGHEST_WIDTH: f32 = 32.0;

/// The sky convolved with GGX, with a mip level for each roughness.
pub fn prefiltered(sky: &Sky) -> &Map {
    once(&sky.prefiltered, || {
        let width = sky.map.texture.size().x.next_power_of_two().clamp(256, 2048);
        let mirror = || vec![Vec4::new(0.0, 0.0, 1.0, 0.0)];
        convolve(sky, width, |level| match level {
            _ if level == width => mirror(),
            // No lookup reaches these.
            _ if level < ROUGHEST_WIDTH as u32 => mirror(),
            _ => lobe_samples(ROUGHEST_WIDTH / level as f32, (width.max(512) * 64 / level).clamp(32, 1024)),
        })
    })
}

/// The light that a white matt surface gives back, by its normal. It is the sky convolved with the
/// cosine, which is what GGX's lobe becomes at an alpha of 1.
pub fn irradiance(sky: &Sky) -> &Map {
    const WIDTH: u32 = 64;
    once(&sky.irradiance, || {
        convolve(sky, WIDTH, |level| lobe_samples(1.0, if level == WIDTH { 1024 } else { 4 }))
    })
}

/// A panorama of this width, with each mip level the mean over the samples for its own width.
fn convolve(sky: &Sky, width: u32, samples: impl Fn(u32) -> Vec<Vec4>) -> Map {
    let source = Map { transform: glam::Affine2::IDENTITY, ..sky.map.clone() };
    let level = SimdLevel::default().level;
    let texture = Texture::from_levels(UVec2::new(width, width / 2), |size| {
        let samples = samples(size.x);
        let mut texels = vec![Vec3::ZERO; size.element_product() as usize];
        let rows = texels.par_chunks_mut(size.x as usize).enumerate();
        rows.for_each(
            |(y, row)| dispatch!(level, simd => convolve_row(simd, &source, &samples, size, y, row)),
        );
        texels
    });
    Map { texture: Arc::new(texture), ..sky.map.clone() }
}

/// By N.V across and roughness upwards. Red and green are what F0 and F90 are multiplied by to give the
/// albedo of GGX, and blue is the albedo of sheen.
pub fn brdf_table() -> &'static Map {
    static TABLE: OnceLock<Map> = OnceLock::new();
    once(&TABLE, || {
        let level = SimdLevel::default().level;
        let texture = Texture::from_fn(UVec2::splat(32), |x, y| {
            let at = (Vec2::new(x as f32, 31.0 - y as f32) + 0.5) / 32.0;
            dispatch!(level, simd => integrate_brdf(simd, at.x, at.y * at.y)).extend(1.0)
        });
        Map { wrap: [Wrap::Clamp; 2], ..Map::new(texture) }
    })
}

/// Point `index` of `count` that are spread evenly over the unit square (Hammersley's set).
fn hammersley(index: u32, count: u32) -> Vec2 {
    Vec2::new((index as f32 + 0.5) / count as f32, index.reverse_bits() as f32 / 2f32.powi(32))
}

/// The squared cosine of the half vector below which this share of GGX's normals lie.
fn ggx_cosine_squared(share: f32, alpha: f32) -> f32 {
    (1.0 - share) / (1.0 + (alpha * alpha - 1.0) * share)
}

/// Directions of light about +Z, drawn by importance from GGX. Each has in w the angle
/// that it stands for, so that it can read a mip level of that size (Colbert and Křivánek, 2007).
fn lobe_samples(alpha: f32, count: u32) -> Vec<Vec4> {
    let sample = |index| {
        let point = hammersley(index, count);
        let cosine_squared = ggx_cosine_squared(point.x, alpha);
        let z = 2.0 * cosine_squared - 1.0;
        let root = alpha / (1.0 + cosine_squared * (alpha * alpha - 1.0));
        let angle = (4.0 * PI / (root * root * count as f32)).sqrt();
        (Vec2::from_angle(point.y * TAU) * (1.0 - z * z).max(0.0).sqrt()).extend(z).extend(angle)
    };
    (0..count).map(sample).filter(|sample| sample.z > 0.0).collect()
}

/// Each texel becomes the mean of the sky over `samples` about its direction, weighted by N.L.
#[simd]
fn convolve_row<S: Simd>(simd: S, sky: &Map, samples: &[Vec4], size: UVec2, y: usize, row: &mut [Vec3]) {
    let mut lookups = Lookups::new(simd);
    let total: f32 = samples.iter().map(|sample| sample.z).sum();
    // A row's texels differ only by a turn about +Y, so the samples are placed once, for a longitude of 0.
    let latitude = Vec2::from_angle((0.5 - (y as f32 + 0.5) / size.y as f32) * PI);
    let mut sums = vec![Vec3x16::splat(simd, Vec3::ZERO); row.len().div_ceil(LANES)];
    let zero = floats(simd, 0.0);
    for sample in samples {
        let level = latitude.rotate(Vec2::new(sample.z, sample.y));
        let [u, v] = on_sphere(Vec3x16::splat(simd, Vec3::new(sample.x, level.y, level.x)));
        let footprint =
            floats(simd, (sample.w / TAU).max(if samples.len() == 1 { 1.0 / size.x as f32 } else { 0.0 }));
        for (batch, sums) in sums.chunks_mut(BATCH_PACKETS).enumerate() {
            for (packet, coordinates) in lookups.coordinates[..sums.len()].iter_mut().enumerate() {
                let x =
                    (lane_numbers(simd) + (batch * BATCH + packet * LANES) as i32).to_float::<Floats<S>>();
                *coordinates = TexCoords {
                    at: [(x + 0.5) / size.x as f32 + u - 0.5, v],
                    ddx: [footprint, zero],
                    ddy: [zero; 2],
                };
            }
            let count = sums.len();
            for (sum, texels) in sums.iter_mut().zip(lookups.colors_at_own(simd, sky, count)) {
                *sum += texels.rgb * Vec3::splat(sample.z / total);
            }
        }
    }
    for (x, texel) in row.iter_mut().enumerate() {
        let sum = &sums[x / LANES];
        *texel = Vec3::new(sum.x[x % LANES], sum.y[x % LANES], sum.z[x % LANES]);
    }
}

/// One entry of [`brdf_table`], from rings of sixteen half vectors.
#[simd]
fn integrate_brdf<S: Simd>(simd: S, n_dot_v: f32, alpha: f32) -> Vec3 {
    static AROUND: std::sync::LazyLock<FloatLanes> = std::sync::LazyLock::new(|| {
        FloatLanes(std::array::from_fn(|lane| libm::cosf((lane as f32 + 0.5) / LANES as f32 * PI)))
    });
    const RINGS: u32 = 64;
    let sine = (1.0 - n_dot_v * n_dot_v).sqrt();
    let (alphas, n_dot_v) = (floats(simd, alpha), floats(simd, n_dot_v));
    let mut sum = Vec3x16::splat(simd, Vec3::ZERO);
    for share in (0..RINGS).map(|ring| (ring as f32 + 0.5) / RINGS as f32) {
        // GGX's half vectors are drawn by importance, and sheen's uniformly.
        for (n_dot_h, is_sheen) in [(ggx_cosine_squared(share, alpha).sqrt(), false), (share, true)] {
            let v_dot_h =
                (AROUND.load(simd) * (sine * (1.0 - n_dot_h * n_dot_h).sqrt()) + n_dot_v * n_dot_h).max(0.0);
            let n_dot_l = (v_dot_h * (2.0 * n_dot_h) - n_dot_v).max(0.0);
            if is_sheen {
                sum.z += d_charlie(floats(simd, n_dot_h), alphas)
                    * v_charlie(n_dot_l, n_dot_v, alphas)
                    * n_dot_l
                    * v_dot_h
                    * 8.0;
            } else {
                let reflected = v_smith_ggx(n_dot_l, n_dot_v, alphas) * n_dot_l * v_dot_h * (4.0 / n_dot_h);
                sum.x += reflected * (1.0 - schlick_weight(v_dot_h));
                sum.y += reflected * schlick_weight(v_dot_h);
            }
        }
    }
    let mean = |lanes: Floats<S>| lanes.as_slice().iter().sum::<f32>() / (RINGS as usize * LANES) as f32;
    Vec3::new(mean(sum.x), mean(sum.y), mean(sum.z)).min(Vec3::ONE)
}
