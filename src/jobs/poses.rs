//! Camera poses from a JSON file: our own layout, which NeRF's `transforms.json` is a case of.
//!
//! The top of the file and each frame have the same fields, and a frame's win. Every field is read,
//! or is known to say nothing of the camera, or is a warning.

use std::path::{Path, PathBuf};

use bevy_ecs::world::World;
use glam::{DMat3, DMat4, DVec4, UVec2};
use serde_json::Value;

use super::{
    intrinsics::{Fields, Intrinsics, take},
    job::Convention,
};
use crate::{
    Error, Result,
    ecs::{Camera, Projection, SceneBounds},
    load::Loader,
    scene::FileSpace,
};

/// Fields that NeRF's tools write, and that say nothing of the camera. So do names with these ends.
const HARMLESS: &str = "aabb_scale comment id name rotation sharpness";
const HARMLESS_ENDS: [&str; 4] = ["_filenames", "_id", "_name", "_path"];
/// The memory that a byte of the file takes once it is parsed.
const GROWTH: u64 = 24;

pub struct Poses {
    /// Each with its picture's size.
    pub cameras: Vec<(Camera, UVec2)>,
    conventions: Vec<Convention>,
    path: PathBuf,
}

/// What the file's top or one frame says.
#[derive(Clone, Copy)]
struct Entry {
    intrinsics: Intrinsics,
    convention: Option<Convention>,
    /// From the camera to the file's coordinates, and whether it has NeRF's name, which means OpenGL's axes.
    pose: Option<(DMat4, bool)>,
}

impl Poses {
    pub fn read(
        path: &Path,
        given: Option<Convention>,
        size: Option<UVec2>,
        world: &World,
        loader: &mut Loader,
    ) -> Result<Self> {
        let source = loader.open(path)?.into_text()?;
        loader
            .budget
            .claim_scratch(source.bytes.len() as u64 * GROWTH, "its JSON")
            .map_err(|cause| source.error(cause))?;
        let mut fields: Fields =
            serde_json::from_slice(&source.bytes).map_err(|fault| source.error_at(fault.line(), fault))?;
        let frames =
            take(&mut fields, "frames").and_then(|frames| serde_json::from_value::<Vec<Fields>>(frames).ok());
        let frames =
            frames.filter(|frames| !frames.is_empty()).ok_or_else(|| source.error("it has no `frames`"))?;
        let warn = &mut |cause: String| loader.warn(source.error(cause));
        let file = Entry::read(fields, warn).map_err(|cause| source.error(cause))?;

        let mut poses = Self { cameras: Vec::new(), conventions: Vec::new(), path: path.to_owned() };
        for (number, fields) in frames.into_iter().enumerate() {
            let added =
                Entry::read(fields, warn).and_then(|frame| poses.add(frame, file, given, size, world));
            added.map_err(|cause| source.error(format_args!("frame {number}: {cause}")))?;
        }
        Ok(poses)
    }

    fn add(
        &mut self,
        frame: Entry,
        file: Entry,
        given: Option<Convention>,
        size: Option<UVec2>,
        world: &World,
    ) -> Result<(), String> {
        let (pose, is_nerf) =
            frame.pose.or(file.pose).ok_or("give either `camera_to_world` or `world_to_camera`")?;
        let convention =
            given.or(frame.convention).or(file.convention).or(is_nerf.then_some(Convention::OpenGl));
        let convention = convention.ok_or(
            r#"say which way it faces: add "convention": "opencv" or "opengl", or give --convention"#,
        )?;
        let (projection, size) = frame.intrinsics.or(file.intrinsics).projection(convention, size)?;
        self.cameras.push((camera(pose, convention, projection, world), size));
        self.conventions.push(convention);
        Ok(())
    }

