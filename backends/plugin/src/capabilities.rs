//! From what a plugin says of itself to a `BackendInfo`.

use std::{
    ffi::{CStr, c_char},
    ptr,
};

use hashlane_hashes::{Algorithm, BackendInfo, Family, FamilySupport, Quoted};

use crate::abi::{Capabilities, FAMILY_BITS, RawFamily};

const MAX_NAME_BYTES: usize = 32;
const MAX_SLOTS: u32 = 1024;
/// A list that is longer has lost its closing null.
const MAX_LIST_ENTRIES: usize = 1024;

/// How a job tells the plugin what to compute, and so where its state goes.
#[derive(Clone, Copy)]
pub(crate) enum JobKey {
    Bit(u32),
    Named(*const RawFamily),
    /// With the plugin's own name for the algorithm.
    Whole(Algorithm, *const c_char),
}

/// Gives the description of the backend, and the key of each of its families in order. A backend of
/// whole messages has a key for each algorithm instead.
///
/// # Safety
///
/// The pointers in `raw` are null or valid.
pub(crate) unsafe fn read(raw: &Capabilities) -> Result<(BackendInfo, Vec<JobKey>), String> {
    // SAFETY: the caller vouches for both.
    let (name, kernel) = unsafe { (text(raw.name).unwrap_or_default(), text(raw.kernel)) };
    check_name(&name)?;
    if !(1..=MAX_SLOTS).contains(&raw.slots) {
        return Err(format!("{} slots is not 1 to {MAX_SLOTS}", raw.slots));
    }
    let simulated = raw.simulated != 0;
    let slots = raw.slots as usize;
    let kernel = kernel.unwrap_or_else(|| "plugin".into());
    let projected = |what: &str, value: f64| match (0.0..f64::INFINITY).contains(&value) {
        true => Ok((simulated && value > 0.0).then_some(value)),
        false => Err(format!("a projected {what} of {value}")),
    };
    let mut families = Vec::<FamilySupport>::new();
    let mut keys = Vec::new();
    let clocks = [raw.projected_clock_hz, raw.projected_sha256_clock_hz];
    for ((family, bit), clock_hz) in FAMILY_BITS.into_iter().zip(clocks) {
        let projected_clock_hz = projected("clock rate", clock_hz)?;
        // Other bits are families of a later header, which this host never asks for.
        if raw.families & bit != 0 {
            families.push(FamilySupport {
                projected_clock_hz,
                ..FamilySupport::new(family, &kernel, slots)
            });
            keys.push(JobKey::Bit(bit));
        }
    }
    // SAFETY: the caller vouches for the list.
    for (address, named) in unsafe { named_families(raw.named_families) }? {
        // SAFETY: the caller vouches for both.
        let (own_name, own_kernel) = unsafe { (text(named.name), text(named.kernel)) };
        let is_new = |family: &Family| families.iter().all(|known| known.family != *family);
        let found = Family::all().find(|family| Some(family.name()) == own_name.as_deref());
        let Some(family) = found.filter(is_new) else {
            continue;
        };
        let lanes = match named.lanes as usize {
            0 => slots,
            lanes if lanes <= slots => lanes,
            lanes => return Err(format!("{lanes} lanes are more than its {slots} slots")),
        };
        families.push(FamilySupport {
            projected_clock_hz: projected("clock rate", named.projected_clock_hz)?,
            area_luts: Some(named.area_luts).filter(|&area| simulated && area > 0),
            ..FamilySupport::new(family, own_kernel.as_ref().unwrap_or(&kernel), lanes)
        });
        keys.push(JobKey::Named(address));
    }
    let mut whole_messages = None;
    if !raw.whole_algorithms.is_null() {
        // SAFETY: the caller vouches for the list.
        let named = unsafe { whole_algorithms(raw.whole_algorithms) }?;
        let algorithms: Vec<_> = named.iter().map(|&(algorithm, _)| algorithm).collect();
        families.retain(|known| {
            algorithms
                .iter()
                .any(|algorithm| algorithm.family() == known.family)
        });
        for family in algorithms.iter().map(|algorithm| algorithm.family()) {
            if families.iter().all(|known| known.family != family) {
                families.push(FamilySupport::new(family, &kernel, slots));
            }
        }
        keys = named
            .into_iter()
            .map(|(algorithm, name)| JobKey::Whole(algorithm, name))
            .collect();
        whole_messages = Some(algorithms);
    }
    if families.is_empty() {
        return Err(format!(
            "no known family in {:#x}, or in its list",
            raw.families
        ));
    }
    group_by_lanes(&mut families);
    let info = BackendInfo {
        name,
        kernel,
        families,
        runs_on_caller: false,
        simulated,
        projected_bytes_per_second: projected("speed", raw.projected_bytes_per_second)?,
        whole_messages,
    };
    Ok((info, keys))
}

