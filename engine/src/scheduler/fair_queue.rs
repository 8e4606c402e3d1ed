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

    /// Takes an item out of turn. Its request must have no other.
    pub fn take_only(&mut self, is_wanted: impl Fn(&T) -> bool) -> Option<T> {
        let place = self.firsts().position(is_wanted)?;
        let taken = self.rotation.remove(place)?;
        self.behind.remove(&taken.request);
        Some(taken.item)
    }

    /// The first item of each request.
    pub fn firsts(&self) -> impl Iterator<Item = &T> {
        self.rotation.iter().map(|waiting| &waiting.item)
    }
}

/// How far each tenant is behind the one that has been served most.
///
/// It counts each tenant's service, in bytes of work, where data counts once for each of its
/// algorithms.
pub(super) struct Shares {
    /// By tenant number. One that is not here has had nothing.
    served: Vec<u64>,
    most_served: u64,
    max_lag: u64,
}

impl Shares {
    /// A tenant that was idle or slow is never owed more than `max_lag`.
    pub fn new(max_lag: usize) -> Self {
        Self {
            served: Vec::new(),
            most_served: 0,
            max_lag: max_lag as u64,
        }
    }

    pub fn lag(&self, tenant: usize) -> usize {
        let served = self.served.get(tenant).copied().unwrap_or(0);
        (self.most_served - served).min(self.max_lag) as usize
    }

    pub fn charge(&mut self, tenant: usize, bytes: usize) {
        let served = self.most_served - self.lag(tenant) as u64 + bytes as u64;
        if self.served.len() <= tenant {
            self.served.resize(tenant + 1, 0);
        }
        self.served[tenant] = served;
        self.most_served = self.most_served.max(served);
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

    #[test]
    fn an_idle_tenant_is_owed_only_so_much() {
        let mut shares = Shares::new(100);
        shares.charge(1, 60);
        assert_eq!([1, 2].map(|tenant| shares.lag(tenant)), [0, 60]);
        shares.charge(1, 1000);
        shares.charge(2, 70);
        assert_eq!([1, 2, 3].map(|tenant| shares.lag(tenant)), [0, 30, 100]);
        shares.charge(2, 70);
        assert_eq!([1, 2].map(|tenant| shares.lag(tenant)), [40, 0]);
    }
}