    /// The warning for a frame that is blank, and for this many others.
    pub fn sees_nothing(&self, frame: usize, others: usize) -> Error {
        let other = if self.conventions[frame] == Convention::OpenCv { "opengl" } else { "opencv" };
        let more = if others > 0 { format!(", and neither do {others} more") } else { String::new() };
        let advice = format!("if its camera faces the other way, try --convention {other}");
        Error::in_file(&self.path, format_args!("frame {frame} sees nothing{more}; {advice}"))
    }
}

impl Entry {
    fn read(mut fields: Fields, warn: &mut impl FnMut(String)) -> Result<Self, String> {
        let intrinsics = Intrinsics::take(&mut fields, warn)?;
        let convention = take(&mut fields, "convention").map(|name| {
            match name.as_str().map(str::to_lowercase).as_deref() {
                Some("opencv") => Ok(Convention::OpenCv),
                Some("opengl") => Ok(Convention::OpenGl),
                _ => Err(format!(r#"`convention` must be "opencv" or "opengl", not {name}"#)),
            }
        });
        // Tools record there how they have moved the poses. Some move the model to match.
        if take(&mut fields, "applied_transform").is_some_and(|rows| rigid(rows) != Ok(DMat4::IDENTITY)) {
            warn("its `applied_transform` is not undone: the model must be in the poses' coordinates".into());
        }
        let mut matrix = |name: &str| take(&mut fields, name).map(rigid).transpose();
        let poses = [
            matrix("camera_to_world")?.map(|matrix| (matrix, false)),
            matrix("world_to_camera")?.map(|matrix| (matrix.inverse(), false)),
            matrix("transform_matrix")?.map(|matrix| (matrix, true)),
        ];
        if poses.iter().flatten().count() > 1 {
            return Err("give only one of `camera_to_world`, `world_to_camera` and `transform_matrix`".into());
        }
        let is_harmless = |name: &str| {
            HARMLESS.split(' ').any(|known| known == name)
                || HARMLESS_ENDS.iter().any(|end| name.ends_with(end))
        };
        fields
            .keys()
            .filter(|name| !is_harmless(name))
            .for_each(|name| warn(format!("the field `{name}` is not used")));
        Ok(Self { intrinsics, convention: convention.transpose()?, pose: poses.into_iter().flatten().next() })
    }
}

fn camera(pose: DMat4, convention: Convention, projection: Projection, world: &World) -> Camera {
    let space = world.resource::<FileSpace>();
    let sign = if convention == Convention::OpenCv { -1.0 } else { 1.0 };
    let direction = |axis: DVec4| space.world_from_file * (axis.truncate().normalize() * sign).as_vec3();
    let position = space.point(pose.w_axis.truncate());
    let bounds = world.resource::<SceneBounds>().0;
    // A distant target keeps the direction precise.
    let reach = (position.length() + bounds.half_size().length() + bounds.center().length()).min(1e30);
    let target = position - direction(pose.z_axis) * reach;
    Camera {
        up: direction(pose.y_axis),
        projection,
        near: Some(reach * 1e-7),
        ..Camera::looking(position, target)
    }
}

/// Three or four rows, of a rotation and a translation.
fn rigid(rows: Value) -> Result<DMat4, String> {
    let rows: Vec<[f64; 4]> = serde_json::from_value(rows).unwrap_or_default();
    let ([a, b, c] | [a, b, c, [0.0, 0.0, 0.0, _]]) = rows[..] else {
        return Err(
            "a matrix is three or four rows of four numbers, with the translation in the last column".into(),
        );
    };
    let matrix = DMat4::from_cols_array_2d(&[a, b, c, DVec4::W.into()]).transpose();
    let turn = DMat3::from_mat4(matrix);
    let turn = turn / turn.determinant().cbrt().abs();
    let is_rotation =
        (turn * turn.transpose()).abs_diff_eq(DMat3::IDENTITY, 0.01) && turn.determinant() > 0.0;
    match is_rotation && matrix.w_axis.as_vec4().is_finite() {
        true => Ok(matrix),
        false => Err("its matrix is not a rotation and a translation".into()),
    }
}
