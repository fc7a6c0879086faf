//! `rastrum._native`: the library's public API, for the Python package around it.
//!
//! Python checks the shapes of arguments and makes the arrays for results. Everything here that can
//! take time runs on the threads of `pool.rs`, without the GIL.

#![forbid(unsafe_code)]

mod assets;
mod camera;
mod convert;
mod look;
mod outputs;
mod pool;
mod settings;
mod world;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<assets::Geometry>()?;
    module.add_class::<assets::Texture>()?;
    module.add_class::<look::Material>()?;
    module.add_class::<world::World>()?;
    module.add_function(wrap_pyfunction!(convert::parse_color, module)?)?;
    module.add_function(wrap_pyfunction!(pool::set_threads, module)?)
}
