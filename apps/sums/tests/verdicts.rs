//! Lists and their verdicts, over files that exist only in memory.

use std::{
    cell::RefCell,
    collections::HashMap,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use hashlane_files::{Aside, Event, FileTask, ListedFile, Order, Shard, Step, Trees};
use hashlane_hashes::{Algorithm, reference};
use hashlane_sums::{
    Dialect, Files, LookOptions, OnDigests, Policy, Progress, Purpose, Verdict, check,
    list::{Cause, ListOptions, Lists, Note},
};
use hashlane_types::ObjectDigests;

/// Each file holds its own name.
#[derive(Default)]
struct Memory {
    contents: HashMap<PathBuf, &'static str>,
    /// The algorithms of each read.
    reads: RefCell<Vec<Vec<Algorithm>>>,
    is_remote: bool,
}

impl Memory {
    fn with(names: &[&'static str]) -> Self {
        Self {
            contents: names.iter().map(|&name| (name.into(), name)).collect(),
            ..Self::default()
        }
    }

    /// Whether the list passes, and a word on each of its lines.
    fn check(&self, list_name: &str, text: &str) -> (bool, Vec<String>) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(list_name);
        fs::write(&path, text).unwrap();
        let options = LookOptions {
            dialect: Dialect::Any,
            part_bytes: None,
        };
        let policy = Policy {
            purpose: Purpose::Check,
            is_strict: false,
            ignores_missing: false,
        };
        let mut words = Vec::new();
        let lists = Lists::new(vec![path], ListOptions::default());
        let has_passed = check(lists, self, options, policy, &mut |progress| {
            words.extend(word_on(progress));
            Ok(())
        });
        (has_passed.unwrap(), words)
    }
}

impl Files for Memory {
    fn list(
        &self,
        _: &Trees,
        _: Shard,
        _: impl FnMut(Step<ListedFile, Aside>) -> Result<()>,
    ) -> Result<()> {
        bail!("a check lists nothing")
    }

    fn hash(&self, tasks: Vec<FileTask>, _: Order, on_event: &mut OnDigests<'_>) -> Result<()> {
        for task in tasks {
            let sums = self.contents.get(&task.path).map(|content| {
                self.reads.borrow_mut().push(task.algorithms.clone());
                let digest = |&algorithm| reference::hash(algorithm, content.as_bytes());
                ObjectDigests {
                    size_bytes: content.len() as u64,
                    digests: task.algorithms.iter().map(digest).collect(),
                    part_count: 0,
                    identity: None,
                }
            });
            on_event(Event::File(task, sums.ok_or(ErrorKind::NotFound.into())))?;
        }
        Ok(())
    }

    fn is_remote(&self) -> bool {
        self.is_remote
    }

    fn local_base(&self, _: &Path) -> Option<&Path> {
        None
    }
}

fn word_on(progress: Progress) -> Option<String> {
    Some(match progress {
        Progress::Finding(finding) => match finding.verdict {
            Verdict::Matched(by) => format!("{} {}", finding.path.display(), by.algorithm),
            Verdict::Changed(_) => "changed".into(),
            Verdict::Missing(_) => "missing".into(),
            Verdict::Prose(_) => "prose".into(),
            other => panic!("{other:?}"),
        },
        Progress::Note(Note::Prose(_)) => "prose".into(),
        Progress::Note(Note::Unchecked(line)) => match line.cause {
            Cause::Algorithm { name, .. } => format!("lacks {name}"),
            cause => format!("{cause:?}").to_lowercase(),
        },
        Progress::Note(_) | Progress::Output(_) | Progress::Pause => return None,
    })
}

fn hex(algorithm: &str, content: &str) -> String {
    reference::hash(algorithm.parse().unwrap(), content.as_bytes()).to_string()
}

#[test]
fn each_layout_gives_its_name_and_algorithm() {
    let digest = hex("sha256", "dir/a.txt");
    let lists = [
        format!("{digest}  dir/a.txt\n"),
        format!("{digest} *dir\\a.txt\r\n"),
        format!("SHA256 (dir/a.txt) = {digest}\n"),
        format!("SHA2-256(dir/a.txt)= {digest}"),
        format!("dir/a.txt {digest}\n"),
        format!("dir/a.txt:{digest}\n"),
        format!("sha256:{digest}  dir/a.txt\n"),
        format!("SHA256 hash of dir/a.txt:\n{digest}\n"),
        format!("%%%% size,sha256,filename\n9,{digest},dir/a.txt\n"),
        format!("Origin: Debian\nDate: Mon, 01 Jan 2024\nSHA256:\n {digest}    9 dir/a.txt\n"),
        format!("Algorithm,Hash,Path\nSHA256,{digest},\"dir/a.txt\"\n"),
    ];
    let mut files = Memory::with(&["dir/a.txt"]);
    for list in &lists {
        assert_eq!(
            files.check("list", list),
            (true, vec!["dir/a.txt sha256".into()]),
            "{list}"
        );
    }
    files.contents.insert("dir/a.txt".into(), "different");
    for list in &lists {
        assert_eq!(
            files.check("list", list),
            (false, vec!["changed".into()]),
            "{list}"
        );
    }
}

#[test]
fn only_prose_is_forgiven() {
    let digest = hex("sha256", "b.txt");
    for (line, word) in [
        ("Thanks to all who helped".into(), "prose"),
        (format!("commit {}", &digest[..40]), "prose"),
        (format!("{digest}  b.txt"), "missing"),
        (format!("b.txt {digest}"), "missing"),
        (format!("{}  b.txt", &digest[1..]), "damaged"),
        (format!("{:32}  b.txt", ""), "blank"),
        (format!("SM3 (b.txt) = {digest}"), "lacks SM3"),
        ("SHA512/8 (b.txt) = 00".into(), "lacks SHA512/8"),
        (digest.clone(), "nameless"),
    ] {
        let list = format!("{}  a\n{line}\n", hex("sha256", "a"));
        let words = vec!["a sha256".into(), word.into()];
        assert_eq!(
            Memory::with(&["a"]).check("list", &list),
            (word == "prose", words)
        );
    }
}

#[test]
fn a_size_must_match_too() {
    let list = format!("SHA256:\n {} 2 a\n", hex("sha256", "a"));
    assert_eq!(
        Memory::with(&["a"]).check("Release", &list),
        (false, vec!["changed".into()])
    );
}

#[test]
fn the_lists_name_and_then_its_first_line_choose_the_algorithm() {
    let list = ["a", "b", "c"]
        .map(|name| format!("{}  {name}\n", hex("sha256", name)))
        .concat();
    for (list_name, counts) in [("SHA256SUMS", [1, 1, 1]), ("list", [3, 1, 1])] {
        let files = Memory::with(&["a", "b", "c"]);
        assert!(files.check(list_name, &list).0);
        assert_eq!(
            Vec::from_iter(files.reads.take().iter().map(Vec::len)),
            counts
        );
    }
}

#[test]
fn a_wrong_guess_costs_a_second_read_but_a_server_gets_the_file_once() {
    let list = format!("{}  a\n", hex("sha512/256", "a"));
    for (is_remote, read_count) in [(false, 2), (true, 1)] {
        let files = Memory {
            is_remote,
            ..Memory::with(&["a"])
        };
        assert_eq!(
            files.check("SHA256SUMS", &list),
            (true, vec!["a sha512/256".into()])
        );
        assert_eq!(files.reads.take().len(), read_count);
    }
}

#[test]
fn verdicts_keep_their_order_behind_a_second_look() {
    let digest = hex("sha256", "\u{e9}");
    let list = format!("{digest}  e\u{301}\n{}  a\n", hex("sha256", "a"));
    let (has_passed, words) = Memory::with(&["\u{e9}", "a"]).check("SHA256SUMS", &list);
    assert!(has_passed);
    assert_eq!(words, ["\u{e9} sha256", "a sha256"]);
}
