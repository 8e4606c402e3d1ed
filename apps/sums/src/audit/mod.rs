//! Compares all the files of some folders with all the lines of some lists.

mod folders;

use std::{
    collections::{HashMap, HashSet, VecDeque},
    ffi::OsString,
    io::{self, ErrorKind},
    mem,
    ops::RangeBounds,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    rc::Rc,
    sync::mpsc,
};

use hashlane_files::Filter;
use hashlane_hashes::Algorithm;
use hashlane_types::ObjectDigests;

pub use self::folders::Folders;
use self::folders::below;
use crate::{
    account::{Account, Policy},
    finding::{Finding, Progress, Verdict},
    list::{Item, Line, Lists, Match, Name, Note, Respelling, is_weak},
    look_up::{Files, Learnt, LookOptions, LookUp},
    unicode::composed,
};

/// All the lines of an audit's lists.
pub struct Listed {
    lines: Vec<Line>,
    account: Account,
}

impl Listed {
    /// `None` if a list has no line, or cannot be read.
    pub fn read(lists: Lists, policy: Policy, mut on_note: impl FnMut(&Note)) -> Option<Self> {
        let mut lines = Vec::new();
        let mut account = Account::new(policy);
        for item in lists.flatten() {
            match item {
                Item::Line(line) => lines.push(line),
                Item::Note(note) => {
                    account.enter_note(&note);
                    on_note(&note);
                    if let Note::End(Ok(0) | Err(_)) = note {
                        return None;
                    }
                }
            }
        }
        Some(Self { lines, account })
    }

    /// Takes the names as relative to their lists' folder or to the only audited one, if they are not
    /// of files in that. Returns the folder that it has chosen.
    pub fn place_inside<'a>(
        &mut self,
        folders: &'a Folders,
        lists: &'a [PathBuf],
    ) -> Option<&'a Path> {
        let parent = lists.first().and_then(|list| list.parent());
        let common = parent.filter(|_| lists.iter().all(|list| list.parent() == parent));
        folders.place_inside(&mut self.lines, common)
    }
}

/// Takes each file's digests, in any order.
pub struct Audit {
    folders: Folders,
    account: Account,
    learnt: Learnt,
    /// All that any line could need. Every file gets them all, since any may have moved.
    algorithms: Vec<Algorithm>,
    /// Each is taken out for its finding.
    listed: Vec<Option<ListedFile>>,
    /// By the names as written.
    by_key: HashMap<OsString, usize>,
    /// Each is taken out for its finding.
    unlisted: Vec<Option<(PathBuf, ObjectDigests)>>,
    /// The keys of the folders that could not be listed, and why.
    unlistable: Vec<(OsString, Rc<io::Error>)>,
    /// The files that the walk has found and left unread, since they have digests of parts.
    left_unread: mpsc::Receiver<PathBuf>,
    leave_unread: mpsc::Sender<PathBuf>,
}

/// One file's lines.
struct ListedFile(Vec<Line>);

impl ListedFile {
    fn names(&self) -> &[Name] {
        &self.0[0].names
    }

    fn has_parts(&self) -> bool {
        self.0.iter().any(|line| line.part_count() > 0)
    }

    fn missing_path(&self) -> &Path {
        &self.names()[self.0[0].missing_name].path
    }

    fn finding(&self, found: Name, verdict: Verdict) -> Finding {
        let listed = &self.names()[0].path;
        Finding {
            path: found.path,
            verdict,
            respelled: found
                .respelling
                .map(|respelling| (respelling, listed.clone())),
            line_count: self.0.len() as u64,
        }
    }
}

fn as_written(path: PathBuf) -> Name {
    Name {
        path,
        respelling: None,
    }
}

/// Of a file's verdicts, one for each of its lines, the first that is not a match, or the soundest match.
fn overall(verdicts: impl IntoIterator<Item = Verdict>) -> Verdict {
    let mut matches = Vec::new();
    for verdict in verdicts {
        match verdict {
            Verdict::Matched { by, .. } => matches.push(by),
            other => return other,
        }
    }
    let by = Match::soundest(matches).expect("a file has a line");
    Verdict::Matched {
        by,
        is_only_weak: is_weak(by.algorithm),
    }
}

