//! Camera poses from a JSON file: our own layout, which NeRF's `transforms.json` is a case of.
//!
//! The top of the file and each frame have the same fields, and a frame's win. Every field is read,
//! or is known to say nothing of the camera, or is a warning.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use bevy_ecs::{prelude::*, world::World};
use glam::{Affine3A, DAffine3, DMat3, DMat4, DVec3, DVec4, UVec2};
use serde_json::Value;

use super::{
    intrinsics::{Fields, Intrinsics, take},
    job::Convention,
};
use crate::{
    Error, Result,
    ecs::{Camera, LocalMatrix, Transform},
    engine::Engine,
    load::Loader,
};

/// Fields that NeRF's tools write, and that say nothing of the camera. So do names with these ends.
const HARMLESS: &str = "aabb_scale comment id name rotation sharpness";
const HARMLESS_ENDS: [&str; 4] = ["_filenames", "_id", "_name", "_path"];
/// The memory that a byte of the file takes once it is parsed.
const GROWTH: u64 = 24;

pub struct Poses {
    /// Each with its picture's size.
    pub cameras: Vec<(Camera, UVec2)>,
    /// What else each frame sets.
    pub moments: Vec<Moment>,
    /// Each entity that any frame places, and its own placement.
    placed: Vec<(Entity, Transform, LocalMatrix)>,
    conventions: Vec<Convention>,
    path: PathBuf,
}

/// The state of the scene in one frame.
pub struct Moment {
    pub time: Option<f64>,
    objects: Vec<(Entity, LocalMatrix)>,
}

/// What the file's top or one frame says.
#[derive(Clone)]
struct Entry {
    time: Option<f64>,
    /// The names of entities, and their matrices to their parents.
    objects: Vec<(String, DMat4)>,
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
        engine: &mut Engine,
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

        let mut found = HashMap::new();
        let mut poses = Self {
            cameras: Vec::new(),
            moments: Vec::new(),
            placed: Vec::new(),
            conventions: Vec::new(),
            path: path.to_owned(),
        };
        for (number, fields) in frames.into_iter().enumerate() {
            let added = Entry::read(fields, warn).and_then(|frame| {
                poses.add_moment(&frame, &file, &mut found, engine)?;
                poses.add(&frame, &file, given, size, engine)
            });
            added.map_err(|cause| source.error(format_args!("frame {number}: {cause}")))?;
        }
        Ok(poses)
    }

    fn add_moment(
        &mut self,
        frame: &Entry,
        file: &Entry,
        found: &mut HashMap<String, Entity>,
        engine: &mut Engine,
    ) -> Result<(), String> {
        let mut objects = Vec::new();
        for (name, matrix) in file.objects.iter().chain(&frame.objects) {
            if !found.contains_key(name) {
                let entity = engine
                    .find(name)
                    .ok_or_else(|| format!("the scene has no entity `{name}`; `rastrum info` lists them"))?;
                let own = engine.world.entity(entity);
                let outer = own.get().copied().unwrap_or(LocalMatrix(Affine3A::IDENTITY));
                self.placed.push((entity, own.get().copied().unwrap_or_default(), outer));
                found.insert(name.clone(), entity);
            }
            objects.push((found[name], matrix.as_mat4().into()));
        }
        self.moments.push(Moment { time: frame.time.or(file.time), objects });
        Ok(())
    }

    /// Places the entities as this frame has them. Those that it leaves out go back to their own places.
    pub fn place_objects(&self, frame: usize, world: &mut World) {
        for &(entity, transform, outer) in &self.placed {
            world.entity_mut(entity).insert((transform, outer));
        }
        for &(entity, matrix) in &self.moments[frame].objects {
            world.entity_mut(entity).insert((Transform::default(), matrix));
        }
    }

    fn add(
        &mut self,
        frame: &Entry,
        file: &Entry,
        given: Option<Convention>,
        size: Option<UVec2>,
        engine: &Engine,
    ) -> Result<(), String> {
        let (pose, is_nerf) =
            frame.pose.or(file.pose).ok_or("give either `camera_to_world` or `world_to_camera`")?;
        let convention =
            given.or(frame.convention).or(file.convention).or(is_nerf.then_some(Convention::OpenGl));
        let convention = convention.ok_or(
            r#"say which way it faces: add "convention": "opencv" or "opengl", or give --convention"#,
        )?;
        let (projection, size) = frame.intrinsics.or(file.intrinsics).projection(convention, size)?;
        let turn = DAffine3::from_scale(if convention == Convention::OpenCv {
            DVec3::new(1.0, -1.0, -1.0)
        } else {
            DVec3::ONE
        });
        self.cameras.push((
            Camera::from_pose(engine.world_from_file() * DAffine3::from_mat4(pose) * turn, projection),
            size,
        ));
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
        let time = take(&mut fields, "time")
            .map(|time| time.as_f64().ok_or("`time` must be a number of seconds"))
            .transpose()?;
        let objects = match take(&mut fields, "objects") {
            Some(Value::Object(named)) => named
                .into_iter()
                .map(|(name, rows)| Ok((name, affine(rows)?)))
                .collect::<Result<_, String>>()?,
            Some(_) => return Err("`objects` must give a matrix for each name".into()),
            None => Vec::new(),
        };
        let is_harmless = |name: &str| {
            HARMLESS.split(' ').any(|known| known == name)
                || HARMLESS_ENDS.iter().any(|end| name.ends_with(end))
        };
        fields
            .keys()
            .filter(|name| !is_harmless(name))
            .for_each(|name| warn(format!("the field `{name}` is not used")));
        Ok(Self {
            time,
            objects,
            intrinsics,
            convention: convention.transpose()?,
            pose: poses.into_iter().flatten().next(),
        })
    }
}

/// Three or four rows.
fn affine(rows: Value) -> Result<DMat4, String> {
    let rows: Vec<[f64; 4]> = serde_json::from_value(rows).unwrap_or_default();
    let ([a, b, c] | [a, b, c, [0.0, 0.0, 0.0, _]]) = rows[..] else {
        return Err(
            "a matrix is three or four rows of four numbers, with the translation in the last column".into(),
        );
    };
    let matrix = DMat4::from_cols_array_2d(&[a, b, c, DVec4::W.into()]).transpose();
    Some(matrix)
        .filter(|matrix| matrix.as_mat4().is_finite())
        .ok_or("a matrix has numbers that are too large".into())
}

/// The same, of a rotation and a translation.
fn rigid(rows: Value) -> Result<DMat4, String> {
    let matrix = affine(rows)?;
    let turn = DMat3::from_mat4(matrix);
    let turn = turn / turn.determinant().cbrt().abs();
    let is_rotation =
        (turn * turn.transpose()).abs_diff_eq(DMat3::IDENTITY, 0.01) && turn.determinant() > 0.0;
    match is_rotation {
        true => Ok(matrix),
        false => Err("its matrix is not a rotation and a translation".into()),
    }
}
