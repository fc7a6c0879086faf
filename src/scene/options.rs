//! Choices that override what a file says.

use std::{path::PathBuf, sync::Arc};

use glam::{DVec3, Vec3, Vec4};

use super::{helpers, prepared::Scene};
use crate::{
    ecs::{Framing, Projection},
    geometry::Subject,
    limits,
    load::{Axis, Loader, Plate, ReliefStyle, SideFiles},
    memory::Budget,
    render::{Antialias, HiddenSurfaces, Quality},
    shade::{Shading, ToneMap},
};

/// What to change in every scene that is opened. The command line's options fill this in.
#[derive(Clone, Debug, Default)]
pub struct SceneOptions {
    /// The name of the scene to start with, instead of the first.
    pub scene: Option<String>,
    /// The extension that the file is read by, such as `stl`, whatever its name.
    pub input_format: Option<String>,
    /// One shading for every material.
    pub shading: Option<Shading>,
    /// How much work goes into light. By default it is `Good` for a model or a grid on its own.
    pub quality: Option<Quality>,
    /// How edges are smoothed.
    pub antialias: Option<Antialias>,
    /// Whether back faces are dropped, whatever the materials say.
    pub cull: Option<bool>,
    /// How it is decided which triangle shows.
    pub hidden_surfaces: Option<HiddenSurfaces>,
    /// The background in sRGB, with an alpha of 1 or 0.
    pub background: Option<Vec4>,
    /// A panorama to surround the scene. It alone lights a model that is opened on its own.
    pub sky: Option<PathBuf>,
    /// Multiplies all light.
    pub exposure: Option<f32>,
    /// What becomes of light that is brighter than white.
    pub tone_map: Option<ToneMap>,
    /// One base colour, in sRGB, for every mesh.
    pub color: Option<Vec3>,
    /// The colour, in sRGB, of the meshes that their files give none.
    pub default_color: Option<Vec3>,
    /// Draws creases and outlines over the meshes.
    pub edges: bool,
    /// Has `edges` draw those of every face instead.
    pub all_edges: bool,
    /// Adds a soft shadow on invisible ground under the scene.
    pub ground_shadow: bool,
    /// The axis of the file that points up.
    pub up: Option<Axis>,
    /// Where to look from.
    pub camera: CameraOptions,
    /// The name or the number of a model's own camera, to look through.
    pub file_camera: Option<String>,
    /// Multiplies the lights of a model that is opened on its own. By default they are dimmed until
    /// they do not burn it out.
    pub file_lights: Option<f32>,
    /// The name or the number of a set of materials, for a model that is opened on its own.
    pub variant: Option<String>,
    /// The name or the number of the clip that models play, or `all`.
    pub animation: Option<String>,
    /// Whether a model that is opened on its own plays its first clip, if none is named.
    pub plays: bool,
    /// Added to every seed in the scene.
    pub seed: u64,
    /// Multiplies the heights of a grid that is opened on its own.
    pub exaggeration: Option<f32>,
    /// The azimuth and altitude, in degrees, of the sun over a grid that is opened on its own.
    pub sun: Option<(f32, f32)>,
    /// The band, counted from 1, of a grid that is opened on its own.
    pub band: Option<u32>,
    /// How a grid that is opened on its own is shown.
    pub relief: ReliefStyle,
    /// The plate of a slicer project that is opened on its own.
    pub plate: Plate,
    /// For a model on its own that has no normals: faces that differ by more degrees than this meet
    /// in a sharp edge. By default its shape decides.
    pub crease: Option<f32>,
    /// The bytes of memory that one file may take, instead of 8 GiB.
    pub memory: Option<u64>,
    /// Further folders that models may read their materials and textures from.
    pub asset_roots: Vec<PathBuf>,
}

