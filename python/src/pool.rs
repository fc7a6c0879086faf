//! The threads that draw.
//!
//! A child of `fork()` has its parent's pool but none of that pool's threads, and would wait for them
//! for ever. So rayon's global pool is never used, and each process makes its own.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::{exceptions::PyOSError, prelude::*};
use rayon::{ThreadPool, ThreadPoolBuilder};

struct State {
    /// 0 is one for each core.
    threads: usize,
    /// With the id of the process that made it.
    pool: Option<(u32, Arc<ThreadPool>)>,
}

/// It is locked only with the GIL, so never during a fork.
static STATE: Mutex<State> = Mutex::new(State { threads: 0, pool: None });

fn with_state<T>(_: Python, work: impl FnOnce(&mut State) -> T) -> T {
    let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
    // Dropping the parent's pool would try to wake its threads.
    std::mem::forget(state.pool.take_if(|(owner, _)| *owner != std::process::id()));
    work(&mut state)
}

/// Runs `work` on the pool, while other Python threads go on.
pub fn run<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let pool = with_state(py, |state| {
        if let Some((_, pool)) = &state.pool {
            return PyResult::Ok(pool.clone());
        }
        let pool = ThreadPoolBuilder::new().num_threads(state.threads).build();
        let pool =
            Arc::new(pool.map_err(|cause| PyOSError::new_err(format!("cannot start threads: {cause}")))?);
        state.pool = Some((std::process::id(), pool.clone()));
        Ok(pool)
    })?;
    Ok(py.detach(|| pool.install(work)))
}

#[pyfunction]
pub fn set_threads(py: Python, threads: usize) {
    with_state(py, |state| *state = State { threads, pool: None });
}
