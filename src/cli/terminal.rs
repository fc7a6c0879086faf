//! The process's streams and signals.

use std::{fmt::Display, io::Write};

use crate::{Error, ErrorKind, Result, jobs::discard_unfinished};

/// Writes a line to standard output.
pub fn print(line: impl Display) -> Result<()> {
    let failed = |cause| Error::new(format_args!("cannot print: {cause}")).with_kind(ErrorKind::Output);
    writeln!(std::io::stdout(), "{line}").map_err(failed)
}

/// Has a signal that ends the process first delete what is half written. One that the parent had
/// ignored stays ignored, which is how `nohup` and a shell's background jobs work.
pub fn handle_signals() {
    // 130 is what a shell reports for an interrupted command.
    let install = || _ = ctrlc::set_handler(|| discard_unfinished(130));
    #[cfg(not(unix))]
    install();
    #[cfg(unix)]
    {
        let signals = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
        let were_ignored = signals.map(ignore);
        install();
        for (signal, _) in signals.into_iter().zip(were_ignored).filter(|&(_, was_ignored)| was_ignored) {
            ignore(signal);
        }
    }
}

/// Ignores a signal, and returns whether it was ignored before.
#[cfg(unix)]
#[allow(unsafe_code)]
fn ignore(signal: libc::c_int) -> bool {
    // SAFETY: SIG_IGN is no function, so no code of ours runs in a handler.
    unsafe { libc::signal(signal, libc::SIG_IGN) == libc::SIG_IGN }
}
