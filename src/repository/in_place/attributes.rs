//! Carries a file's extended attributes over to its replacement. On Linux, its ACL is one of them.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::path::Path;

use rustix::io::Errno;
use xattr::FileExt;

use crate::files::failure;

const ACL: &str = "system.posix_acl_access";
/// These vouch for the old content, so the kernel drops or renews them on any write.
const BOUND_TO_CONTENT: [&str; 3] = ["security.capability", "security.evm", "security.ima"];
/// macOS notes in these which apps wrote or may open a file, and lets no program set them.
const SET_BY_MACOS: [&str; 2] = ["com.apple.macl", "com.apple.provenance"];

pub fn copy(original: &Path, new: &File) -> io::Result<()> {
    let mut wanted = names(xattr::list(original))?;
    wanted.retain(|name| !BOUND_TO_CONTENT.iter().any(|bound| name == bound));
    wanted.retain(|name| !SET_BY_MACOS.iter().any(|own| name == own));
    // The ACL comes last, since it can take away the right to set the others.
    wanted.sort_by_key(|name| name == ACL);
    for name in &wanted {
        copy_attribute(original, new, name).map_err(|error| explain(name, &error))?;
    }
    // A new file inherits its folder's default ACL, which may admit more users than the original did.
    let has_acl = |names: &[OsString]| names.iter().any(|name| name == ACL);
    if !has_acl(&wanted) && has_acl(&names(new.list_xattr())?) {
        new.remove_xattr(ACL)?;
    }
    Ok(())
}

fn copy_attribute(original: &Path, new: &File, name: &OsStr) -> io::Result<()> {
    let Some(value) = xattr::get(original, name)? else {
        return Ok(());
    };
    // A security label may be right already, and forbidden to set.
    if let Ok(Some(inherited)) = new.get_xattr(name)
        && inherited == value
    {
        return Ok(());
    }
    new.set_xattr(name, &value)
}

fn explain(name: &OsStr, error: &io::Error) -> io::Error {
    let what = if name == ACL {
        "ACL".to_owned()
    } else {
        format!("attribute {}", name.display())
    };
    let cause = failure::cause(error);
    io::Error::other(format!("its {what} cannot be kept: {cause}"))
}

/// On a file system that has no attributes, a file has none.
fn names(listed: io::Result<xattr::XAttrs>) -> io::Result<Vec<OsString>> {
    match listed {
        Ok(names) => Ok(names.collect()),
        Err(error) if is_unsupported(&error) => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

fn is_unsupported(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::Unsupported || Errno::from_io_error(error) == Some(Errno::NOTSUP)
}
