//! Runs a frame's passes, each over all threads.

use std::{
    hash::{BuildHasher, Hash, Hasher},
    sync::Arc,
};

use glam::{UVec2, Vec3};
use hashbrown::DefaultHashBuilder;

use super::{
    Draw, Frame, Pass, Picture, Purpose, Settings, View,
    bin::Bins,
    crew::{Crew, Image},
    items::PassData,
    resolve::{Numbers, Rgba8, Texels},
};
use crate::{
    raster::Samples,
    shade::{Capture, Inspection, Lighting, ShadowMap, ShadowView, Tone, ViewLight},
    simd::SimdLevel,
    texture::{Map, Texture, Wrap},
};

/// Draws frames on the current rayon pool. It keeps its buffers, so a steady frame allocates nothing.
#[derive(Default)]
pub struct Renderer {
    pub level: SimdLevel,
    /// How many passes the last frame drew. Shadow maps that were reused do not count.
    pub passes_drawn: usize,
    bins: Bins,
    crew: Crew,
    /// One for each shadow pass, with a hash of all that it was drawn from.
    maps: Vec<ShadowMap>,
    fingerprints: Vec<Option<u64>>,
    hasher: DefaultHashBuilder,
    captures: Vec<Option<Capture>>,
    /// The lights and their shadows, as the current pass sees them.
    lights: Vec<ViewLight>,
    shadows: Vec<ShadowView>,
}

impl Renderer {
    pub fn render(&mut self, frame: &Frame, picture: &mut Picture) {
        self.passes_drawn = 0;
        // Left to the tiles, each thread would work these out for itself.
        let bump_maps =
            frame.draws.iter().filter_map(|draw| draw.material.effects.as_ref()?.bump_map.as_ref());
        bump_maps.for_each(|(map, _)| _ = map.texture.slopes());
        self.captures.resize_with(self.captures.len().max(frame.captures.len()), || None);
        for (number, pass) in frame.passes.iter().enumerate() {
            match pass.purpose {
                Purpose::Shadow { .. } => self.draw_shadow(frame, pass, number),
                _ => self.draw_colors(frame, pass, picture),
            }
        }
    }

    /// Draws a frame's last pass again, one sample a pixel, with numbers in place of colours.
    pub fn measure(&mut self, frame: &Frame, inspection: Inspection, numbers: &mut Vec<Vec3>) {
        let Some(last) = frame.passes.last() else { return };
        let lens = &last.view.lens.unmagnified();
        let pass = &Pass { view: View { lens: *lens, ..last.view }, ..last.clone() };
        let (draws, clipper) = (&frame.draws[pass.draws.clone()], pass.view.clipper());
        self.bins.fill(self.level, pass, draws, &clipper, frame.settings, true);
        let data = PassData { pass, draws, bins: &self.bins, clipper: &clipper, level: self.level };
        let world_from_view = &pass.view.view_from_world.inverse();
        let lighting = Lighting { inspection: Some(inspection), ..Lighting::dark(lens, world_from_view) };
        numbers.resize(lens.size.element_product() as usize, Vec3::ZERO);
        let image = Image { pixels: numbers, size: lens.size, stride: lens.size.x as usize };
        self.crew.draw_colors(&data, &lighting, Samples::One, false, &Numbers, image);
    }

    fn draw_shadow(&mut self, frame: &Frame, pass: &Pass, number: usize) {
        if self.maps.len() <= number {
            self.maps.push(ShadowMap::default());
            self.fingerprints.push(None);
        }
        let (draws, clipper) = (&frame.draws[pass.draws.clone()], pass.view.clipper());
        let fingerprint = Some(self.fingerprint(pass, draws, frame.settings));
        if std::mem::replace(&mut self.fingerprints[number], fingerprint) == fingerprint {
            return;
        }
        self.passes_drawn += 1;
        self.bins.fill(self.level, pass, draws, &clipper, frame.settings, false);
        let (map, size) = (&mut self.maps[number], pass.view.lens.size);
        map.resize(size);
        let data = PassData { pass, draws, bins: &self.bins, clipper: &clipper, level: self.level };
        self.crew.draw_depths(&data, Image { stride: map.stride, pixels: map.depths_mut(), size });
    }

