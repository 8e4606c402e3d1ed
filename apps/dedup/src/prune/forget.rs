//! Gives indexes up for good.

use std::collections::BTreeMap;

use super::known::Known;
use crate::{
    Error, IndexId, Location, Network,
    record::{Label, ListedRecord},
};

/// A shorter start of an ID might be meant as something else.
const MIN_ID_DIGITS: usize = 8;

/// The indexes that one prune gives up.
pub struct Forgetting<'a> {
    known: &'a Known<'a>,
    labels: Vec<(Label, Reach)>,
}

/// Two `add`s of the same data give the same index, as on a day when nothing has changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Only the one that was written to the label's place. Its twins still count.
    OnePlace,
    /// Wherever it was written.
    Everywhere,
}

impl<'a> Forgetting<'a> {
    pub fn new(known: &'a Known<'a>) -> Self {
        Self {
            known,
            labels: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.labels.len()
    }

    pub fn include(&mut self, label: Label, reach: Reach) {
        if !self.labels.contains(&(label.clone(), reach)) {
            self.labels.push((label, reach));
        }
    }

    /// Whether a file or a record of this label is being given up.
    pub fn covers(&self, label: &Label) -> bool {
        self.labels.iter().any(|(own, reach)| match reach {
            Reach::OnePlace => own == label,
            Reach::Everywhere => own.id == label.id,
        })
    }

    /// Whether the index is being given up with all of its records.
    pub fn ends(&self, id: IndexId) -> bool {
        self.labels.iter().any(|(label, _)| label.id == id) && !self.leaves_record_of(id)
    }

    fn leaves_record_of(&self, id: IndexId) -> bool {
        let mut recorded = self.known.recorded.iter().map(|listed| &listed.label);
        recorded.any(|label| label.id == id && !self.covers(label))
    }

    /// Includes the index that the user means by `place`.
    pub fn include_place(&mut self, place: &Location, network: &Network) -> Result<(), Error> {
        let named = &self.known.named;
        if named
            .places
            .iter()
            .any(|kept| kept.absolute() == place.absolute())
        {
            return Err(Error::Settings(format!(
                "{place} is named both to keep and to forget; nothing was deleted"
            )));
        }
        let label = match place.read_index_if_present(network) {
            Ok(Some(index)) => Some(Label::new(IndexId::of(&index), place)),
            Ok(None) => self.find_gone(place)?,
            // Its record may still tell what it was.
            Err(error) => self.find_gone(place).map_err(|_| error)?,
        };
        let Some(label) = label else {
            return Ok(());
        };
        let recorded = self.known.recorded.iter().map(|listed| &listed.label);
        let was_written_there = recorded
            .chain(&self.known.forgotten)
            .any(|own| *own == label);
        let reach = match was_written_there && !is_id_of(&label, &place.to_string()) {
            true => Reach::OnePlace,
            false => Reach::Everywhere,
        };
        let id = label.id;
        let count_before = self.count();
        self.include(label, reach);
        // A named index keeps a record.
        if named.ids.contains(&id) && !self.leaves_record_of(id) {
            self.labels.truncate(count_before);
            (network.settings.warn)(&format!(
                "{place} is the same as a named index, so it is kept"
            ));
        }
        Ok(())
    }

    /// Seeks an index by the path that it was added under, by its ID, or by a name with no folder.
    /// Gives `None` if it was given up before, so that a run can be repeated.
    fn find_gone(&self, place: &Location) -> Result<Option<Label>, Error> {
        let typed = place.to_string();
        let is_meant = |label: &Label| label.is_of(place) || is_id_of(label, &typed);
        let has_name = |listed: &&ListedRecord| {
            let record = self.known.records.read(listed).ok().flatten();
            record.is_some_and(|record| record.header.file_name == typed)
        };
        let recorded = self.known.recorded.iter();
        let mut found: Vec<_> = recorded
            .clone()
            .filter(|listed| is_meant(&listed.label))
            .collect();
        if found.is_empty() && self.known.forgotten.iter().any(is_meant) {
            return Ok(None);
        }
        if found.is_empty() && !typed.contains('/') {
            found = recorded.filter(has_name).collect();
        }

        let Some(first) = found.first() else {
            return Err(Error::Unsafe(format!(
                "{place}: there is no such index, and the store has no record of one there; a prune without --forget lists those that stand in its way; nothing was deleted"
            )));
        };
        let labels = found.iter().map(|listed| (listed.label.id, &listed.label));
        let mut unnamed: BTreeMap<_, _> = labels.collect();
        unnamed.retain(|id, _| !self.known.named.ids.contains(id));
        if unnamed.len() > 1 {
            let ids: Vec<_> = unnamed.keys().map(|id| format!("{id:.16}")).collect();
            return Err(Error::Unsafe(format!(
                "{place}: the store has records of several such indexes, so give the ID of one: {}; nothing was deleted",
                ids.join(", ")
            )));
        }
        Ok(Some(
            unnamed.into_values().next().unwrap_or(&first.label).clone(),
        ))
    }

    /// Comes before any chunk is deleted, so that the next prune finishes one that was killed.
    pub fn carry_out(&self) -> Result<(), Error> {
        let Known {
            records, recorded, ..
        } = self.known;
        for (label, _) in &self.labels {
            records.mark_forgotten(label)?;
        }
        let is_given_up = |listed: &&ListedRecord| self.covers(&listed.label);
        records.remove(recorded.iter().filter(is_given_up))
    }
}

fn is_id_of(label: &Label, typed: &str) -> bool {
    typed.len() >= MIN_ID_DIGITS && label.id.to_string().starts_with(typed)
}
