//! Puts off the signals that end a process while it has temporary files.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

/// The number of the signal that was put off, or 0.
static PENDING: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Once this is dropped, a new signal ends the process at once again.
pub struct Deferral {
    is_over: Arc<AtomicBool>,
}

impl Deferral {
    pub fn begin() -> io::Result<Self> {
        let deferral = Self {
            is_over: Arc::default(),
        };
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
            let ignored = ignored_signals().unwrap_or(0);
            for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ] {
                if ignored >> (signal - 1) & 1 == 0 {
                    signal_hook::flag::register_usize(signal, PENDING.clone(), signal as usize)?;
                    signal_hook::flag::register_conditional_default(
                        signal,
                        deferral.is_over.clone(),
                    )?;
                }
            }
        }
        Ok(deferral)
    }

    pub fn is_interrupted(&self) -> bool {
        PENDING.load(Ordering::SeqCst) != 0
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::SeqCst);
    }
}

/// A bit for each signal that must stay ignored, as under `nohup`. Only Linux tells without unsafe code.
#[cfg(unix)]
fn ignored_signals() -> Option<u128> {
    let status = std::fs::read("/proc/self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    u128::from_str_radix(
        status
            .lines()
            .find_map(|line| line.strip_prefix("SigIgn:"))?
            .trim(),
        16,
    )
    .ok()
}

/// Ends the process by the signal that was put off, if any, so that a calling shell stops too.
pub fn obey_pending() {
    #[cfg(unix)]
    if let signal @ 1.. = PENDING.load(Ordering::SeqCst) {
        let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
    }
}
