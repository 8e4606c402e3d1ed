//! `hashlane_plugin.h` in Rust. The header says what each field means.

use std::ffi::{c_char, c_void};

use hashlane_hashes::{Family, families::sha2};

pub(crate) const ABI_VERSION: u32 = 1;
/// The families whose state a job can hold in `state`, each with its bit.
pub(crate) const FAMILY_BITS: [(Family, u32); 2] = [(sha2::SHA512, 1 << 0), (sha2::SHA256, 1 << 1)];

#[repr(C)]
#[derive(Default)]
pub(crate) struct RawFamily {
    pub size: u32,
    pub lanes: u32,
    pub name: *const c_char,
    pub kernel: *const c_char,
    pub projected_clock_hz: f64,
    pub area_luts: u64,
}

#[repr(C)]
pub(crate) struct RawJob {
    pub size: u32,
    pub family: u32,
    pub state: [u64; 8],
    pub bytes_before: u64,
    pub data: *const u8,
    pub data_bytes: u64,
    pub last: u32,
    pub status: i32,
    pub cycles: u64,
    pub named_family: *const RawFamily,
    pub state_bytes: *mut u8,
    pub state_size: u64,
    pub algorithm: *const c_char,
}

#[repr(C)]
#[derive(Default)]
pub(crate) struct Capabilities {
    pub size: u32,
    pub families: u32,
    pub name: *const c_char,
    pub kernel: *const c_char,
    pub slots: u32,
    pub simulated: u32,
    pub projected_bytes_per_second: f64,
    pub projected_clock_hz: f64,
    pub projected_sha256_clock_hz: f64,
    pub named_families: *const *const RawFamily,
    pub whole_algorithms: *const *const c_char,
}

/// The header's `hashlane_plugin`.
#[repr(C)]
pub struct PluginTable {
    pub(crate) size: u32,
    pub(crate) abi_version: u32,
    pub(crate) open: Option<Open>,
    pub(crate) submit: Option<Submit>,
    pub(crate) poll: Option<Poll>,
    pub(crate) close: Option<Close>,
}

/// The type of the header's `hashlane_plugin_entry`.
pub type EntryFunction = unsafe extern "C" fn() -> *const PluginTable;
pub(crate) type Open = unsafe extern "C" fn(*mut Capabilities, *mut *const c_char) -> *mut c_void;
pub(crate) type Submit = unsafe extern "C" fn(*mut c_void, *mut RawJob);
pub(crate) type Poll = unsafe extern "C" fn(*mut c_void, *mut u64) -> *mut RawJob;
pub(crate) type Close = unsafe extern "C" fn(*mut c_void);

#[cfg(test)]
mod tests {
    use std::{
        io::Write,
        mem::offset_of,
        process::{Command, Stdio},
    };

    use super::*;

    fn field_size<S, F>(_: fn(&S) -> &F) -> usize {
        size_of::<F>()
    }

    /// C expressions about a struct, each with the value that Rust gives it.
    macro_rules! layout {
        ($rust:ty, $c:literal: $($field:ident)*) => {
            vec![
                (format!("sizeof({})", $c), size_of::<$rust>()),
                (format!("_Alignof({})", $c), align_of::<$rust>()),
                $((
                    format!("offsetof({}, {})", $c, stringify!($field)),
                    offset_of!($rust, $field),
                ), (
                    format!("sizeof((({} *)0)->{})", $c, stringify!($field)),
                    field_size(|value: &$rust| &value.$field),
                ),)*
            ]
        };
    }

    #[test]
    fn the_c_compiler_finds_the_same_layout_in_the_header() {
        let constants = [
            ("HASHLANE_ABI_VERSION", ABI_VERSION),
            ("HASHLANE_FAMILY_SHA512", FAMILY_BITS[0].1),
            ("HASHLANE_FAMILY_SHA256", FAMILY_BITS[1].1),
        ];
        let facts = [
            constants
                .map(|(name, value)| (name.into(), value as usize))
                .into(),
            layout!(RawJob, "hashlane_job":
                size family state bytes_before data data_bytes last status cycles
                named_family state_bytes state_size algorithm),
            layout!(RawFamily, "hashlane_family": size lanes name kernel projected_clock_hz area_luts),
            layout!(Capabilities, "hashlane_capabilities":
                size families name kernel slots simulated projected_bytes_per_second
                projected_clock_hz projected_sha256_clock_hz named_families whole_algorithms),
            layout!(PluginTable, "hashlane_plugin": size abi_version open submit poll close),
        ];
        let mut compiler = Command::new("cc")
            .args(["-fsyntax-only", "-xc", "-", "-include", "stddef.h"])
            .args(["-include", "include/hashlane_plugin.h"])
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let mut source = compiler.stdin.take().unwrap();
        for (fact, value) in facts.concat() {
            writeln!(source, "_Static_assert({fact} == {value}, \"{fact}\");").unwrap();
        }
        drop(source);
        assert!(compiler.wait().unwrap().success());
    }
}
