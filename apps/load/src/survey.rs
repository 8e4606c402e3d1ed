//! Asks the servers what they can do, so that impossible cases are skipped and not measured.

use anyhow::{Context, Result};
use hashlane_client::{Error, ErrorKind, transport};
use hashlane_proto::v1::{DescribeResponse, HashRequest, Limits};

use crate::{
    CallAlgorithms, Plan, TargetServer,
    plan::label,
    report::{ReportedBackend, ReportedServer},
    target::OpenConnection,
};

/// One backend of one server.
pub(crate) struct Contender<'a> {
    pub target: &'a TargetServer,
    /// The target's address, if there are several.
    pub server: Option<String>,
    pub backend: ReportedBackend,
    pub takes_whole_messages: bool,
    pub sources: Vec<String>,
    /// The plan's algorithms that this backend has.
    pub algorithms: Vec<CallAlgorithms>,
}

pub(crate) struct Survey<'a> {
    pub servers: Vec<ReportedServer>,
    /// The lowest of each limit, so that all servers get the same calls.
    pub limits: Limits,
    pub contenders: Vec<Contender<'a>>,
    pub skipped: Vec<String>,
}

impl<'a> Survey<'a> {
    pub fn take(plan: &Plan, targets: &'a [TargetServer]) -> Result<Self> {
        let mut survey = Self {
            servers: Vec::new(),
            limits: Limits::default(),
            contenders: Vec::new(),
            skipped: Vec::new(),
        };
        let mut refusals = Vec::new();
        for target in targets {
            let server = (targets.len() > 1).then(|| target.address.clone());
            let added = survey.add(plan, target, server.clone(), &mut refusals);
            match server {
                Some(server) => added.with_context(|| format!("server {server}"))?,
                None => added?,
            }
        }
        // A name that one server lacks is a finding. One that no server knows is a mistake.
        for (algorithm, name, error) in refusals {
            let has = |contender: &Contender<'_>| {
                contender.backend.name == name && contender.algorithms.contains(&algorithm)
            };
            if !survey.contenders.iter().any(has) {
                return Err(error.into());
            }
        }
        Ok(survey)
    }

    fn add(
        &mut self,
        plan: &Plan,
        target: &'a TargetServer,
        server: Option<String>,
        refusals: &mut Vec<(CallAlgorithms, String, Error)>,
    ) -> Result<()> {
        let connection = target.connect()?;
        let described = connection.describe(plan.timeout)?;
        self.keep_within(
            described
                .limits
                .as_ref()
                .context("the server does not say what its limits are")?,
        );
        let mut names = plan.backends.clone();
        if names.is_empty() {
            for backend in &described.backends {
                let label = label(&backend.name, server.as_deref());
                match backend.available {
                    true => names.push(backend.name.clone()),
                    false => self.skip(format!("{label}: {}", backend.unavailable_reason)),
                }
            }
        }
        let first = self.contenders.len();
        for name in &names {
            let known = described.backends.iter().find(|known| known.name == *name);
            self.contenders.push(Contender {
                target,
                server: server.clone(),
                backend: backend(name, &described),
                takes_whole_messages: known.is_some_and(|known| known.whole_messages_only),
                sources: described
                    .sources
                    .iter()
                    .map(|source| source.name.clone())
                    .collect(),
                algorithms: Vec::new(),
            });
        }
        for &algorithm in &plan.algorithms {
            for (index, name) in (first..).zip(&names) {
                let is_built = described
                    .backends
                    .iter()
                    .all(|backend| backend.name != *name || backend.available);
                let label = self.contenders[index].label();
                match probe(plan, &connection, algorithm, name)? {
                    Ok(()) => self.contenders[index].algorithms.push(algorithm),
                    Err(error) if error.kind() == ErrorKind::InvalidArgument || !is_built => {
                        self.skip(format!("{algorithm} on {label}: {error}"));
                        refusals.push((algorithm, name.clone(), error));
                    }
                    Err(error) if error.kind() == ErrorKind::Unsupported => {
                        self.skip(format!("{algorithm} on {label}: {error}"));
                    }
                    // Any other error is for the run to count.
                    Err(_) => self.contenders[index].algorithms.push(algorithm),
                }
            }
        }
        self.servers.push(ReportedServer {
            address: (!target.is_own).then(|| target.address.clone()),
            version: described.version,
            backends: self.contenders[first..]
                .iter()
                .map(|contender| contender.backend.clone())
                .collect(),
        });
        Ok(())
    }

    fn keep_within(&mut self, limits: &Limits) {
        // 0 is no limit.
        fn least<T: Ord + Default + Copy>(ours: &mut T, theirs: T) {
            let given = [*ours, theirs]
                .into_iter()
                .filter(|limit| *limit != T::default());
            *ours = given.min().unwrap_or_default();
        }
        least(&mut self.limits.max_message_bytes, limits.max_message_bytes);
        least(&mut self.limits.max_batch_items, limits.max_batch_items);
        least(
            &mut self.limits.max_batch_digest_bytes,
            limits.max_batch_digest_bytes,
        );
    }

    pub fn skip(&mut self, why: String) {
        if !self.skipped.contains(&why) {
            self.skipped.push(why);
        }
    }
}

impl Contender<'_> {
    pub fn label(&self) -> String {
        label(&self.backend.name, self.server.as_deref())
    }
}

/// Hashes nothing, to learn whether the server takes these algorithms on this backend.
fn probe(
    plan: &Plan,
    connection: &OpenConnection,
    algorithms: CallAlgorithms,
    backend: &str,
) -> Result<Result<(), Error>> {
    let (algorithm, extra_algorithms) = algorithms.names();
    let request = HashRequest {
        algorithm,
        extra_algorithms,
        backend: backend.into(),
        ..Default::default()
    };
    let mut stub = connection.stub();
    let reply = connection
        .runtime
        .block_on(async { tokio::time::timeout(plan.timeout, stub.hash(request)).await })
        .with_context(|| format!("no reply from {backend}"))?;
    Ok(reply.map(drop).map_err(transport::error))
}

/// `auto` has the traits of the first backend that it tries.
fn backend(name: &str, described: &DescribeResponse) -> ReportedBackend {
    let real_name = described
        .route
        .first()
        .filter(|_| name == "auto")
        .map_or(name, String::as_str);
    let found = described
        .backends
        .iter()
        .find(|backend| backend.name == real_name);
    let found = found.cloned().unwrap_or_default();
    ReportedBackend {
        families: found.families,
        name: name.into(),
        kernel: found.kernel,
        lanes: found.lanes,
        workers: found.workers,
        simulated: found.simulated,
        projected_clock_hz: Some(found.projected_clock_hz).filter(|&clock| clock > 0.0),
        projected_sha256_clock_hz: Some(found.projected_sha256_clock_hz)
            .filter(|&clock| clock > 0.0),
    }
}
