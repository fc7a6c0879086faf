//! Runs a decoder that others wrote, on bytes that a stranger sent.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
};

/// The outcome of `decode`, in which a panic is one more way for `what` to be damaged.
pub fn decoded<T, E: fmt::Debug>(what: &str, decode: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(outcome) => outcome.map_err(|cause| format!("its {what} cannot be decoded: {cause:?}")),
        Err(_) => Err(format!("its {what} cannot be decoded: the decoder failed")),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_is_an_error() {
        let outcome = super::decoded("Draco mesh", || -> Result<(), ()> { panic!() });
        assert_eq!(outcome.unwrap_err(), "its Draco mesh cannot be decoded: the decoder failed");
    }
}
