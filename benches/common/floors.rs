//! The floors and limits of docs/performance.md. A benchmark that misses one exits non-zero.

use anyhow::{Result, ensure};

/// Collects the misses, so that a benchmark still prints all its rows.
#[derive(Default)]
pub struct Floors {
    missed: Vec<String>,
}

impl Floors {
    pub fn at_least(&mut self, what: &str, measured: impl Into<Option<f64>>, floor: f64) {
        self.check(
            what,
            measured.into(),
            |measured| measured >= floor,
            &format!("at least {floor:.2}"),
        );
    }

    pub fn at_most(&mut self, what: &str, measured: impl Into<Option<f64>>, limit: f64) {
        self.check(
            what,
            measured.into(),
            |measured| measured <= limit,
            &format!("at most {limit:.2}"),
        );
    }

    /// A figure that could not be measured is a miss too.
    fn check(
        &mut self,
        what: &str,
        measured: Option<f64>,
        is_met: impl Fn(f64) -> bool,
        wanted: &str,
    ) {
        if !measured.is_some_and(is_met) {
            let measured = measured.map_or("not measured".to_owned(), |measured| {
                format!("{measured:.2}")
            });
            self.missed
                .push(format!("{what}: {measured}, but it must be {wanted}"));
        }
    }

    /// What `main` returns.
    pub fn finish(self) -> Result<()> {
        ensure!(
            self.missed.is_empty(),
            "these figures miss their floor or limit:\n{}",
            self.missed.join("\n")
        );
        Ok(())
    }
}
