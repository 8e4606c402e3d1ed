use std::collections::VecDeque;

use bytes::{Buf, BufMut, Bytes, BytesMut};

/// Bytes in the buffers that the transport read them into.
#[derive(Default)]
pub(crate) struct Rope {
    segments: VecDeque<Bytes>,
    len: usize,
    /// How many of the last segments may still lie in the transport's buffers.
    borrowed: usize,
}

/// Neighbours that are together smaller than this are joined. Otherwise a message sent a byte at
/// a time would take thirty times its size.
const JOIN_BYTES: usize = 1024;

impl Rope {
    pub fn push(&mut self, segment: Bytes) {
        self.len += segment.len();
        match self.segments.back_mut() {
            _ if segment.is_empty() => {}
            Some(back) if back.len() + segment.len() < JOIN_BYTES => {
                *back = [&back[..], &segment[..]].concat().into();
            }
            _ => {
                self.segments.push_back(segment);
                self.borrowed += 1;
            }
        }
    }

    /// Copies what has come since the last time, so that a few bytes do not keep a large buffer.
    pub fn compact(&mut self) {
        let count = std::mem::take(&mut self.borrowed);
        for segment in self.segments.iter_mut().rev().take(count) {
            *segment = Bytes::copy_from_slice(segment);
        }
    }

    pub fn first_segment(&self) -> Option<&Bytes> {
        self.segments.front()
    }

    /// Takes the first `len` bytes, without a copy.
    pub fn split_to(&mut self, len: usize) -> Self {
        if len == self.len {
            return std::mem::take(self);
        }
        let mut front = Self::default();
        while front.len < len {
            let segment = self.take_front(len - front.len);
            front.len += segment.len();
            front.segments.push_back(segment);
        }
        front
    }

    /// Takes the first segment, or its first `limit` bytes.
    fn take_front(&mut self, limit: usize) -> Bytes {
        let segment = match self.segments.front_mut() {
            Some(front) if front.len() > limit => front.split_to(limit),
            _ => self.segments.pop_front().expect("enough bytes remain"),
        };
        self.len -= segment.len();
        segment
    }
}

impl IntoIterator for Rope {
    type Item = Bytes;
    type IntoIter = std::collections::vec_deque::IntoIter<Bytes>;

    fn into_iter(self) -> Self::IntoIter {
        self.segments.into_iter()
    }
}

impl Buf for Rope {
    fn remaining(&self) -> usize {
        self.len
    }

    fn chunk(&self) -> &[u8] {
        self.segments.front().map_or(&[], |front| front)
    }

    fn advance(&mut self, mut count: usize) {
        while count > 0 {
            match self.segments.front_mut() {
                Some(front) if front.len() > count => {
                    self.len -= count;
                    return front.advance(count);
                }
                _ => count -= self.take_front(count).len(),
            }
        }
    }

    fn copy_to_bytes(&mut self, len: usize) -> Bytes {
        if len > 0 && len <= self.chunk().len() {
            return self.take_front(len);
        }
        let mut joined = BytesMut::with_capacity(len);
        joined.put(self.take(len));
        joined.freeze()
    }
}
