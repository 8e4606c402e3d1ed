//! Updates a file or a device where it is. It keeps no record, so a second run finishes any first.

mod compare;
mod confirm;
mod output;

use std::{collections::HashSet, env, iter, ops::Range, path::Path, sync::Arc};

use bytes::Bytes;

use self::{
    compare::{compare, joined, ranges_to_search},
    confirm::{confirm_chunks, needed_from_elsewhere},
    output::InPlaceOutput,
};
use crate::{
    BlockingClient, Entry, Error, Index, OriginKind, Origins, Seed, Share, restore::RestorePlan,
    staged::folder_of,
};

/// Writes only the chunks that differ, and takes those that have moved from the file itself. It
/// writes nothing before it knows that the chunks exist and that they fit.
///
/// Returns the bytes that were right already. `chunker` is as for a [`Seed`], and `progress` gets
/// the size of each chunk that is in its place.
pub fn restore_in_place(
    hasher: &BlockingClient,
    origins: &mut Origins,
    index: &Index,
    path: &Path,
    chunker: Option<&str>,
    progress: impl Fn(u64),
) -> Result<u64, Error> {
    let size_bytes = index.size_bytes();
    let output = InPlaceOutput::open(path, size_bytes, origins.readers).map_err(Error::at(path))?;
    let mut prepare = || {
        let own_file = output.file.try_clone().map_err(Error::Output)?;
        let mut own = Seed::new(path, own_file, index, origins.bases());
        let seeks_bases = !origins.bases().is_empty();
        let wrong = survey(
            hasher,
            index,
            &output,
            &mut own,
            chunker,
            seeks_bases,
            &progress,
        )?;
        let plan = plan_moves(index, &wrong, &own);
        let needed = needed_from_elsewhere(&plan, &own);
        let own = Arc::new(own);
        if let Some(pack) = &origins.pack {
            let folder = match output.is_device() {
                true => env::temp_dir(),
                false => folder_of(path).into(),
            };
            if let Err(error) = pack.stage(&needed, origins.suppliers(), own.clone(), &folder) {
                origins.warn(&format!("going on without the pack's deltas: {error}"));
            }
        }
        confirm_chunks(hasher, origins, &plan, needed)?;
        let stretches = stretches_of_data(hasher, index, &wrong)?;
        output.make_room(&stretches).map_err(Error::Output)?;
        let wrong_bytes: u64 = wrong.iter().map(|(entry, _)| entry.size_bytes as u64).sum();
        Ok((plan, own, size_bytes - wrong_bytes))
    };
    let (plan, own, right_bytes) = prepare().map_err(|error: Error| {
        output.abandon();
        if let Error::Chunk { .. } = error {
            origins.warn(&format!(
                "{} is unchanged: an update in place needs each chunk from elsewhere that it lacks, or would overwrite before moving it",
                path.display()
            ));
        }
        error.with_output(path)
    })?;

    let share = Share::new(OriginKind::Output, path.display().to_string());
    origins.add(share, own);
    let written = plan.carry_out(hasher, origins, |data, offset| {
        progress(data.len() as u64);
        output.write_at(data, offset)
    });
    written.map_err(|error| {
        origins.warn(&format!(
            "{} may be partly updated; a run that succeeds finishes it",
            path.display()
        ));
        error.with_output(path)
    })?;
    output.finish(origins.warn).map_err(Error::at(path))?;
    Ok(right_bytes)
}

/// Returns the chunks that are not in their place, and tells `own` where the output has which.
fn survey(
    hasher: &BlockingClient,
    index: &Index,
    output: &InPlaceOutput,
    own: &mut Seed,
    chunker: Option<&str>,
    seeks_bases: bool,
    progress: &dyn Fn(u64),
) -> Result<Vec<(Entry, u64)>, Error> {
    let mut wrong = Vec::new();
    let on_entry = |entry: Entry, offset, is_right| {
        if is_right {
            progress(entry.size_bytes as u64);
            own.set_place(entry, offset);
        } else {
            wrong.push((entry, offset));
        }
    };
    compare(hasher, index, &output.file, output.old_bytes, on_entry)?;
    if wrong.is_empty() {
        return Ok(wrong);
    }
    let size_bytes = index.size_bytes();
    // What lies on a device beyond the image is most likely not of an older one.
    let old_end = if output.is_device() {
        size_bytes
    } else {
        output.old_bytes
    };
    let ranges = match seeks_bases {
        // Zeros are in their place at any offset, so a range may begin inside an old chunk.
        true => iter::once(0..old_end).collect(),
        false => ranges_to_search(&wrong, size_bytes, old_end),
    };
    match own.search(hasher, &ranges, index, chunker, &|_| {}) {
        // Without a chunker for these sizes, moved chunks come from elsewhere.
        Err(Error::Settings(_)) if chunker.is_none() => Ok(wrong),
        searched => searched.map(|()| wrong),
    }
}

/// In this order no chunk overwrites one that has yet to move, unless chunks have changed places.
fn plan_moves(index: &Index, wrong: &[(Entry, u64)], own: &Seed) -> RestorePlan {
    let mut plan = RestorePlan::new(index.naming, wrong.iter().copied());
    plan.entries.sort_by_key(
        |entry| match (own.place_of(entry), plan.offsets[entry][0]) {
            (Some(from), to) if from > to => (0, to),
            (Some(_), to) => (1, u64::MAX - to),
            (None, to) => (2, to),
        },
    );
    plan
}

/// The stretches that the update fills with anything but zeros, in order.
fn stretches_of_data(
    hasher: &BlockingClient,
    index: &Index,
    wrong: &[(Entry, u64)],
) -> Result<Vec<Range<u64>>, Error> {
    // A chunker cuts a run of zeros at its least or its greatest size, or at the end of the file.
    let [min, _, max] = index.sizes;
    let last = index.entries.last().map_or(max, |entry| entry.size_bytes);
    let sizes = wrong.iter().map(|(entry, _)| entry.size_bytes);
    let sizes: HashSet<_> = sizes
        .filter(|size| [min, max, last].contains(size))
        .collect();
    let mut zero_ids = Vec::new();
    for size in sizes {
        zero_ids.extend(hasher.ids(index.naming, vec![Bytes::from(vec![0; size])])?);
    }
    let of_data = wrong
        .iter()
        .filter(|(entry, _)| !zero_ids.contains(&entry.id));
    Ok(joined(
        of_data.map(|(entry, offset)| entry.span_at(*offset)),
    ))
}
