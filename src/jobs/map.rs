//! The picture of a map: exactly a grid's extent, with its place on the Earth.

use std::path::Path;

use glam::{DAffine2, DMat2, DVec2, UVec2};

use super::Job;
use crate::{
    Error, Result,
    ecs::{Camera, Clock, Projection, Viewport},
    engine::Engine,
    georeference::Georeference,
    limits,
    output::FileFormat,
    scene::{LEGEND_ROOM, Playlist, camera_above},
};

pub struct MapSheet {
    pub size: UVec2,
    pub camera: Camera,
    pub place: Option<Georeference>,
}

impl Job {
    /// An engine that shows what a still of this file would, or without one of `./config.ron` or the demo.
    pub fn engine(&self, input: Option<&Path>) -> Result<Engine> {
        let playlist = Playlist::open_with(input, self.scene.loader(), self.scene_options(FileFormat::Png))?;
        let map = MapSheet::new(self, &playlist)?;
        let mut engine = self.blank_engine().with_playlist(playlist)?;
        engine.world.resource_mut::<Clock>().seconds = self.time;
        if let Some(MapSheet { size, camera, .. }) = map {
            engine.world.insert_resource(Viewport(size));
            engine.world.insert_resource(camera);
        }
        Ok(engine)
    }
}

impl MapSheet {
    /// Nothing unless the job is for a map.
    pub fn new(job: &Job, playlist: &Playlist) -> Result<Option<Self>> {
        let style = &job.scene.relief;
        if !style.map {
            return Ok(None);
        }
        let fault = |cause: &str| Error::in_file(playlist.path(), cause);
        let relief =
            playlist.relief().ok_or_else(|| fault("only an elevation grid can be drawn as a map"))?;
        let [north_west, south_east] = relief.footprint();
        let cell =
            DVec2::new(relief.ground_from_cell.x_axis.length(), relief.ground_from_cell.y_axis.length());
        let own_size = job.size.map_or(((south_east - north_west) / cell).round(), |size| size.as_dvec2());
        let pixel = (south_east - north_west) / own_size;
        // A legend lies beside the grid, to its left and below it.
        let room = if style.legend == Some(true) { LEGEND_ROOM.as_dvec2() } else { DVec2::ZERO };
        let margins = (room * own_size.min_element()).ceil();
        let size = (own_size + margins).as_uvec2();
        if size.max_element() > limits::PICTURE_SIDE {
            return Err(fault(&format!(
                "a map of {} x {} is past the limit of {} a side; give a --size",
                size.x,
                size.y,
                limits::PICTURE_SIDE
            )));
        }

        let corner = north_west - DVec2::X * margins * pixel;
        let extent = size.as_dvec2() * pixel;
        let above = camera_above(relief, [corner, corner + extent]);
        let place = relief.place.as_ref().map(|place| {
            let ground_from_pixel = DAffine2::from_mat2_translation(DMat2::from_diagonal(pixel), corner);
            let map_from_cell = place.map_from_cell * (relief.ground_from_cell.inverse() * ground_from_pixel);
            Georeference { map_from_cell, ..place.clone() }
        });
        Ok(Some(Self {
            size,
            camera: Camera { projection: Projection::Extent { size: extent.as_vec2() }, ..above },
            place,
        }))
    }
}
