//! The threads of a pass. Each takes tiles from one queue, fullest first, so all finish together.

use glam::UVec2;
use rayon::prelude::*;

use super::{
    compose::Compositor,
    items::PassData,
    paint::Painter,
    resolve::{Output, write_blocks},
    tile::Worker,
};
use crate::{
    raster::{Cell, PixelRect, Samples, TILE, Tile},
    shade::{Lighting, Shader},
    simd::*,
};

/// Rows of pixels to draw into.
pub struct Image<'a, T> {
    pub pixels: &'a mut [T],
    pub size: UVec2,
    pub stride: usize,
}

#[derive(Default)]
pub struct Crew {
    workers: Vec<(Worker, Compositor)>,
    order: Vec<u32>,
}

impl Crew {
    pub fn draw_depths(&mut self, data: &PassData, image: Image<f32>) {
        self.share(
            data,
            image,
            TILE,
            |(worker, _), canvas| dispatch!(data.level.level, simd => depth_tiles(simd, worker, data, canvas)),
        );
    }

    /// With `sky`, that is drawn where there is nothing else, if there is one.
    pub fn draw_colors<O: Output>(
        &mut self,
        data: &PassData,
        lighting: &Lighting,
        samples: Samples,
        sky: bool,
        output: &O,
        image: Image<O::Pixel>,
    ) {
        let job = ColorJob { data, lighting, samples, sky: sky && lighting.sky.is_some(), output };
        self.share(
            data,
            image,
            TILE / output.supersampling(),
            |(worker, sums), canvas| dispatch!(data.level.level, simd => job.tiles(simd, worker, sums, canvas)),
        );
    }

    fn share<T: Send>(
        &mut self,
        data: &PassData,
        Image { pixels, size, stride }: Image<T>,
        side: u32,
        work: impl Fn(&mut (Worker, Compositor), &Canvas<T>) + Sync,
    ) {
        let count = rayon::current_num_threads().min(((size + side - 1) / side).element_product() as usize);
        self.workers.resize_with(self.workers.len().max(count), Default::default);
        let canvas = Canvas::new(pixels, size, stride, side, &mut self.order, |tile| {
            data.bins.of(tile).map(<[_]>::len).sum()
        });
        self.workers[..count].par_iter_mut().with_max_len(1).for_each(|worker| work(worker, &canvas));
    }
}

fn tile_of<T>(region: &Region<T>, supersampling: u32, samples: Samples) -> Tile {
    Tile {
        origin: (region.origin() * supersampling).as_ivec2(),
        size: (region.size() * supersampling).as_ivec2(),
        samples,
    }
}

#[simd]
fn depth_tiles<S: Simd>(simd: S, worker: &mut Worker, data: &PassData, canvas: &Canvas<f32>) {
    while let Some(mut region) = canvas.take() {
        worker.begin(data, region.number);
        worker.find_visible(simd, data, &tile_of(&region, 1, Samples::One));
        let depths = &mut worker.opaque.depths;
        write_blocks(
            simd,
            &mut region,
            true,
            #[inline(always)]
            |row, strip| {
                let cells = &mut depths[Cell { column: 0, row }.index()..];
                for (block, cell) in strip.iter_mut().zip(cells) {
                    *block = [std::mem::take(cell).load(simd)];
                }
            },
        );
    }
}

struct ColorJob<'a, O> {
    data: &'a PassData<'a>,
    lighting: &'a Lighting<'a>,
    samples: Samples,
    sky: bool,
    output: &'a O,
}

impl<O: Output> ColorJob<'_, O> {
    #[simd]
    fn tiles<S: Simd>(
        &self,
        simd: S,
        worker: &mut Worker,
        compositor: &mut Compositor,
        canvas: &Canvas<O::Pixel>,
    ) {
        let shader = &mut Shader::new(simd);
        while let Some(mut region) = canvas.take() {
            let Self { data: pass, lighting, sky, .. } = *self;
            let (tile, touched) = (
                tile_of(&region, self.output.supersampling(), self.samples),
                worker.begin(pass, region.number),
            );
            let drawn = if sky { PixelRect::whole(&tile) } else { touched };
            // Floors, walls and backdrops are most of many pictures. Within one triangle there is
            // nothing to hide, and no edge to smooth.
            let sole = worker.sole_triangle(simd, pass, &tile);
            let tile = &Tile { samples: if sole.is_some() { Samples::One } else { tile.samples }, ..tile };
            shader.begin_tile(lighting, tile.origin);
            let painter = &mut Painter {
                shader,
                compositor,
                pass,
                lighting,
                tile,
                sky,
                bytes: self.output.bytes(),
                starts: [0; _],
            };
            if let Some(id) = sole {
                worker.shade_sole(simd, painter, id);
            } else {
                worker.find_visible(simd, pass, tile);
                worker.shade(simd, painter);
            }
            self.output.resolve(simd, compositor, drawn, &mut region);
        }
    }
}
