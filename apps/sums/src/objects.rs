//! Has a source read the files, and reports on them as `hash_files` does.

use std::{
    collections::VecDeque,
    ffi::OsStr,
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use hashlane_client::{
    Affixes, Algorithm, BucketSettings, Client, Error, HashedObject, ObjectFailure, Objects,
    Options, Source,
};

use crate::{
    files::Event,
    job::{Job, Step, Sums},
    session::Session,
};

/// What the names of some objects are relative to.
#[derive(Clone, PartialEq)]
pub enum Root {
    /// A source of the session's client.
    Source(String),
    /// A folder, which is opened in its turn. The client must hash in process.
    Folder(PathBuf),
}

/// An object or a folder that the user named.
pub struct Argument {
    /// Where it is.
    pub root: Root,
    /// Empty for the whole of the root.
    pub name: Vec<u8>,
    /// What the results call it.
    pub shown: PathBuf,
}

impl Argument {
    /// In a source, where it is shown by its name alone.
    pub fn in_source(source: &str, path: &Path) -> Self {
        let name = name_in_source(path);
        Self {
            root: Root::Source(source.into()),
            name: name.into(),
            shown: OsStr::from_bytes(name).into(),
        }
    }

    /// On this machine. A link is followed, since it is an argument.
    pub fn local(shown: PathBuf) -> Self {
        let path = shown.canonicalize().unwrap_or_else(|_| shown.clone());
        let (root, name) = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if !path.is_dir() => (parent.into(), name.as_bytes().into()),
            _ => (path.clone(), Vec::new()),
        };
        Self {
            root: Root::Folder(root),
            name,
            shown,
        }
    }
}

/// Lists made by `find .` start each name with `./`, which a bucket would take literally.
fn name_in_source(path: &Path) -> &[u8] {
    match path.as_os_str().as_bytes() {
        b"." => b"",
        name => name.strip_prefix(b"./").unwrap_or(name),
    }
}

/// Each of its calls ends at the first error of the service or of `report`.
pub struct ObjectHasher {
    /// Its client has the named sources.
    pub session: Session,
    /// A backend's name, or `auto`.
    pub backend: String,
    /// What is hashed around each object.
    pub affixes: Affixes,
    /// 0 for digests of whole objects.
    pub part_bytes: u64,
    /// The index and the count.
    pub shard: (u32, u32),
    /// Hears how much more has been read.
    pub on_read: Box<dyn Fn(usize) + Send + Sync>,
}

impl ObjectHasher {
    /// Hashes each argument, or with `is_recursive` the objects under it.
    pub fn hash_arguments<N, E: From<Error>>(
        &self,
        arguments: &[Argument],
        algorithms: &[Algorithm],
        is_recursive: bool,
        report: &mut impl FnMut(Event<(), N>) -> Result<(), E>,
    ) -> Result<(), E> {
        if is_recursive {
            return arguments
                .iter()
                .try_for_each(|it| self.hash_under(it, algorithms, report));
        }
        for run in arguments.chunk_by(|a, b| a.root == b.root) {
            let named = |it: &Argument| {
                (
                    or_dot(&it.name),
                    Step::Hash(job(or_dot(it.shown.as_os_str().as_bytes()), algorithms)),
                )
            };
            self.hash_named(
                &run[0].root,
                algorithms,
                run.iter().map(named).collect(),
                report,
            )?;
        }
        Ok(())
    }

