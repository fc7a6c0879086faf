//! The stages after interpolation, and which of them a draw needs.

use super::{
    light::Lighting,
    material::{Shading, Surface},
    models::DebugView,
};

/// What a draw's fragments become.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShaderOutput {
    Color,
    /// The scene lies between these distances.
    Debug(DebugView, (f32, f32)),
    /// The normal in the world and the distance along the view's axis, for the G-buffer.
    Geometry,
    /// The triangle's number, and the weights of its corners.
    Barycentrics,
    /// The texture coordinates, and the mip level of the colour texture.
    Lookups,
}

/// One loop over a batch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stage {
    BaseColor,
    /// The directions of lobes, which follow the mesh and not its normal map.
    OrientLobes,
    NormalMaps,
    ShadowCatcher,
    ViewDirection,
    Openness,
    BlinnPhong,
    OccludeAmbient,
    Pbr,
    /// Light maps, specular maps and emission.
    BakedLight,
    Refraction,
    Reflection,
    Mirror,
    /// Each list ends with one of the last five.
    #[default]
    WriteColor,
    WriteDebugView,
    WriteBarycentrics,
    WriteLookups,
    WriteGeometry,
}

/// The stages of one draw, in order.
#[derive(Clone, Copy, Default)]
pub struct Stages {
    list: [Stage; Stage::WriteGeometry as usize],
    len: usize,
}

impl Stages {
    pub fn choose(surface: &Surface, lighting: &Lighting, output: ShaderOutput) -> Self {
        let mut stages = Self::default();
        let mut add = |stage, is_needed| {
            stages.list[stages.len] = stage;
            stages.len += usize::from(is_needed);
        };
        let effects = surface.material.effects.as_deref();
        add(
            Stage::BaseColor,
            match output {
                ShaderOutput::Color => !surface.has_plain_color(),
                ShaderOutput::Debug(..) => true,
                ShaderOutput::Geometry | ShaderOutput::Barycentrics | ShaderOutput::Lookups => false,
            },
        );
        add(Stage::OrientLobes, surface.shading == Shading::Pbr && effects.is_some());
        add(Stage::NormalMaps, surface.bends_normals());
        match output {
            ShaderOutput::Debug(..) => add(Stage::WriteDebugView, true),
            ShaderOutput::Geometry => add(Stage::WriteGeometry, true),
            ShaderOutput::Barycentrics => add(Stage::WriteBarycentrics, true),
            ShaderOutput::Lookups => add(Stage::WriteLookups, true),
            ShaderOutput::Color => {
                // Gouraud shading has lit the vertices already.
                let is_lit_here = surface.has_normals() && surface.shading != Shading::Gouraud;
                add(Stage::ShadowCatcher, surface.material.is_shadow_catcher());
                add(Stage::ViewDirection, is_lit_here && surface.is_view_dependent());
                let is_blinn_phong = matches!(surface.shading, Shading::Flat | Shading::Phong);
                let is_occluded = !lighting.sky_samples.is_empty();
                add(Stage::Openness, is_occluded && (is_blinn_phong || surface.shading == Shading::Pbr));
                add(Stage::BlinnPhong, is_blinn_phong);
                add(Stage::OccludeAmbient, is_occluded && is_blinn_phong);
                add(Stage::Pbr, surface.shading == Shading::Pbr);
                if let Some(effects) = effects {
                    add(Stage::BakedLight, true);
                    add(Stage::Refraction, effects.refraction.is_some());
                    add(Stage::Reflection, effects.reflectivity > 0.0 || effects.refraction.is_some());
                    add(Stage::Mirror, effects.mirror > 0.0);
                }
                add(Stage::WriteColor, true);
            }
        }
        stages
    }

    #[inline(always)]
    pub fn list(&self) -> &[Stage] {
        &self.list[..self.len]
    }
}
