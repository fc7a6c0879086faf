//! What one pass works out for each of its draws, before any triangle is looked at.

use glam::{Affine3A, Mat4};

use super::{
    frame::{Draw, Pass},
    settings::Settings,
};
use crate::{
    geometry::{ScreenProjection, Topology},
    limits,
    raster::CullMode,
    shade::{AlphaTest, Shading, Surface},
};

#[derive(Clone, Copy)]
pub struct DrawState {
    pub view_from_model: Affine3A,
    pub screen_from_model: Mat4,
    pub cull_mode: CullMode,
    pub shading: Shading,
    /// The width of its strokes in pixels, or 0 if it has none.
    pub line_width: f32,
    pub cutout: Option<AlphaTest>,
    /// Whether the order of painting stands in for its depths, so that its boxes hide nothing.
    pub is_painted_in_order: bool,
    /// Whether it is the front faces that are culled.
    pub is_outline: bool,
}

impl DrawState {
    pub fn new(draw: &Draw, pass: &Pass, screen_from_view: &Mat4, settings: &Settings) -> Self {
        let Draw { geometry, material, overlay, .. } = *draw;
        let projection = &pass.view.projection;
        let is_shadow = pass.is_shadow();
        let view_from_world =
            if overlay { projection.view_from_overlay() } else { pass.view.view_from_world };
        let view_from_model = view_from_world * *draw.world_from_model;
        let shading =
            if overlay { Shading::Unlit } else { Surface::shading_for(geometry, material, settings.shading) };

        let is_one_sided = material.is_outline
            || settings.cull.filter(|_| !geometry.is_drawing).unwrap_or(!material.double_sided);
        let cull_mode =
            match is_one_sided && !is_shadow && !overlay && geometry.topology == Topology::Triangles {
                false => CullMode::None,
                // A mirroring transform reverses the winding.
                true if (view_from_model.matrix3.as_dmat3().determinant() < 0.0) != material.is_outline => {
                    CullMode::CounterClockwise
                }
                true => CullMode::Clockwise,
            };
        let pixels = projection.supersampling as f32;
        let line_width = match shading == Shading::Wireframe || geometry.topology != Topology::Triangles {
            true => (material.line_width * pixels)
                .max(point_pixels(draw, projection, &view_from_model))
                .clamp(0.01, limits::LINE_WIDTH),
            false => 0.0,
        };

        // A stroke has one depth across its width, so it must stand clear of the faces or strokes beside it.
        let bias = match shading {
            _ if material.is_outline => -2.0 * line_width,
            Shading::Wireframe => 2.0 * pixels,
            _ if is_shadow => -2.0 * line_width,
            _ if material.is_dressing => material.depth_bias * pixels,
            _ => material.depth_bias,
        };
        let mut screen_from_model = *screen_from_view * view_from_model;
        if bias != 0.0 {
            screen_from_model = projection.depth_bias(bias) * screen_from_model;
        }
        // The holes in a translucent texture let light through, as a cut-out's do.
        let holes = (is_shadow && material.has_translucent_texture())
            .then(|| AlphaTest::filtered(0.5 * material.alpha));
        Self {
            view_from_model,
            screen_from_model,
            cull_mode,
            shading,
            line_width,
            cutout: draw.cutout.or(holes),
            is_painted_in_order: draw.paint_order.is_some(),
            is_outline: material.is_outline,
        }
    }
}

/// How many pixels its [`point_size`](crate::Material::point_size) spans at the middle of its mesh.
fn point_pixels(draw: &Draw, projection: &ScreenProjection, view_from_model: &Affine3A) -> f32 {
    if draw.material.point_size == 0.0 {
        return 0.0;
    }
    let bounds = draw.geometry.bulk().transformed(view_from_model);
    // From within the cloud, its middle says nothing of how far the points are.
    let distance = bounds.center().length().max(bounds.half_size().length() / 4.0);
    let size = draw.material.point_size * view_from_model.x_axis.length();
    size * projection.scale.y / if projection.perspective { distance } else { 1.0 }
}
