//! `podstamp helm-plugin`: Helm 4 takes only an installed plugin as a post-renderer.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::io;
use std::path::Path;

use anyhow::{Result, bail};

use crate::files::argument::shell_word;
use crate::files::failure;
use crate::repository::in_place::staged::Staged;

const MANIFEST: &str = "plugin.yaml";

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

    let shown = shell_word(&folder.display().to_string());
    Ok(format!(
        "Wrote the plugin. Helm links to the folder, so keep it. To install it, run:\n\n  helm plugin install {shown}\n"
    ))
}

/// The first file in `folder` that an earlier run did not write.
fn foreign_file(folder: &Path, program: &str) -> io::Result<Option<String>> {
    let manifest = fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
    let is_our_plugin = manifest.lines().any(|line| line == "name: podstamp");
    let mut foreign = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let is_ours = is_our_plugin && (name == MANIFEST || name == program);
        if !is_ours {
            foreign.push(name);
        }
    }
    Ok(foreign.into_iter().min())
}

fn install(folder: &Path, program: &str) -> io::Result<()> {
    fs::write(folder.join(MANIFEST), manifest(program))?;
    let executable = std::env::current_exe()?;
    let content = fs::read(&executable)?;
    let metadata = fs::metadata(&executable)?;
    // A rename also works when this very process runs from the folder.
    Staged::write(folder.join(program), &content, &metadata)?.commit()
}

/// Helm refuses a field that it does not know, `description` among them.
fn manifest(program: &str) -> String {
    format!(
        "apiVersion: v1\ntype: postrenderer/v1\nname: podstamp\nversion: {}\nruntime: subprocess\n\
         runtimeConfig:\n  platformCommand:\n  - command: ${{HELM_PLUGIN_DIR}}/{program}\n",
        env!("CARGO_PKG_VERSION")
    )
}
