//! A server in a process of its own, so that its CPU time is not the generator's.

use std::{
    env,
    ffi::OsString,
    io::{BufRead, BufReader},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    thread,
};

use anyhow::{Context, Result, bail};
use hashlane_load::MirroredSource;
use serde_json::Value;

use crate::{
    flags::EngineArgs,
    output::{Usage, remark},
};

/// The server does not get these, since it listens on loopback, for this user alone. Other
/// variables, such as limits, apply to it.
const ACCESS_VARIABLES: [&str; 7] = [
    "HASHLANE_ALLOW_UNAUTHENTICATED",
    "HASHLANE_TENANT_FILE",
    "HASHLANE_TLS_CLIENT_CERT_OPTIONAL",
    "HASHLANE_TOKEN_FILE",
    "HASHLANE_TLS_CERT",
    "HASHLANE_TLS_KEY",
    "HASHLANE_TLS_CLIENT_CA",
];

/// Dropping it ends the process.
pub struct OwnServer {
    process: Child,
    pub address: String,
    pub metrics_address: Option<String>,
}

impl OwnServer {
    pub fn start(engine: &EngineArgs, source: Option<&MirroredSource>) -> Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.args(["serve", "--exit-with-parent", "--log-format=json"]);
        command.args(["--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"]);
        if let Some(MirroredSource { name, folder, .. }) = source {
            let mut flag = OsString::from(format!("--source={name}="));
            flag.push(folder);
            command.arg(flag);
        }
        for name in ACCESS_VARIABLES {
            command.env_remove(name);
        }
        // In a group of its own, so that Ctrl-C leaves it to answer the last calls.
        command.envs(engine.variables()).process_group(0);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let mut process = command.spawn().context("cannot start a server")?;
        let log = BufReader::new(process.stderr.take().expect("it is piped")).split(b'\n');
        let mut log = log
            .map_while(Result::ok)
            .map(|line| String::from_utf8_lossy(&line).into_owned());

        let mut complaints = Vec::new();
        while let Some(line) = log.next() {
            let Ok(event) = serde_json::from_str::<Value>(&line) else {
                complaints.push(line.trim_start_matches("hashlane: ").to_string());
                continue;
            };
            if let Some(address) = event["address"].as_str() {
                thread::spawn(|| log.for_each(pass_on));
                return Ok(Self {
                    process,
                    address: address.into(),
                    metrics_address: event["metrics"].as_str().map(String::from),
                });
            }
        }
        let complaints = complaints.join("\n");
        match process.wait()? {
            status if status.code() == Some(2) => bail!(Usage(complaints)),
            status if complaints.is_empty() => bail!("the server did not start: {status}"),
            _ => bail!(complaints),
        }
    }
}

fn pass_on(line: String) {
    if !serde_json::from_str::<Value>(&line).is_ok_and(|event| event["level"] == "INFO") {
        remark(format_args!("the server says: {line}"));
    }
}

impl Drop for OwnServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
