//! Updates a file or a device where it is. It keeps no record, so a second run finishes any first.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom},
    ops::Range,
    os::unix::fs::FileExt,
    path::Path,
    sync::Arc,
};

use bytes::Bytes;

use crate::{
    Entry, Error, Hasher, Index, Kind, Origins, Seed, Share,
    fetch::{BATCH_BYTES, BATCH_CHUNKS},
    restore::Plan,
    seed::is_file_or_device,
    staged::sync_folder_of,
    target::check_capacity,
};

/// Writes only the chunks that differ, and takes those that have moved from the file itself.
/// Returns the bytes that were right already. `chunker` is as for a [`Seed`], and `progress` gets
/// the size of each chunk that is in its place.
pub fn restore_in_place(
    hasher: &Hasher,
    origins: &mut Origins,
    index: &Index,
    path: &Path,
    chunker: Option<&str>,
    progress: impl Fn(u64),
) -> Result<u64, Error> {
    let size_bytes = index.size_bytes();
    let (file, old_bytes) = open(path, size_bytes).map_err(Error::at(path))?;
    let mut own = Seed::new(path, file.try_clone().map_err(Error::at(path))?);
    let (mut wrong, mut right_bytes) = (Vec::new(), 0);
    let compared = compare(
        hasher,
        index,
        &file,
        old_bytes,
        |entry, offset, is_right| {
            if is_right {
                progress(entry.size_bytes as u64);
                right_bytes += entry.size_bytes as u64;
                own.set_place(entry, offset);
            } else {
                wrong.push((entry, offset));
            }
        },
    );
    compared.map_err(|error| error.with_output(path))?;

    let mut plan = Plan::new(index.naming, wrong.iter().copied());
    if !wrong.is_empty() {
        // What lies on a device beyond the image is most likely not of an older one.
        let old_end = if file.metadata().is_ok_and(|it| it.is_file()) {
            old_bytes
        } else {
            size_bytes
        };
        match own.search(
            hasher,
            &ranges_to_search(&wrong, size_bytes, old_end),
            index,
            chunker,
            &|_| {},
        ) {
            // Without a chunker for these sizes, moved chunks come from elsewhere.
            Err(Error::Settings(_)) if chunker.is_none() => {}
            searched => searched?,
        }
    }
    // In this order no chunk overwrites one that has yet to move, unless chunks have changed places.
    plan.entries.sort_by_key(
        |entry| match (own.place_of(entry), plan.offsets[entry][0]) {
            (Some(from), to) if from > to => (0, to),
            (Some(_), to) => (1, u64::MAX - to),
            (None, to) => (2, to),
        },
    );
    let foreign = plan.entries.pop_if(|last| own.place_of(last).is_none());
    origins.add(
        Share::new(Kind::Output, path.display().to_string()),
        Arc::new(own),
    );
    // One chunk is fetched before anything is written, so that a wrong store leaves the file as it is.
    let mut fetched = Vec::new();
    plan.carry_out_part(hasher, origins, foreign.as_slice(), |data, offset| {
        fetched.push((data.clone(), offset));
        Ok(())
    })?;
    let write_at = |data: &Bytes, offset| {
        progress(data.len() as u64);
        file.write_all_at(data, offset)
    };
    let written = plan.carry_out(hasher, origins, write_at).and_then(|()| {
        fetched
            .iter()
            .try_for_each(|(data, offset)| write_at(data, *offset))
            .map_err(Error::Output)
    });
    written.map_err(|error| {
        origins.warn(&format!(
            "{} may be partly updated; a run that succeeds finishes it",
            path.display()
        ));
        error.with_output(path)
    })?;
    finish(&file, path, size_bytes).map_err(Error::at(path))?;
    Ok(right_bytes)
}

/// Returns the file and its present size.
fn open(path: &Path, size_bytes: u64) -> io::Result<(File, u64)> {
    if path
        .metadata()
        .is_ok_and(|found| !is_file_or_device(&found))
    {
        return Err(io::Error::other(
            "only a file or a block device can be updated in place",
        ));
    }
    let mut file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)?;
    if !file.metadata()?.is_file() {
        check_capacity(&file, size_bytes)?;
    }
    let old_bytes = file.seek(SeekFrom::End(0))?;
    Ok((file, old_bytes))
}

/// Tells `on_entry` of each entry, in order, whether the file has it in its place.
fn compare(
    hasher: &Hasher,
    index: &Index,
    file: &File,
    old_bytes: u64,
    mut on_entry: impl FnMut(Entry, u64, bool),
) -> Result<(), Error> {
    let end_of = |&(entry, offset): &(Entry, u64)| offset + entry.size_bytes as u64;
    let placed: Vec<_> = index.placed().collect();
    let (mut rest, beyond) = placed.split_at(placed.partition_point(|it| end_of(it) <= old_bytes));
    while let [(_, start), ..] = *rest {
        let fitting = rest.partition_point(|it| end_of(it) - start <= BATCH_BYTES as u64);
        let batch = rest
            .split_off(..fitting.clamp(1, BATCH_CHUNKS))
            .expect("they were counted");
        let mut data = vec![0; (end_of(&batch[batch.len() - 1]) - start) as usize];
        file.read_exact_at(&mut data, start)
            .map_err(Error::Output)?;
        let mut data = Bytes::from(data);
        let chunks = batch
            .iter()
            .map(|(entry, _)| data.split_to(entry.size_bytes))
            .collect();
        for (&(entry, offset), id) in batch.iter().zip(hasher.ids(index.naming, chunks)?) {
            on_entry(entry, offset, id == entry.id);
        }
    }
    beyond
        .iter()
        .for_each(|&(entry, offset)| on_entry(entry, offset, false));
    Ok(())
}

/// The stretches of the old contents that are not in their place.
fn ranges_to_search(wrong: &[(Entry, u64)], size_bytes: u64, old_end: u64) -> Vec<Range<u64>> {
    let spans = wrong
        .iter()
        .map(|&(entry, offset)| offset..offset + entry.size_bytes as u64);
    let mut ranges = Vec::<Range<u64>>::new();
    for span in spans.chain(std::iter::once(size_bytes..old_end)) {
        match (ranges.last_mut(), span.start..span.end.min(old_end)) {
            (_, span) if span.is_empty() => {}
            (Some(last), span) if last.end == span.start => last.end = span.end,
            (_, span) => ranges.push(span),
        }
    }
    ranges
}

fn finish(file: &File, path: &Path, size_bytes: u64) -> io::Result<()> {
    if !file.metadata()?.is_file() {
        return file.sync_all();
    }
    if file.metadata()?.len() != size_bytes {
        file.set_len(size_bytes)?;
    }
    file.sync_all()?;
    sync_folder_of(path)
}