impl Audit {
    /// The lines for excluded files do not count.
    pub fn new(folders: Folders, Listed { lines, mut account }: Listed) -> Self {
        let mut algorithms = Vec::new();
        let mut listed = Vec::<ListedFile>::new();
        let mut by_key = HashMap::new();
        for line in lines {
            if folders.has_exclusions && line.names.iter().any(|name| folders.exclude(&name.path)) {
                account.enter_excluded(1);
                continue;
            }
            for algorithm in line.algorithms() {
                if !algorithms.contains(&algorithm) {
                    algorithms.push(algorithm);
                }
            }
            let index = *by_key
                .entry(folders.key(&line.names[0].path))
                .or_insert(listed.len());
            match listed.get_mut(index) {
                Some(file) => file.0.push(line),
                None => listed.push(ListedFile(vec![line])),
            }
        }
        let (leave_unread, left_unread) = mpsc::channel();
        Self {
            folders,
            account,
            learnt: Learnt::default(),
            algorithms,
            listed: listed.into_iter().map(Some).collect(),
            by_key,
            unlisted: Vec::new(),
            unlistable: Vec::new(),
            left_unread,
            leave_unread,
        }
    }

    /// What each file must be hashed with.
    pub fn algorithms(&self) -> &[Algorithm] {
        &self.algorithms
    }

    /// Which of the walk's files to hash.
    pub fn filter(&self) -> Filter {
        let has_parts = |index: usize| {
            self.listed[index]
                .as_ref()
                .is_some_and(ListedFile::has_parts)
        };
        let keys = self.by_key.iter().filter(|&(_, &index)| has_parts(index));
        let with_parts: HashSet<_> = keys.map(|(key, _)| key.clone()).collect();
        if with_parts.is_empty() && !self.folders.may_overlap() {
            return Box::new(|_| true);
        }
        let folders = self.folders.clone();
        let leave_unread = self.leave_unread.clone();
        let mut seen = HashSet::new();
        Box::new(move |path| {
            let key = folders.key(path);
            let is_left = with_parts.contains(&key);
            let is_new = seen.insert(key);
            if is_new && is_left {
                // The audit is gone only if the command has failed.
                let _ = leave_unread.send(path.into());
            }
            is_new && !is_left
        })
    }

    /// `None` if the finding has to wait for the end.
    pub fn file(&mut self, path: PathBuf, outcome: io::Result<ObjectDigests>) -> Option<Finding> {
        let finding = match (self.take_listed(&path), outcome) {
            (Some(mut file), Ok(sums)) => {
                let verdict = self.compare(&mut file, &sums);
                file.finding(as_written(path), verdict)
            }
            (Some(file), Err(error)) => {
                file.finding(as_written(path), Verdict::Unreadable(error.into()))
            }
            (None, Err(error)) => Finding::unlisted(path, Verdict::Unreadable(error.into())),
            (None, Ok(sums)) => {
                self.unlisted.push(Some((path, sums)));
                return None;
            }
        };
        self.account.enter(&finding);
        Some(finding)
    }

    /// For a folder that could not be listed. The files below it are not missing.
    pub fn unlistable(&mut self, path: PathBuf, error: io::Error) -> Finding {
        let error = Rc::new(error);
        self.unlistable
            .push((self.folders.key(&path), error.clone()));
        let finding = Finding::unlisted(path, Verdict::Unreadable(error));
        self.account.enter(&finding);
        finding
    }

