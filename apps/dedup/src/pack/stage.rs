//! An update in place overwrites the bases of its deltas. So before its first write, it inflates
//! those deltas into a file that has no name.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::Write,
    ops::Range,
    os::unix::fs::FileExt,
    path::Path,
    sync::Arc,
};

use super::{Pack, Suppliers, deltas::DeltaDownload, format::ChunkNumber};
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
    pub fn has(&self, number: ChunkNumber) -> bool {
        self.spans.contains_key(&number)
    }

    pub fn read(&self, number: ChunkNumber) -> Option<Held> {
        let span = self.spans.get(&number)?;
        let mut frame = vec![0; (span.end - span.start) as usize];
        self.file.read_exact_at(&mut frame, span.start).ok()?;
        Some(Held {
            form: ChunkForm::Compressed,
            data: frame.into(),
        })
    }
}

impl Pack {
    /// Does nothing unless a delta for the `needed` chunks has a base that only the output has.
    pub(crate) fn stage(
        &self,
        needed: &[Entry],
        mut suppliers: Suppliers,
        output: Arc<dyn ReadStore>,
        folder: &Path,
    ) -> Result<(), Error> {
        let contents = &*self.contents;
        let wanted = contents.numbers_of(&suppliers.lacking(needed));
        let is_elsewhere = suppliers.have(&contents.table.chunks);
        let threads = threads_for(output.concurrency(), DELTA_WORK_BYTES);
        suppliers.0.push(output);
        let plan = contents.plan(&wanted, &suppliers);
        let deltas = plan.deltas.iter().map(|&delta| contents.table.delta(delta));
        let mut bases = deltas.flat_map(|delta| &delta.bases);
        if bases.all(|&base| is_elsewhere[base as usize]) {
            return Ok(());
        }

        let mut file = tempfile::tempfile_in(folder).map_err(Error::at(folder))?;
        let wanted: HashSet<_> = wanted.into_iter().collect();
        let download = DeltaDownload::begin(contents, &plan, suppliers);
        let frames_of = |&delta: &_, codec: &mut Codec| {
            let mut chunks = download.inflate(contents, delta, codec)?;
            chunks.retain(|(number, _)| wanted.contains(number));
            let compress = |(number, chunk): (_, bytes::Bytes)| (number, codec.compress(&chunk));
            Ok(chunks.into_iter().map(compress).collect::<Vec<_>>())
        };
        let mut spans = HashMap::new();
        let mut end = 0;
        in_order(threads, &plan.deltas, frames_of, |_, frames| {
            for (number, frame) in frames {
                file.write_all(&frame).map_err(Error::at(folder))?;
                spans.insert(number, end..end + frame.len() as u64);
                end += frame.len() as u64;
            }
            Ok(())
        })?;
        self.deltas.stage.get_or_init(|| Stage { file, spans });
        Ok(())
    }
}
