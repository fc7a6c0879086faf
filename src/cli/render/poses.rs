//! Camera poses from a JSON file: our own layout, which NeRF's `transforms.json` is a case of.

use std::path::{Path, PathBuf};

use bevy_ecs::world::World;
use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, UVec2};
use serde::Deserialize;

use crate::{
    Camera, Error, Projection, Result, SceneBounds, error::complain, limits, load::Source, scene::FileSpace,
};

/// Which way a camera's axes point.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Convention {
    /// +Z ahead and +Y down; the first pixel's centre is (0, 0)
    #[serde(alias = "OpenCV")]
    Opencv,
    /// -Z ahead and +Y up; the first pixel's centre is (0.5, 0.5)
    #[serde(alias = "OpenGL")]
    Opengl,
}

/// The top of the file and each frame have the same fields. A frame's win.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    convention: Option<Convention>,
    #[serde(alias = "w")]
    width: Option<f64>,
    #[serde(alias = "h")]
    height: Option<f64>,
    #[serde(alias = "fl_x")]
    fx: Option<f64>,
    #[serde(alias = "fl_y")]
    fy: Option<f64>,
    cx: Option<f64>,
    cy: Option<f64>,
    camera_angle_x: Option<f64>,
    k1: Option<f64>,
    camera_to_world: Option<Vec<[f64; 4]>>,
    world_to_camera: Option<Vec<[f64; 4]>>,
    /// NeRF's name, which also says that the convention is OpenGL's.
    transform_matrix: Option<Vec<[f64; 4]>>,
    frames: Vec<Self>,
}

pub struct Poses {
    /// Each with its picture's size.
    pub cameras: Vec<(Camera, UVec2)>,
    path: PathBuf,
    convention: Convention,
}

impl Poses {
    pub fn read(path: &Path, given: Option<Convention>, size: Option<UVec2>, world: &World) -> Result<Self> {
        let source = Source::open(path)?.into_text()?;
        let file: Entry =
            serde_json::from_slice(&source.bytes).map_err(|fault| source.error_at(fault.line(), fault))?;
        let first = file.frames.first().ok_or_else(|| source.error("it has no `frames`"))?;
        let convention =
            given.or(file.convention).or(first.transform_matrix.as_ref().map(|_| Convention::Opengl));
        let convention = convention.ok_or_else(|| source.error(r#"say which way its cameras face: add "convention": "opencv" or "opengl", or give --convention"#))?;
        if file.k1.or(first.k1).is_some_and(|k1| k1 != 0.0) {
            complain("warning", &source.error("its lens distortion is not drawn"));
        }
        let camera = |(number, frame): (usize, &Entry)| {
            frame
                .camera(&file, convention, size, world)
                .map_err(|cause| source.error(format_args!("frame {number}: {cause}")))
        };
        Ok(Self {
            cameras: file.frames.iter().enumerate().map(camera).collect::<Result<_>>()?,
            path: path.to_owned(),
            convention,
        })
    }

    pub fn sees_nothing(&self, frame: usize) -> Error {
        let other = if self.convention == Convention::Opencv { "opengl" } else { "opencv" };
        Error::in_file(
            &self.path,
            format_args!(
                "frame {frame} sees nothing; if its camera faces the other way, try --convention {other}"
            ),
        )
    }
}

impl Entry {
    fn camera(
        &self,
        file: &Self,
        convention: Convention,
        wanted: Option<UVec2>,
        world: &World,
    ) -> Result<(Camera, UVec2), String> {
        let (projection, size) = self.lens(file, convention, wanted)?;
        let matrix =
            match (self.camera_to_world.as_ref().or(self.transform_matrix.as_ref()), &self.world_to_camera) {
                (Some(rows), None) => rigid(rows)?,
                (None, Some(rows)) => rigid(rows)?.inverse(),
                _ => return Err("give either `camera_to_world` or `world_to_camera`".into()),
            };
        let (space, sign) =
            (world.resource::<FileSpace>(), if convention == Convention::Opencv { -1.0 } else { 1.0 });
        let direction = |axis: DVec4| space.world_from_file * (axis.truncate().normalize() * sign).as_vec3();
        let (position, bounds) = (space.point(matrix.w_axis.truncate()), world.resource::<SceneBounds>().0);
        // A distant target keeps the direction precise.
        let reach = (position.length() + bounds.half_size().length() + bounds.center().length()).min(1e30);
        let target = position - direction(matrix.z_axis) * reach;
        Ok((
            Camera {
                up: direction(matrix.y_axis),
                projection,
                near: Some(reach * 1e-7),
                ..Camera::looking(position, target)
            },
            size,
        ))
    }

    fn lens(
        &self,
        file: &Self,
        convention: Convention,
        wanted: Option<UVec2>,
    ) -> Result<(Projection, UVec2), String> {
        let get = |field: fn(&Self) -> Option<f64>| field(self).or(field(file));
        let own = get(|entry| entry.width).zip(get(|entry| entry.height)).map(DVec2::from);
        // NeRF's synthetic scenes give no size, and are 800 pixels square.
        let own = own
            .or(wanted.map(DVec2::from))
            .or(get(|entry| entry.camera_angle_x).map(|_| DVec2::splat(800.0)));
        let own = own.ok_or("give `width` and `height`, or --size")?;
        let size = wanted.unwrap_or(own.as_uvec2());
        if own.min_element() < 1.0 || size.max_element() > limits::PICTURE_SIDE {
            return Err(format!(
                "each side of a picture must be from 1 to the limit of {}",
                limits::PICTURE_SIDE
            ));
        }
        let fx = get(|entry| entry.fx)
            .or(get(|entry| entry.camera_angle_x).map(|angle| own.x / 2.0 / libm::tan(angle / 2.0)));
        let fx = fx.ok_or("give `fx`, or `camera_angle_x`")?;
        let (focal, corner) = (
            DVec2::new(fx, get(|entry| entry.fy).unwrap_or(fx)),
            if convention == Convention::Opencv { 0.5 } else { 0.0 },
        );
        let center = get(|entry| entry.cx)
            .zip(get(|entry| entry.cy))
            .map_or(own / 2.0, |center| DVec2::from(center) + corner);
        let (focal, center) =
            ((focal * size.as_dvec2() / own).as_vec2(), (center * size.as_dvec2() / own).as_vec2());
        match focal.min_element() > 0.0 && (focal + center).is_finite() {
            true => Ok((Projection::Pinhole { focal, center }, size)),
            false => Err("the focal lengths must be above 0".into()),
        }
    }
}

/// Three or four rows, of a rotation and a translation.
fn rigid(rows: &[[f64; 4]]) -> Result<DMat4, String> {
    let ([a, b, c] | [a, b, c, [0.0, 0.0, 0.0, _]]) = *rows else {
        return Err(
            "a matrix is three or four rows of four numbers, with the translation in the last column".into(),
        );
    };
    let matrix = DMat4::from_cols_array_2d(&[a, b, c, DVec4::W.into()]).transpose();
    let turn = DMat3::from_mat4(matrix);
    let turn = turn / turn.determinant().cbrt().abs();
    match (turn * turn.transpose()).abs_diff_eq(DMat3::IDENTITY, 0.01)
        && turn.determinant() > 0.0
        && DVec3::from_slice(&matrix.w_axis.to_array()).as_vec3().is_finite()
    {
        true => Ok(matrix),
        false => Err("its matrix is not a rotation and a translation".into()),
    }
}
