//! Python's values as the library's, and the library's errors as exceptions.

use numpy::{Element, PyReadonlyArrayDyn};
use pyo3::{
    exceptions::{PyMemoryError, PyValueError},
    prelude::*,
};
use rastrum::{ErrorKind, glam::DMat4};
use serde::de::{DeserializeOwned, IntoDeserializer, value};

pub type Array<'py, T> = PyReadonlyArrayDyn<'py, T>;

pub fn exception(error: rastrum::Error) -> PyErr {
    match error.kind() {
        ErrorKind::Memory => PyMemoryError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// The rows of an array that has `N` columns, or none.
pub fn rows<T: Element + Copy, Row: From<[T; N]>, const N: usize>(
    array: Option<&Array<T>>,
) -> PyResult<Vec<Row>> {
    let values = array.map(|array| array.as_slice()).transpose()?.unwrap_or_default();
    Ok(values.as_chunks().0.iter().map(|&row| row.into()).collect())
}

/// The 4 x 4 matrices of an array.
pub fn matrices(array: &Array<f64>) -> PyResult<Vec<DMat4>> {
    Ok(array.as_slice()?.as_chunks().0.iter().map(|rows| DMat4::from_cols_array(rows).transpose()).collect())
}

/// The variant of one of the library's enums, by its name in lower case.
pub fn choice<T: DeserializeOwned>(argument: &str, name: &str) -> PyResult<T> {
    let capital = name.chars().take(1).flat_map(char::to_uppercase);
    let variant: String = capital.chain(name.chars().skip(1)).collect();
    T::deserialize(variant.into_deserializer()).map_err(|cause: value::Error| {
        PyValueError::new_err(format!("`{argument}`: {}", cause.to_string().to_lowercase()))
    })
}

/// A colour as CSS writes it.
#[pyfunction]
pub fn parse_color(text: &str) -> Option<[f32; 4]> {
    csscolorparser::parse(text).ok().map(|color| color.to_array())
}
