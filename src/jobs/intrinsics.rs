//! The fields of a poses file that describe a lens, and the pinhole camera that they give.

use glam::{DVec2, UVec2};
use serde_json::{Map, Value};

use super::job::Convention;
use crate::{ecs::Projection, limits};

/// The top of a poses file, or one of its frames. Each field is taken out as it is read.
pub type Fields = Map<String, Value>;

/// Terms of distortion, and lists of them.
const DISTORTION: &str = "k1 k2 k3 k4 k5 k6 p1 p2 s1 s2 s3 s4 distortion distortion_params dist_coeffs";
/// The models of COLMAP and nerfstudio that are pinhole cameras, apart from their distortion.
const PINHOLE_MODELS: &str = "PINHOLE SIMPLE_PINHOLE PERSPECTIVE OPENCV FULL_OPENCV RADIAL SIMPLE_RADIAL";
/// Instant NGP's marks for other lenses.
const OTHER_LENSES: &str = "is_fisheye latlong equirectangular orthographic ftheta_p0";

/// One way of giving a focal length.
#[derive(Clone, Copy)]
enum Focal {
    Pixels(f64),
    /// The field of view, in radians.
    Angle(f64),
}

/// What the file's top or one frame says, along x and along y.
#[derive(Clone, Copy, Default)]
pub struct Intrinsics {
    size: [Option<f64>; 2],
    focal: [Option<Focal>; 2],
    center: [Option<f64>; 2],
}

impl Intrinsics {
    pub fn take(fields: &mut Fields, warn: &mut impl FnMut(String)) -> Result<Self, String> {
        check_lens(fields, warn)?;
        let matrix = take_matrix(fields, warn)?;
        let entry = |index: usize| matrix.map(|matrix| matrix[index]);
        let size = [take_agreed(fields, "width w", None)?, take_agreed(fields, "height h", None)?];
        let pixels = [take_agreed(fields, "fx fl_x", entry(0))?, take_agreed(fields, "fy fl_y", entry(4))?];
        let angles =
            [take_agreed(fields, "camera_angle_x", None)?, take_agreed(fields, "camera_angle_y", None)?];
        let center = [take_agreed(fields, "cx", entry(2))?, take_agreed(fields, "cy", entry(5))?];
        for axis in 0..2 {
            if let (Some(side), Some(pixels), Some(angle)) = (size[axis], pixels[axis], angles[axis])
                && (Focal::Angle(angle).pixels(side) / pixels - 1.0).abs() > 0.01
            {
                warn(format!(
                    "`camera_angle_{}` disagrees with the focal length, which is used",
                    ["x", "y"][axis]
                ));
            }
        }
        let focal = [0, 1].map(|axis| pixels[axis].map(Focal::Pixels).or(angles[axis].map(Focal::Angle)));
        Ok(Self { size, focal, center })
    }

    /// A frame's own values, with the file's where it has none.
    pub fn or(self, file: Self) -> Self {
        // A field of view along one axis is that of square pixels, whatever the file has for the other.
        let has_angle = self.focal.iter().any(|focal| matches!(focal, Some(Focal::Angle(_))));
        Self {
            size: [0, 1].map(|axis| self.size[axis].or(file.size[axis])),
            focal: [0, 1].map(|axis| self.focal[axis].or(file.focal[axis].filter(|_| !has_angle))),
            center: [0, 1].map(|axis| self.center[axis].or(file.center[axis])),
        }
    }

    /// The projection and the picture's size, which is `wanted` if that is given.
    pub fn projection(
        &self,
        convention: Convention,
        wanted: Option<UVec2>,
    ) -> Result<(Projection, UVec2), String> {
        let has_angle = self.focal.iter().any(|focal| matches!(focal, Some(Focal::Angle(_))));
        let own = match (self.size, wanted) {
            ([Some(width), Some(height)], _) => DVec2::new(width, height),
            ([None, None], Some(wanted)) => wanted.as_dvec2(),
            // NeRF's synthetic scenes give no size, and are 800 pixels square.
            ([None, None], None) if has_angle => DVec2::splat(800.0),
            ([None, None], None) => return Err("give `width` and `height`, or --size".into()),
            _ => return Err("give both `width` and `height`".into()),
        };
        let size = wanted.unwrap_or(own.round().as_uvec2());
        if own.min_element() < 1.0 || size.max_element() > limits::PICTURE_SIDE {
            return Err(format!(
                "each side of a picture must be from 1 to the limit of {}",
                limits::PICTURE_SIDE
            ));
        }
        let [fx, fy] = [0, 1].map(|axis| self.focal[axis].map(|focal| focal.pixels(own[axis])));
        let focal = DVec2::from(fx.or(fy).zip(fy.or(fx)).ok_or("give `fx`, `K` or `camera_angle_x`")?);
        let corner = if convention == Convention::OpenCv { 0.5 } else { 0.0 };
        let center = DVec2::from(
            [0, 1].map(|axis| self.center[axis].map_or(own[axis] / 2.0, |center| center + corner)),
        );
        let [focal, center] = [focal, center].map(|pixels| (pixels * size.as_dvec2() / own).as_vec2());
        match focal.min_element() > 0.0 && (focal + center).is_finite() {
            true => Ok((Projection::Pinhole { focal, center }, size)),
            false => Err("the focal lengths must be above 0".into()),
        }
    }
}

