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
        deferral.catch_signals()?;
        Ok(deferral)
    }

    #[cfg(unix)]
    fn catch_signals(&self) -> io::Result<()> {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
        use signal_hook::flag;
        let ignored = ignored_signals().unwrap_or(0);
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ] {
            let bit = 1 << (signal - 1);
            if ignored & bit == 0 {
                flag::register_usize(signal, PENDING.clone(), signal as usize)?;
                flag::register_conditional_default(signal, self.is_over.clone())?;
            }
        }
        Ok(())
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
    let mask = status
        .lines()
        .find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}

/// Ends the process by the signal that was put off, if any, so that a calling shell stops too.
pub fn obey_pending() {
    #[cfg(unix)]
    if let signal @ 1.. = PENDING.load(Ordering::SeqCst) {
        let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
    }
}