    /// Gives the findings that the walk has left open, and returns whether the audit has passed.
    /// The lists themselves are not new files.
    pub fn finish<F: Files>(
        mut self,
        files: &F,
        options: LookOptions,
        is_list: impl Fn(&Path) -> bool,
        mut on_progress: impl FnMut(Progress) -> Result<(), F::Error>,
    ) -> Result<bool, F::Error> {
        let left_unread: Vec<_> = self.left_unread.try_iter().collect();
        let mut by_name = Vec::new();
        for path in left_unread {
            by_name.extend(self.take_listed(&path).map(|file| (file, as_written(path))));
        }
        by_name.extend(self.take_behind_links(..1));
        let mut findings = self.find_respelled(&mut by_name);
        by_name.extend(self.take_behind_links(1..));
        findings.extend(self.find_unlistable());
        findings.extend(self.find_moved_and_new(is_list));
        findings.extend(self.find_missing());

        let mut report = |progress| {
            if let Progress::Finding(finding) = &progress {
                self.account.enter(finding);
            }
            on_progress(progress)
        };
        judge_by_name(LookUp::new(files, options), by_name, &mut report)?;
        findings
            .into_iter()
            .map(Progress::Finding)
            .try_for_each(report)?;
        Ok(self.account.passes())
    }

    fn take_listed(&mut self, path: &Path) -> Option<ListedFile> {
        self.listed[*self.by_key.get(&self.folders.key(path))?].take()
    }

    fn compare(&mut self, file: &mut ListedFile, sums: &ObjectDigests) -> Verdict {
        overall(file.0.iter_mut().map(|line| {
            match self.learnt.compare(line, &self.algorithms, sums) {
                Ok(by) => Verdict::Matched {
                    by,
                    is_only_weak: false,
                },
                Err(difference) => Verdict::Changed(difference),
            }
        }))
    }

    /// The files that lie behind a symbolic link which the walk does not follow, under these of their names.
    fn take_behind_links(&mut self, places: impl RangeBounds<usize>) -> Vec<(ListedFile, Name)> {
        let mut found = Vec::new();
        for slot in &mut self.listed {
            let is_there = |(place, Name { path, .. }): &(usize, &Name)| {
                places.contains(place)
                    && self.folders.is_local(path)
                    && self.folders.hold(path)
                    && (*place == 0 || !self.by_key.contains_key(&self.folders.key(path)))
                    && path.is_file()
            };
            let mut names = slot.iter().flat_map(ListedFile::names).enumerate();
            if let Some((_, name)) = names.find(is_there) {
                let name = Name {
                    path: self.folders.shown(&name.path),
                    respelling: name.respelling,
                };
                found.extend(slot.take().map(|file| (file, name)));
            }
        }
        found
    }

    /// Pairs listed files with unlisted ones that have their names in another spelling.
    fn find_respelled(&mut self, by_name: &mut Vec<(ListedFile, Name)>) -> Vec<Finding> {
        let mut by_key = HashMap::new();
        let mut by_form = HashMap::<_, Vec<_>>::new();
        for (index, (path, _)) in self.unlisted.iter().flatten().enumerate() {
            let key = self.folders.key(path);
            if !key.is_ascii() {
                by_form
                    .entry(composed(key.as_bytes()))
                    .or_default()
                    .push(index);
            }
            by_key.insert(key, index);
        }
        let mut findings = Vec::new();
        for index in 0..self.listed.len() {
            let Some(file) = &self.listed[index] else {
                continue;
            };
            let keys = || {
                file.names()
                    .iter()
                    .map(|name| (self.folders.key(&name.path), name.respelling))
            };
            let exact = keys().find_map(|(key, respelling)| Some((*by_key.get(&key)?, respelling)));
            let in_other_form = || {
                let mut keys = keys().filter(|_| file.0[0].may_change_form);
                match keys.find_map(|(key, _)| by_form.get(&composed(key.as_bytes())))?[..] {
                    [only] => Some((only, Some(Respelling::UnicodeForm))),
                    _ => None,
                }
            };
            let Some((place, respelling)) = exact.or_else(in_other_form) else {
                continue;
            };
            let Some((path, sums)) = self.unlisted[place].take() else {
                continue;
            };
            let name = Name { path, respelling };
            let mut file = self.listed[index].take().expect("it was there");
            if file.has_parts() {
                by_name.push((file, name));
            } else {
                let verdict = self.compare(&mut file, &sums);
                findings.push(file.finding(name, verdict));
            }
        }
        findings
    }

