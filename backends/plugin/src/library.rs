//! From a path to an entry function.

use std::{error::Error, mem::ManuallyDrop, path::Path};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use crate::{Entry, PluginError};

pub(crate) fn entry(path: &Path) -> Result<Entry, PluginError> {
    // Without a slash, the loader would search the system's folders instead of this one.
    let path = Path::new(".").join(path);
    // SAFETY: loading runs the library's initialisers, and a plugin is trusted code.
    // RTLD_NOW makes an unresolved symbol a refusal now, not a crash in some later job.
    let library = unsafe { Library::open(Some(&path), RTLD_NOW | RTLD_LOCAL) }
        .map_err(|error| PluginError::Load(error.source().unwrap_or(&error).to_string()))?;
    // Never unloaded: a hung call, or a thread of the plugin's own, may still be in its code.
    let library = ManuallyDrop::new(library);
    // SAFETY: the header gives the symbol this type.
    let symbol = unsafe { library.get::<Option<Entry>>(c"hashlane_plugin_entry") };
    symbol
        .ok()
        .and_then(|entry| *entry)
        .ok_or(PluginError::NoEntry)
}
