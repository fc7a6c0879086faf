//! Two ways of sharing a value between rayon's threads.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// The value in `cell`, which is made if there is none yet.
///
/// `get_or_init` would deadlock: a thread that waits for rayon takes up other jobs, which may call this.
pub fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}

/// Locks a mutex even after a panic, which costs only the file that it happened in.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
