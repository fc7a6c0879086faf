//! What one pass works out for each of its draws, before any triangle is looked at.

use glam::{Affine3A, Mat4};

use super::{
    frame::{Draw, Pass},
    settings::Settings,
};
use crate::{
    geometry::Topology,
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

        let is_one_sided = settings.cull.filter(|_| !geometry.is_drawing).unwrap_or(!material.double_sided);
        let cull_mode =
            match is_one_sided && !is_shadow && !overlay && geometry.topology == Topology::Triangles {
                false => CullMode::None,
                // A mirroring transform reverses the winding.
                true if view_from_model.matrix3.as_dmat3().determinant() < 0.0 => CullMode::CounterClockwise,
                true => CullMode::Clockwise,
            };

        let mut screen_from_model = *screen_from_view * view_from_model;
        if shading == Shading::Wireframe {
            // A stroke has one depth across its width, so it must stand clear of the face that it edges.
            screen_from_model =
                projection.depth_bias(2.0 * projection.supersampling as f32) * screen_from_model;
        } else if material.depth_bias != 0.0 && !is_shadow {
            screen_from_model = projection.depth_bias(material.depth_bias) * screen_from_model;
        }
        let line_width = match shading == Shading::Wireframe || geometry.topology != Topology::Triangles {
            true => (material.line_width * projection.supersampling as f32).clamp(0.01, limits::LINE_WIDTH),
            false => 0.0,
        };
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
        }
    }
}