impl Focal {
    /// For a picture with this many pixels along its axis. An impossible angle gives 0.
    fn pixels(self, side: f64) -> f64 {
        match self {
            Self::Pixels(pixels) => pixels,
            Self::Angle(angle) if angle > 0.0 && angle < std::f64::consts::PI => {
                side / 2.0 / libm::tan(angle / 2.0)
            }
            Self::Angle(_) => 0.0,
        }
    }
}

/// Takes a field out, unless it is missing or null.
pub fn take(fields: &mut Fields, name: &str) -> Option<Value> {
    fields.remove(name).filter(|value| !value.is_null())
}

/// The number that all these names, which spaces separate, and `known` agree on.
fn take_agreed(fields: &mut Fields, names: &str, mut known: Option<f64>) -> Result<Option<f64>, String> {
    for name in names.split(' ') {
        let Some(value) = take(fields, name) else { continue };
        let value = value.as_f64().ok_or_else(|| format!("`{name}` must be a number"))?;
        let first = *known.get_or_insert(value);
        if (first - value).abs() > 1e-4 * first.abs().max(1.0) {
            return Err(format!("`{name}` is {value}, but another field gives it as {first}"));
        }
    }
    Ok(known)
}

/// The camera matrix K, row by row.
fn take_matrix(fields: &mut Fields, warn: &mut impl FnMut(String)) -> Result<Option<[f64; 9]>, String> {
    let Some(value) = ["K", "cam_K", "camera_matrix"].iter().find_map(|name| take(fields, name)) else {
        return Ok(None);
    };
    let rows = serde_json::from_value::<[[f64; 3]; 3]>(value.clone()).map(bytemuck::cast);
    let matrix: Option<[f64; 9]> = rows.or_else(|_| serde_json::from_value(value)).ok();
    let matrix = matrix.filter(|matrix| matrix[3] == 0.0 && matrix[6..] == [0.0, 0.0, 1.0]);
    let matrix = matrix.ok_or("`K` must be the rows (fx, 0, cx), (0, fy, cy) and (0, 0, 1)")?;
    if matrix[1] != 0.0 {
        warn("the skew of `K` is not drawn".into());
    }
    Ok(Some(matrix))
}

/// Refuses any lens but a pinhole, and warns of distortion.
fn check_lens(fields: &mut Fields, warn: &mut impl FnMut(String)) -> Result<(), String> {
    if let Some(model) = take(fields, "camera_model")
        && !PINHOLE_MODELS
            .split(' ')
            .any(|known| model.as_str().is_some_and(|model| model.eq_ignore_ascii_case(known)))
    {
        return Err(format!("its `camera_model` is {model}, and only pinhole cameras are drawn"));
    }
    let mut take_set = |names: &'static str| -> Vec<&str> {
        names.split(' ').filter(|name| take(fields, name).is_some_and(|value| is_set(&value))).collect()
    };
    if let Some(name) = take_set(OTHER_LENSES).first() {
        return Err(format!("it has `{name}`, and only pinhole cameras are drawn"));
    }
    let terms = take_set(DISTORTION);
    if !terms.is_empty() {
        warn(format!("its lens distortion ({}) is not drawn", terms.join(", ")));
    }
    Ok(())
}

/// Whether it holds anything but zeros and `false`.
fn is_set(value: &Value) -> bool {
    match value {
        Value::Array(values) => values.iter().any(is_set),
        Value::Object(values) => values.values().any(is_set),
        _ => *value != false && value.as_f64() != Some(0.0),
    }
}
