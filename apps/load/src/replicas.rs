//! Adds up the metrics of the replicas behind a balancer.
//!
//! They are read each second, so that one which is killed still counts for what it has done.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::future::join_all;
use reqwest::{Client, Url};
use tokio::runtime::{Builder, Runtime};

use crate::counters::{CountersReading, ServerCounters};

/// One that hangs must not hold up the next reading.
const FETCH_TIMEOUT: Duration = Duration::from_millis(800);
const FIRST_FETCH_TIMEOUT: Duration = Duration::from_secs(10);

/// The places of the replicas' metrics.
pub(crate) struct Replicas {
    runtime: Runtime,
    client: Client,
    urls: Vec<Url>,
}

/// What they have done for one backend since it began.
pub(crate) struct Meter<'a> {
    replicas: &'a Replicas,
    backend: &'a str,
    /// Each one's latest, and when that was taken.
    readings: Vec<Option<(CountersReading, Instant)>>,
    pub total: ServerCounters,
}

impl Replicas {
    /// Fails unless each address gives hashlane's metrics.
    pub fn find(addresses: &[String]) -> Result<Self> {
        let url_of = |address: &String| {
            let whole = if address.contains("://") {
                address.clone()
            } else {
                format!("http://{address}")
            };
            let mut url = Url::parse(&whole).with_context(|| format!("--metrics {address}"))?;
            if url.path() == "/" {
                url.set_path("metrics");
            }
            anyhow::Ok(url)
        };
        let replicas = Self {
            runtime: Builder::new_current_thread().enable_all().build()?,
            client: hashlane_storage::http_client().no_proxy().build()?,
            urls: addresses.iter().map(url_of).collect::<Result<_>>()?,
        };
        for (url, page) in replicas
            .urls
            .iter()
            .zip(replicas.pages(FIRST_FETCH_TIMEOUT))
        {
            let page = page.map_err(|error| {
                anyhow::anyhow!(
                    "--metrics {url}: {}",
                    anyhow::Error::from(error).root_cause()
                )
            })?;
            ensure!(
                CountersReading::parse(&page, "auto").is_some(),
                "--metrics {url}: these are not a hashlane server's"
            );
        }
        Ok(replicas)
    }

    fn pages(&self, time_limit: Duration) -> Vec<reqwest::Result<String>> {
        let fetch = async |url: &Url| {
            let reply = self
                .client
                .get(url.clone())
                .timeout(time_limit)
                .send()
                .await?;
            reply.error_for_status()?.text().await
        };
        self.runtime.block_on(join_all(self.urls.iter().map(fetch)))
    }

    pub fn meter<'a>(&'a self, backend: &'a str) -> Meter<'a> {
        let mut meter = Meter {
            replicas: self,
            backend,
            readings: self.urls.iter().map(|_| None).collect(),
            total: ServerCounters::default(),
        };
        meter.read();
        meter
    }
}

impl Meter<'_> {
    /// Returns how many cores have been busy since the last reading.
    pub fn read(&mut self) -> f64 {
        let now = Instant::now();
        let mut cores = 0.0;
        for (page, latest) in self
            .replicas
            .pages(FETCH_TIMEOUT)
            .into_iter()
            .zip(&mut self.readings)
        {
            let Some(reading) = page
                .ok()
                .and_then(|page| CountersReading::parse(&page, self.backend))
            else {
                continue;
            };
            if let Some((earlier, then)) = latest {
                // One that has been restarted has done all of its work since.
                let done = reading.since(earlier).unwrap_or(reading.counters);
                cores += done.cpu_seconds / (now - *then).as_secs_f64();
                self.total += done;
            }
            *latest = Some((reading, now));
        }
        cores
    }
}
