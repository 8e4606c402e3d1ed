//! Finds the files of a design, and copies them to where Yosys can read them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use hashlane_verilate::{RTL_FOLDERS, UserFiles};
use walkdir::WalkDir;

use super::Design;
use crate::key::RTL_EXTENSIONS;

const USER_FOLDER: &str = "yours";
/// What `$readmemh` mostly reads.
const MEMORY_EXTENSIONS: [&str; 3] = ["hex", "mem", "dat"];

/// Returns the Yosys commands that elaborate it, for a run in `work`.
pub(super) fn copy(design: &Design<'_>, work: &Path) -> Result<String> {
    let mut by_name = BTreeMap::new();
    for folder in RTL_FOLDERS
        .into_iter()
        .filter(|folder| design.root.join(folder).is_dir())
    {
        by_name.extend(copy_folder(&design.root.join(folder), work, folder)?);
    }
    let mut includes = format!("-I{}", RTL_FOLDERS[0]);
    let mut files = Vec::new();
    if let Some(user_files) = design.user_files {
        by_name.extend(copy_folder(&user_files.folder, work, USER_FOLDER)?);
        includes = format!("-I{USER_FOLDER} {includes}");
        files = copy_listed(user_files, work)?;
    }
    files.extend(named_files(design.top, &files, by_name, work)?);
    files.retain(|file| has_extension(file, &["v", "sv"]));
    ensure!(!files.is_empty(), "no file has the module {}", design.top);
    let mut names = Vec::new();
    for file in &files {
        let name = file
            .to_str()
            .filter(|name| !name.contains(['"', '\n', '\\']));
        names.push(format!(
            "\"{}\"",
            name.with_context(|| format!("Yosys cannot take the name {}", file.display()))?
        ));
    }
    let settings = design
        .parameters
        .iter()
        .map(|(name, value)| format!(" -chparam {name} {value}"));
    Ok(format!(
        "read_verilog -sv -defer {includes} {}\nhierarchy -top {}{}\n",
        names.join(" "),
        design.top,
        String::from_iter(settings)
    ))
}

fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    extensions
        .iter()
        .any(|known| file.extension().is_some_and(|own| own == *known))
}

fn copy_file(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.parent().expect("it is in the work folder"))?;
    fs::write(
        to,
        fs::read(from).with_context(|| from.display().to_string())?,
    )?;
    Ok(())
}

/// Returns the copies of those directly in it, by the module that each is named after.
fn copy_folder(folder: &Path, work: &Path, place: &str) -> Result<Vec<(String, PathBuf)>> {
    let mut modules = Vec::new();
    // The cache, and with it the work, may lie in the folder.
    for entry in WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.path() != work)
    {
        let entry = entry?;
        let is_rtl = has_extension(entry.path(), &RTL_EXTENSIONS);
        if !entry.path().is_file() || !is_rtl && !has_extension(entry.path(), &MEMORY_EXTENSIONS) {
            continue;
        }
        let copy = Path::new(place).join(entry.path().strip_prefix(folder)?);
        copy_file(entry.path(), &work.join(&copy))?;
        if is_rtl && entry.depth() == 1 {
            modules.push((
                copy.file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into(),
                copy,
            ));
        }
    }
    // A module's own file takes the place of a header of its name.
    modules.sort_by_key(|(_, copy)| has_extension(copy, &["v", "sv"]));
    Ok(modules)
}

fn copy_listed(user_files: &UserFiles, work: &Path) -> Result<Vec<PathBuf>> {
    let copy = |(index, file): (usize, &PathBuf)| {
        let real = file.canonicalize()?;
        let copy = match real.strip_prefix(&user_files.folder) {
            Ok(inside) => Path::new(USER_FOLDER).join(inside),
            Err(_) => {
                Path::new(&format!("outside-{index}")).join(real.file_name().unwrap_or_default())
            }
        };
        copy_file(file, &work.join(&copy))?;
        Ok(copy)
    };
    user_files.listed.iter().enumerate().map(copy).collect()
}

/// The file of the top module, and those of everything that it or a listed file names. They are sorted.
fn named_files(
    top: &str,
    listed: &[PathBuf],
    mut by_name: BTreeMap<String, PathBuf>,
    work: &Path,
) -> Result<BTreeSet<PathBuf>> {
    let mut waiting = vec![top.to_string()];
    for file in listed {
        let words = words_in(&work.join(file))?;
        for pair in words.windows(2).filter(|pair| pair[0] == "module") {
            by_name.remove(&pair[1]);
        }
        waiting.extend(words);
    }
    let mut found = BTreeSet::new();
    while let Some(name) = waiting.pop() {
        if let Some(file) = by_name.remove(&name).filter(|file| !listed.contains(file)) {
            waiting.extend(words_in(&work.join(&file))?);
            found.insert(file);
        }
    }
    Ok(found)
}

/// Without those of its line comments.
fn words_in(file: &Path) -> Result<Vec<String>> {
    let text = String::from_utf8_lossy(&fs::read(file)?).into_owned();
    let code = text.lines().filter_map(|line| line.split("//").next());
    let words =
        code.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    Ok(words
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect())
}
