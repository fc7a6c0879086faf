//! Meshes and textures, which any number of scenes can share.

use std::{path::PathBuf, sync::Arc};

use numpy::PyUntypedArrayMethods;
use pyo3::{exceptions::PyValueError, prelude::*};
use rastrum::{
    ColorSpace, Engine, Mesh, Topology, TriangleMesh,
    glam::{UVec2, Vec4},
};

use crate::{
    convert::{Array, exception, rows},
    pool,
};

#[pyclass(frozen)]
pub struct Geometry(pub Mesh);

#[pymethods]
impl Geometry {
    /// Each row of `elements` has three indices, of which `corners` differ. Missing normals are made by
    /// the mesh's shape, or if it is `smooth` averaged at each vertex.
    #[new]
    #[pyo3(signature = (positions, elements, corners, *, normals, uvs, colors, is_linear, smooth))]
    #[expect(clippy::too_many_arguments, reason = "Python names them")]
    fn new(
        py: Python,
        positions: Array<f32>,
        elements: Array<u32>,
        corners: usize,
        normals: Option<Array<f32>>,
        uvs: Option<Array<f32>>,
        colors: Option<Array<f32>>,
        is_linear: bool,
        smooth: bool,
    ) -> PyResult<Self> {
        let mut mesh = TriangleMesh {
            positions: rows::<_, _, 3>(Some(&positions))?,
            normals: rows::<_, _, 3>(normals.as_ref())?,
            uvs: rows::<_, _, 2>(uvs.as_ref())?,
            colors: rows::<_, _, 4>(colors.as_ref())?,
            triangles: rows::<_, _, 3>(Some(&elements))?,
            topology: match corners {
                1 => Topology::Points,
                2 => Topology::Lines,
                _ => Topology::Triangles,
            },
            ..TriangleMesh::default()
        };
        mesh.validate().map_err(exception)?;
        pool::run(py, || {
            for color in mesh.colors.iter_mut().filter(|_| !is_linear) {
                *color = ColorSpace::Linear.decode(color.truncate()).extend(color.w);
            }
            if smooth && mesh.normals.is_empty() && mesh.topology == Topology::Triangles {
                mesh.average_normals();
            }
            Self(mesh.into())
        })
    }
}

#[pyclass(frozen)]
pub struct Texture(pub Arc<rastrum::Texture>);

#[pymethods]
impl Texture {
    /// From rows of red, green, blue and alpha. They are sRGB unless it `is_data`.
    #[new]
    fn new(py: Python, pixels: Pixels, is_data: bool) -> PyResult<Self> {
        pixels.texture(py, is_data).map(|texture| Self(texture.into()))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf, is_data: bool) -> PyResult<Self> {
        let load = || {
            let mut engine = Engine::new(1, 1);
            if is_data { engine.load_data_texture(path) } else { engine.load_texture(path) }
        };
        Ok(Self(pool::run(py, load)?.map_err(exception)?.texture))
    }
}

#[derive(FromPyObject)]
pub enum Pixels<'py> {
    Bytes(Array<'py, u8>),
    Floats(Array<'py, f32>),
}

impl Pixels<'_> {
    pub fn texture(&self, py: Python, is_data: bool) -> PyResult<rastrum::Texture> {
        let shape = match self {
            Self::Bytes(array) => array.shape(),
            Self::Floats(array) => array.shape(),
        };
        let &[height @ 1..=16_384, width @ 1..=16_384, 4] = shape else {
            return Err(PyValueError::new_err("each side of a texture must be from 1 to the limit of 16384"));
        };
        let size = UVec2::new(width as u32, height as u32);
        let index = move |x: u32, y: u32| y as usize * width + x as usize;
        let space = if is_data { ColorSpace::Display } else { ColorSpace::Linear };
        match self {
            Self::Bytes(array) => {
                let pixels: &[[u8; 4]] = array.as_slice()?.as_chunks().0;
                let table: [f32; 256] = std::array::from_fn(|byte| space.decode_channel(byte as f32 / 255.0));
                let texel = |x, y| {
                    let pixel = pixels[index(x, y)];
                    Vec4::from(pixel.map(|byte| table[usize::from(byte)])).with_w(f32::from(pixel[3]) / 255.0)
                };
                pool::run(py, || rastrum::Texture::from_fn(size, texel))
            }
            Self::Floats(array) => {
                let pixels: &[[f32; 4]] = array.as_slice()?.as_chunks().0;
                let texel = |x, y| {
                    let pixel = Vec4::from(pixels[index(x, y)]);
                    space.decode(pixel.truncate()).extend(pixel.w)
                };
                pool::run(py, || rastrum::Texture::from_fn(size, texel))
            }
        }
    }
}