/// What to change in a scene's camera. Positions are in the file's own coordinates.
#[derive(Clone, Copy, Debug, Default)]
pub struct CameraOptions {
    /// Frames the scene from this many degrees past +Z, towards +X.
    pub azimuth: Option<f32>,
    /// Frames the scene from this many degrees above the horizon.
    pub elevation: Option<f32>,
    /// Magnifies.
    pub zoom: Option<f32>,
    /// Places the camera here.
    pub position: Option<DVec3>,
    /// What a placed camera looks at, instead of the middle of the scene.
    pub target: Option<DVec3>,
    /// The direction that points up in a placed camera's picture, instead of the up axis.
    pub up: Option<Vec3>,
    /// Perspective with this vertical field of view, in degrees.
    pub fov: Option<f32>,
    /// Parallel rays, or perspective.
    pub orthographic: Option<bool>,
    /// Leaves room for the scene to be seen from any azimuth.
    pub all_around: bool,
}

impl SceneOptions {
    /// The bytes that one file may take.
    pub(crate) fn memory_limit(&self) -> u64 {
        self.memory.unwrap_or(limits::MEMORY)
    }

    pub(crate) fn loader(&self) -> Loader {
        Loader::new(SideFiles::new(&self.asset_roots), Budget::new(self.memory_limit(), None))
    }
    pub(super) fn apply(&self, scene: &mut Scene) {
        let settings = &mut scene.settings;
        settings.shading = self.shading.or(settings.shading);
        settings.antialias = self.antialias.unwrap_or(settings.antialias);
        settings.hidden_surfaces = self.hidden_surfaces.unwrap_or(settings.hidden_surfaces);
        settings.quality = self.quality.unwrap_or(settings.quality);
        settings.exposure = self.exposure.unwrap_or(settings.exposure);
        settings.tone_map = self.tone_map.unwrap_or(settings.tone_map);
        settings.cull = self.cull.or(settings.cull);
        if let Some(color) = self.background {
            settings.background = settings.color_space.decode(color.truncate()).extend(color.w);
            settings.show_sky = false;
        }
        if let Some(color) = self.color.map(|color| settings.color_space.decode(color)) {
            let meshes = scene
                .nodes
                .iter_mut()
                .filter_map(|node| node.mesh.as_mut())
                .filter(|(mesh, material)| !mesh.0.is_drawing && !material.is_dressing);
            meshes.for_each(|(_, material)| Arc::make_mut(material).color = color);
        }
        self.camera.apply(scene);
        if self.edges {
            helpers::add_edges(scene, self.all_edges);
        }
        if self.ground_shadow {
            helpers::add_ground_shadow(scene);
        }
    }
}

impl CameraOptions {
    fn apply(&self, scene: &mut Scene) {
        let middle = self.position.map(|_| Subject::new(&scene.placed_meshes()).bounds.center());
        let camera = &mut scene.camera;
        let space = scene.space;
        if let Some((position, middle)) = self.position.zip(middle) {
            camera.position = space.point(position);
            camera.target = self.target.map_or(middle, |target| space.point(target));
            camera.up = self.up.map_or(camera.up, |up| space.world_from_file * up);
            camera.framing = None;
            (camera.near, camera.far) = (Some(0.0), None);
        } else if self.azimuth.or(self.elevation).is_some() {
            let framing = camera.framing.unwrap_or_default();
            camera.framing = Some(Framing {
                azimuth: self.azimuth.or(framing.azimuth),
                elevation: self.elevation.or(framing.elevation),
                ..framing
            });
            (camera.near, camera.far) = (None, None);
        }
        // The picture's size cancels out of these.
        let any_size = glam::UVec2::splat(720);
        if self.orthographic == Some(false) && !camera.is_perspective() {
            camera.toggle_projection(any_size);
        }
        if let Some(fov) = self.fov {
            camera.projection = Projection::Perspective { fov };
        }
        if self.orthographic == Some(true) && camera.is_perspective() {
            camera.toggle_projection(any_size);
        }
        match &mut camera.framing {
            Some(framing) => {
                framing.zoom *= self.zoom.unwrap_or(1.0);
                framing.all_around |= self.all_around;
            }
            None => camera.zoom(self.zoom.unwrap_or(1.0)),
        }
    }
}