    /// Takes the path of each job for a name in the source.
    pub fn hash_steps<T, N, E: From<Error>>(
        &self,
        source: &str,
        steps: impl Iterator<Item = Step<T, N>>,
        report: &mut impl FnMut(Event<T, N>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (root, mut algorithms, mut run) =
            (Root::Source(source.into()), Vec::new(), VecDeque::new());
        for step in steps {
            let (name, own) = match &step {
                Step::Hash(job) => (or_dot(name_in_source(&job.path)), job.algorithms.clone()),
                Step::Note(_) => (Vec::new(), algorithms.clone()),
            };
            let is_too_long = name.len() > Objects::MAX_NAME_BYTES;
            if is_too_long || own != algorithms || run.len() == Objects::MAX_PATHS {
                self.hash_named(&root, &algorithms, std::mem::take(&mut run), report)?;
                algorithms = own;
            }
            match step {
                Step::Hash(job) if is_too_long => report(Event::File(
                    job,
                    Err(io::Error::other("File name too long")),
                ))?,
                step => run.push_back((name, step)),
            }
        }
        self.hash_named(&root, &algorithms, run, report)
    }

    fn hash_under<N, E: From<Error>>(
        &self,
        argument: &Argument,
        algorithms: &[Algorithm],
        report: &mut impl FnMut(Event<(), N>) -> Result<(), E>,
    ) -> Result<(), E> {
        let shown = argument.shown.as_os_str().as_bytes();
        let (client, source) = match self.open(&argument.root) {
            Ok(opened) => opened,
            Err(error) => return report(Event::File(job(shown.into(), algorithms), Err(error))),
        };
        let (prefix, shown_prefix) = (as_folder(&argument.name), as_folder(shown));
        let listing = Objects::under(source, prefix.clone()).shard(self.shard.0, self.shard.1);
        let found_any = self.run(&client, algorithms, listing, |object| {
            report(object.map_or(Event::Pause, |object| {
                let rest = object
                    .path
                    .strip_prefix(&prefix[..])
                    .unwrap_or(&object.path);
                Event::File(
                    job([&shown_prefix, rest].concat(), algorithms),
                    sums(object),
                )
            }))
        })?;
        if found_any || argument.name.is_empty() {
            return Ok(());
        }
        // It is an object, an empty folder, or a mistake. One shard says which.
        let step = (
            argument.name.clone(),
            Step::Hash(job(shown.into(), algorithms)),
        );
        self.hash_named(
            &argument.root,
            algorithms,
            [step].into(),
            &mut |event| match event {
                Event::File(_, Err(error)) if error.kind() == io::ErrorKind::IsADirectory => Ok(()),
                event => report(event),
            },
        )
    }

    /// Each job comes with its object's name, and has these algorithms.
    fn hash_named<T, N, E: From<Error>>(
        &self,
        root: &Root,
        algorithms: &[Algorithm],
        mut steps: VecDeque<(Vec<u8>, Step<T, N>)>,
        report: &mut impl FnMut(Event<T, N>) -> Result<(), E>,
    ) -> Result<(), E> {
        let jobs = steps
            .iter()
            .filter(|(_, step)| matches!(step, Step::Hash(_)));
        let names: Vec<_> = jobs.map(|(name, _)| name.clone()).collect();
        let opened = self.open(root);
        if let (Ok((client, source)), [_, ..]) = (&opened, &names[..]) {
            let objects = Objects::named(*source, names).shard(self.shard.0, self.shard.1);
            self.run(client, algorithms, objects, |object| {
                let Some(object) = object else {
                    return report(Event::Pause);
                };
                while let Some((name, step)) = steps.pop_front() {
                    match step {
                        Step::Note(note) => report(Event::Note(note))?,
                        Step::Hash(job) if name == object.path => {
                            return report(Event::File(job, sums(object)));
                        }
                        // It is another shard's.
                        Step::Hash(_) => {}
                    }
                }
                Ok(())
            })?;
        }
        steps
            .into_iter()
            .try_for_each(|(_, step)| match (step, &opened) {
                (Step::Note(note), _) => report(Event::Note(note)),
                (Step::Hash(job), Err(error)) => report(Event::File(
                    job,
                    Err(io::Error::new(error.kind(), error.to_string())),
                )),
                (Step::Hash(_), Ok(_)) => Ok(()),
            })
    }

    /// A client that has the root, and its name there.
    fn open<'a>(&self, root: &'a Root) -> io::Result<(Client, &'a str)> {
        let client = self.session.client.clone();
        match root {
            Root::Source(name) => Ok((client, name)),
            Root::Folder(path) => {
                let source = Source::open(Path::new(".").join(path), &BucketSettings::default())?;
                Ok((
                    client.with_source("", source).map_err(io::Error::other)?,
                    "",
                ))
            }
        }
    }

    /// `on_object` gets `None` after each page. Returns whether there was any name, in any shard.
    fn run<E: From<Error>>(
        &self,
        client: &Client,
        algorithms: &[Algorithm],
        objects: Objects,
        mut on_object: impl FnMut(Option<HashedObject>) -> Result<(), E>,
    ) -> Result<bool, E> {
        let options = Options::new(algorithms[0])
            .with_extra(algorithms[1..].iter().copied())
            .between(self.affixes.clone())
            .on(&self.backend);
        let (mut pages, mut read_bytes) = (
            client.hash_objects(&options, objects.in_parts(self.part_bytes))?,
            0,
        );
        while let Some(page) = self.session.runtime.block_on(pages.next_page())? {
            (self.on_read)(page.read_bytes.saturating_sub(read_bytes) as usize);
            read_bytes = page.read_bytes;
            page.objects
                .into_iter()
                .map(Some)
                .chain([None])
                .try_for_each(&mut on_object)?;
        }
        Ok(pages.summary().found_any)
    }
}

fn or_dot(name: &[u8]) -> Vec<u8> {
    if name.is_empty() { b"." } else { name }.into()
}

fn as_folder(name: &[u8]) -> Vec<u8> {
    match name {
        [] | [.., b'/'] => name.into(),
        _ => [name, b"/"].concat(),
    }
}

fn job(shown: Vec<u8>, algorithms: &[Algorithm]) -> Job<()> {
    Job {
        // In a list, `-` alone would stand for standard input.
        path: OsStr::from_bytes(if shown == b"-" { b"./-" } else { &shown }).into(),
        known_regular: false,
        algorithms: algorithms.into(),
        extra: (),
    }
}

fn sums(object: HashedObject) -> io::Result<Sums> {
    let hashed = object.outcome.map_err(|error| {
        let kind = match error.kind {
            ObjectFailure::Missing => io::ErrorKind::NotFound,
            ObjectFailure::Folder => io::ErrorKind::IsADirectory,
            _ => io::ErrorKind::Other,
        };
        io::Error::new(kind, error)
    })?;
    Ok(Sums {
        digests: hashed.digests,
        size_bytes: hashed.size_bytes,
        part_count: hashed.part_count,
    })
}
