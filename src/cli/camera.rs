//! The options that choose the view. Where F3D has the same one, its name works too.

use clap::Args;
use glam::DVec3;

use super::parsers::*;
use crate::CameraOptions;

/// Each view's azimuth and elevation.
pub const VIEWS: &[(&str, (f32, f32))] = &[
    ("front", (0.0, 0.0)),
    ("back", (180.0, 0.0)),
    ("left", (-90.0, 0.0)),
    ("right", (90.0, 0.0)),
    ("top", (0.0, 90.0)),
    ("bottom", (0.0, -90.0)),
    ("iso", (45.0, 35.264_39)),
];

#[derive(Args, Clone)]
#[command(next_help_heading = "The view")]
pub struct CameraArguments {
    /// Look through one of the model's own cameras, by its name or its number from 0
    #[arg(long, global = true, value_name = "NAME", conflicts_with_all = ["view", "azimuth", "elevation", "camera_position"])]
    pub camera: Option<String>,
    /// Frame the scene from this side, orthographically unless --perspective is given
    #[arg(long, global = true, ignore_case = true, value_parser = one_of(VIEWS))]
    view: Option<(f32, f32)>,
    /// Frame the scene from this far past +Z, towards +X
    #[arg(long, global = true, value_name = "DEGREES", value_parser = finite, allow_negative_numbers = true, alias = "camera-azimuth-angle")]
    azimuth: Option<f64>,
    /// Frame the scene from this far above the horizon
    #[arg(long, global = true, value_name = "DEGREES", value_parser = finite, allow_negative_numbers = true, alias = "camera-elevation-angle")]
    elevation: Option<f64>,
    /// Magnify
    #[arg(long, global = true, value_name = "FACTOR", value_parser = positive, alias = "camera-zoom-factor")]
    zoom: Option<f32>,
    /// Place the camera here, in the file's coordinates
    #[arg(long, global = true, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true, conflicts_with_all = ["view", "azimuth", "elevation"])]
    camera_position: Option<[f64; 3]>,
    /// What a placed camera looks at [default: the scene's middle]
    #[arg(long, global = true, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true, requires = "camera_position", alias = "camera-focal-point")]
    camera_target: Option<[f64; 3]>,
    /// The direction that points up in a placed camera's picture [default: the up axis]
    #[arg(long, global = true, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true, requires = "camera_position", alias = "camera-view-up")]
    camera_up: Option<[f64; 3]>,
    /// The vertical field of view
    #[arg(long, global = true, value_name = "DEGREES", value_parser = field_of_view, alias = "camera-view-angle")]
    fov: Option<f32>,
    /// Parallel rays
    #[arg(long, global = true, alias = "camera-orthographic")]
    orthographic: bool,
    /// Distant things look smaller
    #[arg(long, global = true, conflicts_with = "orthographic")]
    perspective: bool,
}

impl CameraArguments {
    pub fn options(&self) -> CameraOptions {
        let perspective = self.perspective || (self.fov.is_some() && !self.orthographic);
        CameraOptions {
            azimuth: self.azimuth.map(|angle| angle as f32).or(self.view.map(|view| view.0)),
            elevation: self.elevation.map(|angle| angle as f32).or(self.view.map(|view| view.1)),
            zoom: self.zoom,
            position: self.camera_position.map(DVec3::from),
            target: self.camera_target.map(DVec3::from),
            up: self.camera_up.map(|up| DVec3::from(up).as_vec3()),
            fov: self.fov,
            orthographic: (perspective || self.orthographic || self.view.is_some()).then_some(!perspective),
            all_around: false,
        }
    }
}
