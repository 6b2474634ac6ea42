//! `podstamp helm-plugin`: Helm 4 takes only an installed plugin as a post-renderer.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::io;
use std::path::Path;

use anyhow::{Result, bail};

use crate::files::failure;
use crate::repository::in_place::staged::Staged;

const MANIFEST: &str = "plugin.yaml";

/// Helm refuses a field that it does not know, `description` among them.
fn manifest(program: &str) -> String {
    format!(
        "apiVersion: v1\ntype: postrenderer/v1\nname: podstamp\nversion: {}\nruntime: subprocess\n\
         runtimeConfig:\n  platformCommand:\n  - command: ${{HELM_PLUGIN_DIR}}/{program}\n",
        env!("CARGO_PKG_VERSION")
    )
}

/// Writes the plugin into `folder`, and returns what to tell the user.
pub fn write(folder: &Path) -> Result<String> {
    let program = format!("podstamp{EXE_SUFFIX}");
    let failed = |error: io::Error| failure::of_file(folder, "write the plugin", &error);
    fs::create_dir_all(folder).map_err(failed)?;
    if let Some(foreign) = foreign_file(folder, &program).map_err(failed)? {
        let message = format!(
            "{}: it holds {foreign}, which is no part of this plugin",
            folder.display()
        );
        bail!(failure::with_help(message, "name a new or empty folder"));
    }
    install(folder, &program).map_err(failed)?;

    let shown = folder.display().to_string();
    let is_one_word = shown
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-\\:".contains(c));
    let shown = if is_one_word {
        shown
    } else {
        format!("'{}'", shown.replace('\'', r"'\''"))
    };
    Ok(format!(
        "Wrote the plugin. Helm links to the folder, so keep it. To install it, run:\n\n  helm plugin install {shown}\n"
    ))
}

/// The first file in `folder` that an earlier run did not write.
fn foreign_file(folder: &Path, program: &str) -> io::Result<Option<String>> {
    let is_ours = fs::read_to_string(folder.join(MANIFEST))
        .is_ok_and(|text| text.lines().any(|line| line == "name: podstamp"));
    let names = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
        .collect::<io::Result<Vec<_>>>()?;
    Ok(names
        .into_iter()
        .filter(|name| !(is_ours && [MANIFEST, program].contains(&name.as_str())))
        .min())
}

fn install(folder: &Path, program: &str) -> io::Result<()> {
    fs::write(folder.join(MANIFEST), manifest(program))?;
    // A rename also works when this very process runs from the folder.
    let this = std::env::current_exe()?;
    Staged::write(
        folder.join(program),
        &fs::read(&this)?,
        &fs::metadata(&this)?,
    )?
    .commit()
}
