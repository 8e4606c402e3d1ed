//! A queue that serves requests in rotation, however many items each has.
//!
//! A request earns one slice each time that it comes to the front. So an item that is worth several
//! waits for as many rounds, and a call with many chunks or items gets no more than a stream does.

use std::collections::{HashMap, VecDeque, hash_map::Entry};

pub(super) struct FairQueue<T> {
    /// The first item of each request.
    rotation: VecDeque<Waiting<T>>,
    /// For each request in the rotation, its other items.
    behind: HashMap<u64, VecDeque<Waiting<T>>>,
}

struct Waiting<T> {
    request: u64,
    /// The slices that it has yet to earn.
    slices: usize,
    item: T,
}

impl<T> FairQueue<T> {
    pub fn new() -> Self {
        Self {
            rotation: VecDeque::new(),
            behind: HashMap::new(),
        }
    }

    /// Adds an item after those that its request has waiting.
    pub fn push(&mut self, request: u64, slices: usize, item: T) {
        self.add(
            Waiting {
                request,
                slices,
                item,
            },
            VecDeque::push_back,
        );
    }

    /// Adds an item that has begun, ahead of its request's others.
    pub fn put_back(&mut self, request: u64, slices: usize, item: T) {
        self.add(
            Waiting {
                request,
                slices,
                item,
            },
            VecDeque::push_front,
        );
    }

    fn add(&mut self, waiting: Waiting<T>, join: impl Fn(&mut VecDeque<Waiting<T>>, Waiting<T>)) {
        match self.behind.entry(waiting.request) {
            Entry::Occupied(others) => join(others.into_mut(), waiting),
            Entry::Vacant(others) => {
                others.insert(VecDeque::new());
                self.rotation.push_back(waiting);
            }
        }
    }

    pub fn pop(&mut self) -> Option<T> {
        let mut first = self.rotation.pop_front()?;
        while first.slices > 1 {
            first.slices -= 1;
            self.rotation.push_back(first);
            first = self.rotation.pop_front()?;
        }
        match self
            .behind
            .get_mut(&first.request)
            .and_then(VecDeque::pop_front)
        {
            Some(next) => self.rotation.push_back(next),
            None => drop(self.behind.remove(&first.request)),
        }
        Some(first.item)
    }

    /// The first item of each request.
    pub fn firsts(&self) -> impl Iterator<Item = &T> {
        self.rotation.iter().map(|waiting| &waiting.item)
    }
}

#[cfg(test)]
mod tests {
    use std::iter::from_fn;

    use super::*;

    #[test]
    fn requests_take_turns_and_each_keeps_its_order() {
        let mut queue = FairQueue::new();
        for (request, item) in [(1, 'a'), (1, 'b'), (1, 'c'), (2, 'x'), (3, 'y'), (3, 'z')] {
            queue.push(request, 1, item);
        }
        assert_eq!(from_fn(|| queue.pop()).collect::<String>(), "axybzc");
        assert!(queue.behind.is_empty());
    }

    #[test]
    fn bundles_get_no_more_than_a_stream() {
        let mut queue = FairQueue::new();
        (0..9).for_each(|_| queue.push(1, 4, 'B'));
        queue.push(2, 1, 's');
        let served = from_fn(|| {
            let item = queue.pop()?;
            if item == 's' {
                queue.put_back(2, 1, item);
            }
            Some(item)
        });
        assert_eq!(served.take(13).collect::<String>(), "sssBssssBssss");
    }
}
