//! How every command words its messages, and the exit code that goes with each.

use std::{
    fmt::Display,
    io::{self, Write},
    os::unix::ffi::OsStrExt,
    path::Path,
    process::ExitCode,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use hashlane_client::ErrorKind;
pub use hashlane_storage::cause;
use hashlane_storage::without_error_numbers;
use serde_json::{Value, json};

use crate::visible::visible;

/// A mistake in the command line that only shows once the command runs.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// Unlike `eprintln!`, it survives a closed standard error.
pub fn remark(message: impl Display) {
    write_error(&visible(message.to_string().as_bytes()));
}

fn write_error(text: &str) {
    let _ = writeln!(io::stderr(), "hashlane: {text}");
}

/// For what the user should know, although the command goes on and may succeed.
pub fn warn(message: &str) {
    remark(format_args!("warning: {}", without_error_numbers(message)));
}

pub fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

pub fn report_failure(error: &anyhow::Error) -> ExitCode {
    let reader_left = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    if !error.downcast_ref().is_some_and(reader_left) {
        let message = without_error_numbers(&format!("{error:#}")).to_string();
        let lines: Vec<_> = message
            .split('\n')
            .map(|line| visible(line.as_bytes()))
            .collect();
        write_error(&lines.join("\n"));
    }
    let is_invalid = |error: &hashlane_client::Error| error.kind() == ErrorKind::InvalidArgument;
    if error.is::<Usage>() || error.downcast_ref().is_some_and(is_invalid) {
        ExitCode::from(2)
    } else {
        ExitCode::FAILURE
    }
}

/// Every error about a file has this form: its name, and then the cause.
pub fn about_file(path: &Path, error: &io::Error) -> anyhow::Error {
    anyhow::Error::msg(about(path, &cause(error)))
}

pub fn about(path: &Path, cause: &str) -> String {
    format!("{}: {cause}", visible(path.as_os_str().as_bytes()))
}

/// Puts a file's name in a JSON object. One that is not UTF-8 gets a second field, with its exact bytes.
pub fn set_path(object: &mut Value, field: &str, path: &Path) {
    object[field] = path.to_string_lossy().into();
    if path.to_str().is_none() {
        object[format!("{field}_base64")] =
            BASE64_STANDARD.encode(path.as_os_str().as_bytes()).into();
    }
}

/// An object about a file, whose name may be unknown.
pub fn with_path(path: Option<&Path>, fields: Value) -> Value {
    let mut object = json!({"path": null});
    if let Some(path) = path {
        set_path(&mut object, "path", path);
    }
    if let (Value::Object(object), Value::Object(fields)) = (&mut object, fields) {
        object.extend(fields);
    }
    object
}

/// Such as "1 chunk" or "2 chunks".
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