/// The error says why no plugin may have this name.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_legal = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
    if !(1..=MAX_NAME_BYTES).contains(&name.len()) || !name.bytes().all(is_legal) {
        return Err(format!(
            "the name {} is not 1 to {MAX_NAME_BYTES} of a-z, 0-9, - and _",
            Quoted(name)
        ));
    }
    Ok(())
}

/// A device's slots take jobs of any family, so families of one width can share a turn.
fn group_by_lanes(families: &mut [FamilySupport]) {
    let mut widths = Vec::new();
    for support in families {
        if !widths.contains(&support.lanes) {
            widths.push(support.lanes);
        }
        support.group = widths
            .iter()
            .take_while(|&&lanes| lanes != support.lanes)
            .count();
    }
}

/// Each entry's address, and a copy in which the fields beyond its size are zero.
///
/// # Safety
///
/// `list` is null or ends in null, and each entry is as long as it says.
unsafe fn named_families(
    list: *const *const RawFamily,
) -> Result<Vec<(*const RawFamily, RawFamily)>, String> {
    let mut entries = Vec::new();
    // SAFETY: the caller vouches for the list.
    for address in unsafe { pointers(list, "named families") }? {
        let mut copy = RawFamily::default();
        // SAFETY: every version of the struct starts with its size, and no more than that is read.
        unsafe {
            let size = (address.cast::<u32>().read() as usize).min(size_of::<RawFamily>());
            // A size that ends inside a field would leave half a pointer.
            let whole = size - size % size_of::<usize>();
            ptr::copy_nonoverlapping(address.cast::<u8>(), (&raw mut copy).cast(), whole);
        }
        entries.push((address, copy));
    }
    Ok(entries)
}

/// The listed algorithms that this host knows, each once and with the address of its name.
///
/// # Safety
///
/// `list` ends in null, and holds C strings.
unsafe fn whole_algorithms(
    list: *const *const c_char,
) -> Result<Vec<(Algorithm, *const c_char)>, String> {
    let mut known: Vec<(Algorithm, _)> = Vec::new();
    // SAFETY: the caller vouches for the list.
    for name in unsafe { pointers(list, "whole algorithms") }? {
        // SAFETY: and for its strings.
        let algorithm = unsafe { text(name) }.and_then(|name| name.parse().ok());
        let new = algorithm.filter(|algorithm| known.iter().all(|(other, _)| other != algorithm));
        known.extend(new.map(|algorithm| (algorithm, name)));
    }
    match known.is_empty() {
        true => Err("no known algorithm among its whole algorithms".into()),
        false => Ok(known),
    }
}

/// # Safety
///
/// `list` is null or ends in null.
unsafe fn pointers<T>(list: *const *const T, what: &str) -> Result<Vec<*const T>, String> {
    // SAFETY: it is called in order, up to the closing null.
    let entry = |index| (!list.is_null()).then(|| unsafe { list.add(index).read() });
    let entries: Vec<_> = (0..=MAX_LIST_ENTRIES)
        .map_while(|index| entry(index).filter(|address| !address.is_null()))
        .collect();
    match entries.len() > MAX_LIST_ENTRIES {
        true => Err(format!("over {MAX_LIST_ENTRIES} {what}")),
        false => Ok(entries),
    }
}

/// A C string on one line, since it goes into tables and logs.
///
/// # Safety
///
/// `string` is null or valid.
pub(crate) unsafe fn text(string: *const c_char) -> Option<String> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    let string = (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) })?;
    Some(string.to_string_lossy().replace(char::is_control, " "))
}
