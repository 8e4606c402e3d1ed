//! From a path to an entry function, and from that to the plugin's functions.

use std::{error::Error, fs::File, io, mem::ManuallyDrop, os::unix::fs::FileExt, path::Path};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use crate::{
    EntryFunction, PluginError, PluginTable,
    abi::{ABI_VERSION, Close, Open, Poll, Submit},
};

pub(crate) fn entry(path: &Path) -> Result<EntryFunction, PluginError> {
    // Without a slash, the loader would search the system's folders instead of this one.
    let path = Path::new(".").join(path);
    // Any other fault of the file is for the loader to name.
    if is_cut_short(&path).unwrap_or(false) {
        return Err(PluginError::Load("the file is cut short".into()));
    }
    // SAFETY: loading runs the library's initialisers, and a plugin is trusted code.
    // RTLD_NOW makes an unresolved symbol a refusal now, not a crash in some later job.
    let library = unsafe { Library::open(Some(&path), RTLD_NOW | RTLD_LOCAL) }
        .map_err(|error| PluginError::Load(error.source().unwrap_or(&error).to_string()))?;
    // Never unloaded: a hung call, or a thread of the plugin's own, may still be in its code.
    let library = ManuallyDrop::new(library);
    // SAFETY: the header gives the symbol this type.
    let symbol = unsafe { library.get::<Option<EntryFunction>>(c"hashlane_plugin_entry") };
    symbol
        .ok()
        .and_then(|entry| *entry)
        .ok_or(PluginError::NoEntry)
}

/// The loader would map the missing part, and the process would die where it touched that. Linkers
/// put the table of sections last, so a 64-bit ELF header tells where the file must end.
fn is_cut_short(path: &Path) -> io::Result<bool> {
    let mut header = [0; 64];
    if !path.is_file() {
        return Ok(false);
    }
    let file = File::open(path)?;
    file.read_exact_at(&mut header, 0)?;
    let field = |start: usize, length: usize| {
        header[start..start + length]
            .iter()
            .rfold(0, |high, &byte| high << 8 | u64::from(byte))
    };
    let end = field(0x28, 8).saturating_add(field(0x3a, 2) * field(0x3c, 2));
    Ok(header.starts_with(b"\x7fELF\x02\x01") && file.metadata()?.len() < end)
}

/// A plugin's functions, once its table has passed inspection.
pub(crate) struct Functions {
    pub open: Open,
    pub submit: Submit,
    pub poll: Poll,
    pub close: Close,
}

impl Functions {
    /// # Safety
    ///
    /// `entry` returns null, or a table that is as long as it says.
    pub unsafe fn read(entry: EntryFunction) -> Result<Self, PluginError> {
        // SAFETY: the caller vouches for `entry`.
        let table = unsafe { entry() };
        if table.is_null() {
            return Err(PluginError::NoTable);
        }
        // SAFETY: every version of the table starts with its size.
        let size = unsafe { table.cast::<u32>().read() } as usize;
        let needed = size_of::<PluginTable>();
        if size >= size_of::<[u32; 2]>() {
            // SAFETY: the version comes next, and the table is that long.
            let [_, version] = unsafe { table.cast::<[u32; 2]>().read() };
            if version != ABI_VERSION {
                return Err(PluginError::Version(version));
            }
        }
        if size < needed {
            return Err(PluginError::ShortTable { size, needed });
        }
        // SAFETY: it is long enough, and a null function reads as `None`.
        let table = unsafe { table.read() };
        Ok(Self {
            open: table.open.ok_or(PluginError::NullFunction("open"))?,
            submit: table.submit.ok_or(PluginError::NullFunction("submit"))?,
            poll: table.poll.ok_or(PluginError::NullFunction("poll"))?,
            close: table.close.ok_or(PluginError::NullFunction("close"))?,
        })
    }
}
