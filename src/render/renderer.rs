//! Runs a frame's passes, each over all threads.

use glam::UVec2;
use rayon::prelude::*;

use super::{
    Frame, Pass, Picture, Purpose,
    bin::Bins,
    compose::write_blocks,
    items::PassData,
    tile::{Stage, Worker},
};
use crate::{
    raster::{Samples, TILE, Tile},
    shade::{Lighting, Shader, ShadowMap, ShadowView, ViewLight},
    simd::*,
};

/// Draws frames on the current rayon pool. It keeps its buffers, so a steady frame allocates nothing.
#[derive(Default)]
pub struct Renderer {
    pub level: SimdLevel,
    bins: Bins,
    crew: Crew,
    /// One for each shadow pass.
    maps: Vec<ShadowMap>,
    /// The lights and their shadows, as the current pass sees them.
    lights: Vec<ViewLight>,
    shadows: Vec<ShadowView>,
}

impl Renderer {
    pub fn render(&mut self, frame: &Frame, picture: &mut Picture) {
        for (number, pass) in frame.passes.iter().enumerate() {
            let (draws, clipper) = (&frame.draws[pass.draws.clone()], pass.view.clipper());
            self.bins.fill(self.level, pass, draws, &clipper, frame.settings);
            self.see_lights(frame, pass);
            let (level, size) = (self.level.level, pass.view.lens.size);
            let data = PassData { purpose: pass.purpose, draws, bins: &self.bins, clipper: &clipper };
            match pass.purpose {
                Purpose::Shadow => {
                    self.maps.resize_with(self.maps.len().max(number + 1), ShadowMap::default);
                    let map = &mut self.maps[number];
                    map.resize(size);
                    self.crew.share(&data, &mut map.depths, size, map.stride, |worker, canvas| {
                        dispatch!(level, simd => draw_depths(simd, worker, &data, canvas));
                    });
                }
                Purpose::Picture => {
                    let (lens, ambient) = (&pass.view.lens, frame.settings.ambient);
                    let lighting = Lighting {
                        lens,
                        ambient,
                        lights: &self.lights,
                        shadows: &self.shadows,
                        maps: &self.maps,
                    };
                    picture.resize(size);
                    let pixels = bytemuck::cast_slice_mut(picture.pixels_mut());
                    self.crew.share(&data, pixels, size, size.x as usize, |worker, canvas| {
                        dispatch!(level, simd => draw_colors(simd, worker, &data, frame, &lighting, canvas));
                    });
                }
            }
        }
    }

    fn see_lights(&mut self, frame: &Frame, pass: &Pass) {
        self.lights.clear();
        self.shadows.clear();
        if pass.purpose == Purpose::Shadow {
            return;
        }
        self.lights.extend(frame.lights.iter().map(|light| {
            ViewLight::new(
                &light.source,
                &(pass.view.view_from_world * light.world_from_light),
                light.shadows.clone(),
            )
        }));
        let world_from_view = pass.view.view_from_world.as_daffine3().inverse();
        let shadow_views =
            frame.passes.iter().take_while(|pass| pass.purpose == Purpose::Shadow).map(|pass| &pass.view);
        self.shadows.extend(
            shadow_views.map(|view| {
                ShadowView::new(&view.lens, view.view_from_world.as_daffine3() * world_from_view)
            }),
        );
    }
}

/// A worker for each thread.
#[derive(Default)]
struct Crew {
    workers: Vec<Worker>,
    order: Vec<u32>,
}

impl Crew {
    /// Has every worker take tiles from one queue, fullest first, so that all finish together.
    fn share<T: Send>(
        &mut self,
        data: &PassData,
        pixels: &mut [T],
        size: UVec2,
        stride: usize,
        work: impl Fn(&mut Worker, &Canvas<T>) + Sync,
    ) {
        let tiles = ((size + TILE - 1) / TILE).element_product() as usize;
        let count = rayon::current_num_threads().min(tiles);
        self.workers.resize_with(self.workers.len().max(count), Worker::default);
        let canvas = Canvas::new(pixels, size, stride, TILE, &mut self.order, |tile| {
            data.bins.of(tile).map(<[_]>::len).sum()
        });
        self.workers[..count].par_iter_mut().with_max_len(1).for_each(|worker| work(worker, &canvas));
    }
}

fn tile_of<T>(region: &Region<T>, samples: Samples) -> Tile {
    Tile { origin: region.origin().as_ivec2(), size: region.size().as_ivec2(), samples }
}

#[simd]
fn draw_depths<S: Simd>(simd: S, worker: &mut Worker, data: &PassData, canvas: &Canvas<f32>) {
    while let Some(mut region) = canvas.take() {
        worker.find_visible(simd, data, &tile_of(&region, Samples::One), region.number);
        let depths = &mut worker.opaque.depths;
        write_blocks(
            simd,
            &mut region,
            #[inline(always)]
            |block| std::mem::take(&mut depths[block.index()]).load(simd),
        );
    }
}

#[simd]
fn draw_colors<S: Simd>(
    simd: S,
    worker: &mut Worker,
    data: &PassData,
    frame: &Frame,
    lighting: &Lighting,
    canvas: &Canvas<i32>,
) {
    let (mut shader, settings) = (Shader::new(simd), frame.settings);
    while let Some(mut region) = canvas.take() {
        let tile = tile_of(&region, settings.antialias.samples());
        let drawn = worker.find_visible(simd, data, &tile, region.number);
        worker.shade(&mut Stage { simd, shader: &mut shader, pass: data, lighting, tile: &tile }, drawn);
        worker.opaque.clear(drawn, tile.samples);
        worker.compositor.resolve(simd, drawn, settings.background, settings.color_space, &mut region);
    }
}
