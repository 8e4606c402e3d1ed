//! Finds the tenant of a credential.

use std::{collections::HashMap, sync::Arc};

use hashlane_engine::Engine;
use hashlane_files::{READER_BYTES, SharedReaders};
use hashlane_hashes::Quoted;
use parking_lot::Mutex;

use super::{
    file::{self, Credential, Mistake, TOKEN_FILE_TENANT, TenantEntry},
    tenant::{Tenant, TenantUsage},
    turns::{RecentTenants, Turns},
};
use crate::access::token::{TokenDigest, Tokens};

/// One version of the tenant file.
pub(crate) struct Directory {
    pub tenants: Vec<Arc<Tenant>>,
    /// The tenant of the callers of `--token-file`, if there is such a file. It is among `tenants`.
    pub of_token_file: Option<Arc<Tenant>>,
    /// Indices of `tenants`.
    by_credential: HashMap<Credential, usize>,
}

impl Directory {
    pub fn is_empty(&self) -> bool {
        self.by_credential.is_empty()
    }

    pub fn by_token(&self, digest: TokenDigest) -> Option<&Arc<Tenant>> {
        self.find(&Credential::Token(digest))
    }

    pub fn by_certificate_name(&self, name: &str) -> Option<&Arc<Tenant>> {
        self.find(&Credential::certificate_name(name))
    }

    fn find(&self, credential: &Credential) -> Option<&Arc<Tenant>> {
        self.by_credential
            .get(credential)
            .map(|&index| &self.tenants[index])
    }
}

/// Makes a directory of each version of the file, and checks it against the server's other
/// settings.
pub(crate) struct DirectoryLoader {
    engine: Engine,
    readers: SharedReaders,
    recent: RecentTenants,
    source_names: Vec<String>,
    has_client_ca: bool,
    /// Each tenant's usage, by name. A tenant that leaves the file and returns finds its open calls
    /// still counted.
    usages: Mutex<HashMap<String, Arc<TenantUsage>>>,
}

impl DirectoryLoader {
    pub fn new(
        engine: Engine,
        readers: SharedReaders,
        source_names: Vec<String>,
        has_client_ca: bool,
    ) -> Self {
        Self {
            engine,
            readers,
            recent: RecentTenants::default(),
            source_names,
            has_client_ca,
            usages: Mutex::default(),
        }
    }

    /// A file that is refused changes nothing.
    pub fn read(&self, file: &[u8], token_file: Option<&Tokens>) -> Result<Directory, String> {
        let text = String::from_utf8_lossy(file);
        let entries = file::parse(&text).map_err(|mistake| mistake.explain(&text))?;
        let by_credential = self
            .check(&entries, token_file)
            .and_then(|()| owners(&entries, &text))
            .map_err(|mistake| mistake.explain(&text))?;
        let of_token_file = token_file.map(|_| {
            self.tenant(TenantEntry {
                name: TOKEN_FILE_TENANT.into(),
                ..TenantEntry::default()
            })
        });
        let named = entries.into_iter().map(|entry| self.tenant(entry));
        Ok(Directory {
            tenants: named.chain(of_token_file.clone()).collect(),
            of_token_file,
            by_credential,
        })
    }

    /// Checks the file against the server's other settings.
    fn check(&self, entries: &[TenantEntry], token_file: Option<&Tokens>) -> Result<(), Mistake> {
        let mut sources = entries.iter().flat_map(|entry| &entry.sources);
        if let Some(source) = sources.find(|name| !self.source_names.contains(name.get_ref())) {
            let choices = match &self.source_names[..] {
                [] => "the server was started without --source".into(),
                names => format!("choose {}", names.join(", ")),
            };
            let cause = format!("unknown source {}; {choices}", Quoted(source.get_ref()));
            return Err(Mistake(source.span(), cause));
        }
        for credential in entries.iter().flat_map(|entry| &entry.credentials) {
            let cause = match credential.get_ref() {
                Credential::Token(digest)
                    if token_file.is_some_and(|tokens| tokens.contains(digest)) =>
                {
                    "this token is in --token-file too, whose callers are another tenant"
                }
                Credential::CertificateName(_) if !self.has_client_ca => {
                    "certificate_names need --tls-client-ca"
                }
                _ => continue,
            };
            return Err(Mistake(credential.span(), cause.into()));
        }
        Ok(())
    }

    fn tenant(&self, entry: TenantEntry) -> Arc<Tenant> {
        let start = |name: &String| {
            Arc::new(TenantUsage::new(
                name,
                self.engine.add_tenant(),
                self.readers.half(),
                Turns::new(self.recent.clone()),
            ))
        };
        let usage = self
            .usages
            .lock()
            .entry(entry.name)
            .or_insert_with_key(start)
            .clone();
        usage.throttle.set_rate(entry.max_bytes_per_second);
        // A reader waits for the rate with its data in hand, so a slow tenant would keep them from others.
        let readers = match entry.max_bytes_per_second {
            Some(rate) => usage.readers.at_most(rate as usize / READER_BYTES),
            None => usage.readers.clone(),
        };
        Arc::new(Tenant {
            readers,
            max_streams: entry.max_streams,
            sources: entry
                .sources
                .into_iter()
                .map(toml::Spanned::into_inner)
                .collect(),
            usage,
        })
    }
}

/// The index of each credential's entry.
fn owners(entries: &[TenantEntry], text: &str) -> Result<HashMap<Credential, usize>, Mistake> {
    let mut credentials: Vec<_> = entries
        .iter()
        .enumerate()
        .flat_map(|(index, entry)| {
            entry
                .credentials
                .iter()
                .map(move |credential| (index, credential))
        })
        .collect();
    credentials.sort_by_key(|(_, credential)| credential.span().start);
    let mut owners = HashMap::new();
    for (index, credential) in credentials {
        let (owner, span) = owners
            .entry(credential.get_ref())
            .or_insert((index, credential.span()));
        if *owner != index {
            let name = &entries[*owner].name;
            let line = file::line_of(span, text);
            let cause = format!("this credential is also tenant {name}'s, on line {line}");
            return Err(Mistake(credential.span(), cause));
        }
    }
    let owned = owners
        .into_iter()
        .map(|(credential, (index, _))| (credential.clone(), index));
    Ok(owned.collect())
}
