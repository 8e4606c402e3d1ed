//! An update in place overwrites the bases of its deltas, and some chunks before they have moved. So
//! before its first write, it puts what it will need of those into a file that has no name.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::{self, Seek, Write},
    ops::Range,
    os::unix::fs::FileExt,
    path::Path,
    sync::Arc,
};

use super::{
    Pack, Suppliers,
    deltas::DeltaDownload,
    format::{ChunkNumber, length},
};
use crate::{
    Entry, Error, ReadStore,
    compression::Codec,
    id::ChunkForm,
    in_order::in_order,
    store::{Held, threads_for},
};

/// What a thread holds for one delta of the usual size.
const DELTA_WORK_BYTES: usize = 16 << 20;

/// Chunks as frames, one after the other.
pub struct Stage {
    file: File,
    spans: HashMap<ChunkNumber, Range<u64>>,
}

impl Stage {
    fn append(&mut self, frames: Vec<(ChunkNumber, Vec<u8>)>) -> io::Result<()> {
        for (number, frame) in frames {
            let start = self.file.stream_position()?;
            self.file.write_all(&frame)?;
            self.spans.insert(number, start..start + frame.len() as u64);
        }
        Ok(())
    }

    pub fn has(&self, number: ChunkNumber) -> bool {
        self.spans.contains_key(&number)
    }

    pub fn read(&self, number: ChunkNumber) -> Option<Held> {
        let span = self.spans.get(&number)?;
        let mut frame = vec![0; length(span) as usize];
        self.file.read_exact_at(&mut frame, span.start).ok()?;
        Some(Held {
            form: ChunkForm::Compressed,
            data: frame.into(),
        })
    }
}

impl Pack {
    /// Does nothing unless the output has one of the `needed` chunks, or a base that no supplier has.
    pub(crate) fn stage(
        &self,
        needed: &[Entry],
        mut suppliers: Suppliers,
        output: Arc<dyn ReadStore>,
        folder: &Path,
    ) -> Result<(), Error> {
        let contents = &*self.contents;
        let threads = threads_for(output.concurrency(), DELTA_WORK_BYTES);
        let of_output = Suppliers(vec![output.clone()]);
        let needed = suppliers.lacking(needed);
        let wanted = contents.numbers_of(&of_output.lacking(&needed));
        let is_wanted: HashSet<_> = wanted.iter().copied().collect();
        let mut doomed = contents.numbers_of(&needed);
        doomed.retain(|number| !is_wanted.contains(number));

        let is_elsewhere = suppliers.have(&contents.table.chunks);
        suppliers.0.push(output);
        let plan = contents.plan(&wanted, &suppliers);
        let deltas = plan.deltas.iter().map(|&delta| contents.table.delta(delta));
        let mut bases = deltas.flat_map(|delta| &delta.bases);
        if doomed.is_empty() && bases.all(|&base| is_elsewhere[base as usize]) {
            return Ok(());
        }

        let mut stage = Stage {
            file: tempfile::tempfile_in(folder).map_err(Error::at(folder))?,
            spans: HashMap::new(),
        };
        let mut append = |frames| stage.append(frames).map_err(Error::at(folder));
        let rescue = |&number: &ChunkNumber, codec: &mut Codec| {
            let chunk = of_output.joined(&contents.table.entries(&[number]), codec);
            Ok(Vec::from_iter(
                chunk.map(|chunk| (number, codec.compress(&chunk))),
            ))
        };
        in_order(threads, &doomed, rescue, |_, frames| append(frames))?;
        let download = DeltaDownload::begin(contents, &plan, suppliers);
        let inflate = |&delta: &_, codec: &mut Codec| {
            let chunks = download.inflate(contents, delta, codec)?.into_iter();
            let chunks = chunks.filter(|(number, _)| is_wanted.contains(number));
            Ok(chunks
                .map(|(number, chunk)| (number, codec.compress(&chunk)))
                .collect())
        };
        in_order(threads, &plan.deltas, inflate, |_, frames| append(frames))?;
        self.deltas.stage.get_or_init(|| stage);
        Ok(())
    }
}