    fn find_unlistable(&mut self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for slot in &mut self.listed {
            let Some(file) = slot else { continue };
            let key = self.folders.key(file.missing_path());
            let is_above =
                |(folder, _): &&(OsString, _)| below(folder.as_bytes(), key.as_bytes()).is_some();
            if let Some((_, error)) = self.unlistable.iter().find(is_above) {
                let name = as_written(self.folders.shown(file.missing_path()));
                findings.push(file.finding(name, Verdict::Unreadable(error.clone())));
                *slot = None;
            }
        }
        findings
    }

    fn find_moved_and_new(&mut self, is_list: impl Fn(&Path) -> bool) -> Vec<Finding> {
        // Backwards, so that files of the same contents pair off in their order.
        let mut by_digest = HashMap::<_, Vec<_>>::new();
        for (index, slot) in self.listed.iter().enumerate().rev() {
            if let Some(file) = slot {
                let digest = &file.0[0].expectations[0].hex;
                by_digest.entry(digest.clone()).or_default().push(index);
            }
        }
        let mut findings = Vec::new();
        for (path, sums) in mem::take(&mut self.unlisted).into_iter().flatten() {
            // All empty files are alike, so nothing says that one has become another.
            let mut digests = sums.digests.iter().filter(|_| sums.size_bytes > 0);
            let origin = digests.find_map(|digest| {
                let alike = by_digest.get_mut(&hex::encode(&digest[..]))?;
                let fits = |&index: &usize| {
                    let mut lines = self.listed[index].iter().flat_map(|file| &file.0);
                    lines.all(|line| line.compare(&self.algorithms, &sums).is_ok())
                };
                let place = alike.iter().rposition(fits)?;
                self.listed[alike.remove(place)].take()
            });
            match origin {
                Some(file) => {
                    let from = self.folders.shown(file.missing_path());
                    findings.push(file.finding(as_written(path), Verdict::Moved(from)));
                }
                None if is_list(&path) => {}
                None => findings.push(Finding::unlisted(path, Verdict::New)),
            }
        }
        findings
    }

    fn find_missing(&mut self) -> Vec<Finding> {
        let not_found = Rc::new(io::Error::from(ErrorKind::NotFound));
        let gone = mem::take(&mut self.listed).into_iter().flatten();
        let findings = gone.map(|file| {
            let verdict = match file.0.iter().all(|line| line.is_doubtful) {
                true => Verdict::Prose(file.0[0].number),
                false => Verdict::Missing(not_found.clone()),
            };
            file.finding(as_written(self.folders.shown(file.missing_path())), verdict)
        });
        findings.collect()
    }
}

/// For the files that the walk has not read, or not as their lines need.
fn judge_by_name<F: Files>(
    mut look_up: LookUp<'_, F>,
    files: Vec<(ListedFile, Name)>,
    on_progress: &mut impl FnMut(Progress) -> Result<(), F::Error>,
) -> Result<(), F::Error> {
    let mut items = Vec::new();
    let mut awaited = VecDeque::new();
    for (file, name) in files {
        // Its verdict comes later.
        awaited.push_back(file.finding(name.clone(), Verdict::New));
        items.extend(file.0.into_iter().map(|line| {
            Item::Line(Line {
                names: vec![as_written(name.path.clone())],
                missing_name: 0,
                may_change_form: false,
                ..line
            })
        }));
    }
    let mut verdicts = Vec::new();
    look_up.judge(items, &mut |progress| {
        let Progress::Finding(of_line) = progress else {
            return on_progress(progress);
        };
        verdicts.push(of_line.verdict);
        if awaited[0].line_count > verdicts.len() as u64 {
            return Ok(());
        }
        let mut finding = awaited.pop_front().expect("each line has its file");
        finding.verdict = overall(verdicts.drain(..));
        on_progress(Progress::Finding(finding))
    })
}
