//! The packed form of a batch: the items in one buffer, and where each ends.

use bytes::Bytes;
use hashlane_types::Error;

use crate::v1::HashBatchRequest;

/// The size of one offset in `packed_ends`.
pub const END_BYTES: usize = 4;
/// Items that are longer than this on average gain less from packing than its copy costs.
const SHORT_BYTES: usize = 1024;

impl HashBatchRequest {
    /// Takes the items in whichever form is cheaper for them.
    pub fn set_items(&mut self, items: &[Bytes]) {
        let size_bytes: usize = items.iter().map(Bytes::len).sum();
        if size_bytes > items.len() * SHORT_BYTES || u32::try_from(size_bytes).is_err() {
            self.items = items.to_vec();
            return;
        }
        let mut packed = Vec::with_capacity(size_bytes);
        let mut ends = Vec::with_capacity(items.len() * END_BYTES);
        for item in items {
            packed.extend_from_slice(item);
            ends.extend((packed.len() as u32).to_le_bytes());
        }
        self.packed_items = packed.into();
        self.packed_ends = ends.into();
    }

    /// Whether it has any part of the packed form.
    pub fn is_packed(&self) -> bool {
        !self.packed_ends.is_empty() || !self.packed_items.is_empty()
    }

    /// The packed items, if the ends fit them exactly.
    pub fn packed_rows(&self) -> Result<Vec<&[u8]>, Error> {
        let packed = &self.packed_items[..];
        let refuse = |why: String| Err(Error::Invalid(format!("packed_ends {why}")));
        let (ends, []) = self.packed_ends.as_chunks::<END_BYTES>() else {
            let len = self.packed_ends.len();
            return refuse(format!(
                "has {len} bytes, and takes {END_BYTES} for each item"
            ));
        };
        let mut rows = Vec::with_capacity(ends.len());
        let mut start = 0;
        for &end in ends {
            let end = u32::from_le_bytes(end) as usize;
            let Some(row) = packed.get(start..end) else {
                return refuse(format!(
                    "has {end} for item {}, which must end from {start} to {}",
                    rows.len(),
                    packed.len()
                ));
            };
            rows.push(row);
            start = end;
        }
        match packed.len() - start {
            0 => Ok(rows),
            rest => refuse(format!(
                "leaves the last {rest} bytes of packed_items in no item"
            )),
        }
    }
}