    fn draw_colors(&mut self, frame: &Frame, pass: &Pass, picture: &mut Picture) {
        let (draws, clipper, settings) =
            (&frame.draws[pass.draws.clone()], pass.view.clipper(), frame.settings);
        self.passes_drawn += 1;
        let inspection = settings.debug_view.map(|view| Inspection::Shown(view, frame.depths));
        self.bins.fill(self.level, pass, draws, &clipper, settings, inspection.is_some());
        self.see_lights(frame, pass);
        let slot = if let Purpose::Capture { capture, face } = pass.purpose {
            Some((usize::from(capture), face))
        } else {
            None
        };
        let target = slot.and_then(|(capture, _)| self.captures[capture].take());

        let (lens, tone) = (&pass.view.lens, Tone::Mapped(settings.exposure, settings.tone_map));
        let data = PassData { pass, draws, bins: &self.bins, clipper: &clipper, level: self.level };
        let lighting = Lighting {
            lens,
            world_from_view: &pass.view.view_from_world.inverse(),
            ambient: settings.ambient,
            lights: &self.lights,
            shadows: &self.shadows,
            maps: &self.maps,
            sky: settings.sky.as_deref(),
            background: settings.background.truncate(),
            captures: &self.captures,
            inspection,
            tone: if slot.is_some() && tone != Tone::PLAIN { Tone::Unlimited } else { tone },
        };
        let Some((capture, face)) = slot else {
            let size = lens.size / lens.magnification;
            picture.resize(size);
            let image = Image {
                pixels: bytemuck::cast_slice_mut(picture.pixels_mut()),
                size,
                stride: size.x as usize,
            };
            let output = Rgba8 {
                background: settings.background,
                space: settings.color_space,
                supersampling: lens.magnification,
            };
            return self.crew.draw_colors(
                &data,
                &lighting,
                settings.antialias.samples(),
                settings.show_sky && inspection.is_none(),
                &output,
                image,
            );
        };

        let blank =
            || Map { wrap: [Wrap::Clamp; 2], ..Map::new(Texture::from_fn(UVec2::ONE, |_, _| glam::Vec4::W)) };
        let mut map = target.map_or_else(blank, |capture| capture.map);
        let texture = Arc::get_mut(&mut map.texture).expect("only the renderer holds a capture");
        let (texels, stride) = texture.redraw(lens.size * UVec2::new(if face.is_some() { 6 } else { 1 }, 1));
        let image = Image {
            pixels: &mut texels[usize::from(face.unwrap_or(0)) * lens.size.x as usize..],
            size: lens.size,
            stride,
        };
        let samples = if face.is_some() { Samples::One } else { settings.antialias.samples() };
        self.crew.draw_colors(
            &data,
            &lighting,
            samples,
            true,
            &Texels { background: lighting.background },
            image,
        );
        self.captures[capture] = Some(Capture { map, kind: frame.captures[capture] });
    }

    fn see_lights(&mut self, frame: &Frame, pass: &Pass) {
        self.lights.clear();
        self.lights.extend(frame.lights.iter().map(|light| {
            ViewLight::new(
                &light.source,
                &(pass.view.view_from_world * light.world_from_light),
                light.shadows.clone(),
            )
        }));
        let world_from_view = pass.view.view_from_world.as_daffine3().inverse();
        let shadow_passes =
            frame.passes.iter().take_while(|pass| matches!(pass.purpose, Purpose::Shadow { .. }));
        self.shadows.clear();
        self.shadows.extend(shadow_passes.map(|Pass { view, .. }| {
            ShadowView::new(&view.lens, view.view_from_world.as_daffine3() * world_from_view)
        }));
    }

    /// A hash of everything that a shadow map depends on.
    fn fingerprint(&self, pass: &Pass, draws: &[Draw], settings: &Settings) -> u64 {
        let mut state = self.hasher.build_hasher();
        let bits = |values: &[f32], state: &mut dyn Hasher| state.write(bytemuck::cast_slice(values));
        bits(&pass.view.view_from_world.to_cols_array(), &mut state);
        bits(&pass.view.lens.screen_from_view().to_cols_array(), &mut state);
        (pass.purpose, pass.view.lens.size, settings.shading).hash(&mut state);
        for Draw { geometry, material, world_from_model, shown, .. } in draws {
            (geometry.id, shown, material.shading, material.mapping).hash(&mut state);
            bits(&world_from_model.to_cols_array(), &mut state);
            bits(&[material.line_width, material.alpha, material.cutout.unwrap_or(-1.0)], &mut state);
            if let Some(map) = &material.texture {
                (map.texture.id, map.wrap, map.filter).hash(&mut state);
                bits(&map.transform.to_cols_array(), &mut state);
            }
        }
        state.finish()
    }
}
