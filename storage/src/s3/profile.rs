//! The profile in `~/.aws`, as the AWS CLI reads it. `aws-config` parses it and follows its roles.

use std::{
    env,
    error::Error,
    iter,
    sync::Arc,
    time::{Duration, SystemTime},
};

use async_trait::async_trait;
use aws_config::{
    Region,
    profile::{self, ProfileFileCredentialsProvider, ProfileSet},
    provider_config::ProviderConfig,
};
use aws_credential_types::{
    credential_fn::provide_credentials_fn,
    provider::{ProvideCredentials, error::CredentialsError},
};
use aws_runtime::env_config::{file::EnvConfigFiles, property::PropertiesKey};
use aws_smithy_runtime_api::client::{
    http::{HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn},
    orchestrator::{HttpRequest, HttpResponse},
    result::ConnectorError,
};
use aws_types::os_shim_internal::{Env, Fs};
use bytes::Bytes;
use futures_util::FutureExt;
use object_store::{CredentialProvider, aws::AwsCredential, client::HttpClient};
use tokio::sync::Mutex;

use crate::http::{
    fault::{Fault, of_request},
    transport::is_true,
};

/// Credentials are renewed this long before they expire, or halfway if they live less than twice that.
const RENEWAL_LEAD: Duration = Duration::from_secs(300);

/// The one that was chosen, or else that the variables select.
pub struct Profile(ProfileSet);

impl Profile {
    /// Without any files it has no settings.
    pub fn load(chosen: Option<&str>) -> Result<Self, String> {
        let named = chosen
            .map(String::from)
            .or_else(|| variable("AWS_PROFILE"))
            .or_else(|| variable("AWS_DEFAULT_PROFILE"));
        let chooser = chosen.map_or("AWS_PROFILE", |_| "the profile");
        let name = named.clone().unwrap_or("default".into());
        let files = EnvConfigFiles::default();
        let loaded =
            profile::load(&Fs::real(), &Env::real(), &files, Some(name.into())).now_or_never();
        let loaded = loaded.expect("it reads local files without waiting");
        let profiles = loaded.map_err(|error| in_full(&error))?;
        match named {
            Some(name) if profiles.get_profile(&name).is_none() => Err(format!(
                "{chooser} is {name}, and neither ~/.aws/config nor ~/.aws/credentials has that profile"
            )),
            _ => Ok(Self(profiles)),
        }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).filter(|value| !value.is_empty())
    }

    /// That of its `services` section for S3, or else its own.
    pub fn endpoint(&self) -> Option<&str> {
        let for_s3 = self.get("services").and_then(|services| {
            let section = PropertiesKey::builder()
                .section_key("services")
                .section_name(services);
            let key = section
                .property_name("s3")
                .sub_property_name("endpoint_url");
            self.0.other_sections().get(&key.build().ok()?)
        });
        for_s3.map(String::as_str).or(self.get("endpoint_url"))
    }

    pub fn ignores_endpoints(&self) -> bool {
        let from_variable = variable("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS");
        let setting = from_variable
            .as_deref()
            .or(self.get("ignore_configured_endpoint_urls"));
        setting.is_some_and(is_true)
    }

    /// `None` if it has none. `http` reaches STS, for a role.
    pub fn credentials(
        &self,
        region: &str,
        http: HttpClient,
        may_ask_metadata: bool,
    ) -> Result<Option<ProfileCredentials>, String> {
        let name = self.0.selected_profile();
        let has_any = |keys: &[&str]| keys.iter().any(|key| self.get(key).is_some());
        if !has_any(&["aws_access_key_id", "credential_process", "role_arn"]) {
            return match has_any(&["sso_session", "sso_start_url", "login_session"]) {
                false => Ok(None),
                true => Err(format!(
                    "profile {name} signs in through the AWS CLI; use another that has \
                     `credential_process = aws configure export-credentials --profile {name}`"
                )),
            };
        }
        let config = ProviderConfig::without_region()
            .with_region(Some(Region::new(region.to_owned())))
            .with_http_client(http_client_fn(move |_, _| {
                SharedHttpConnector::new(Sender(http.clone()))
            }));
        let mut builder = ProfileFileCredentialsProvider::builder()
            .configure(&config)
            .profile_name(name);
        if !may_ask_metadata {
            let refuse = || async {
                Err(CredentialsError::invalid_configuration(
                    "its credential_source is a metadata service, which needs --instance-credentials",
                ))
            };
            for source in ["Ec2InstanceMetadata", "EcsContainer"] {
                builder = builder.with_custom_provider(source, provide_credentials_fn(refuse));
            }
        }
        Ok(Some(ProfileCredentials {
            provider: builder.build(),
            profile: name.into(),
            latest: Mutex::default(),
        }))
    }
}

/// An empty one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

#[derive(Debug)]
pub struct ProfileCredentials {
    provider: ProfileFileCredentialsProvider,
    profile: String,
    /// With the time at which they are to be renewed.
    latest: Mutex<Option<(Arc<AwsCredential>, Option<SystemTime>)>>,
}

#[async_trait]
impl CredentialProvider for ProfileCredentials {
    type Credential = AwsCredential;

    async fn get_credential(&self) -> object_store::Result<Arc<AwsCredential>> {
        let mut latest = self.latest.lock().await;
        if let Some((credential, renewal)) = &*latest
            && renewal.is_none_or(|time| time > SystemTime::now())
        {
            return Ok(credential.clone());
        }
        let given = self.provider.provide_credentials().await.map_err(|error| {
            let words = format!(
                "profile {} gives no credentials: {}",
                self.profile,
                in_full(&error)
            );
            of_request(Fault::NoCredentials(words))
        })?;
        let renewal = given.expiry().map(|expiry| {
            let life = expiry.duration_since(SystemTime::now()).unwrap_or_default();
            expiry - RENEWAL_LEAD.min(life / 2)
        });
        let credential = Arc::new(AwsCredential {
            key_id: given.access_key_id().into(),
            secret_key: given.secret_access_key().into(),
            token: given.session_token().map(Into::into),
        });
        *latest = Some((credential.clone(), renewal));
        Ok(credential)
    }
}

/// Sends the requests of `aws-config`, which then needs no HTTP client of its own.
#[derive(Debug)]
struct Sender(HttpClient);

impl HttpConnector for Sender {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let client = self.0.clone();
        HttpConnectorFuture::new(
            async move { send(client, request).await.map_err(ConnectorError::io) },
        )
    }
}

async fn send(
    client: HttpClient,
    request: HttpRequest,
) -> Result<HttpResponse, Box<dyn Error + Send + Sync>> {
    let request = request.try_into_http1x()?;
    let request =
        request.map(|body| Bytes::copy_from_slice(body.bytes().unwrap_or_default()).into());
    let (head, body) = client.execute(request).await?.into_parts();
    Ok(http::Response::from_parts(head, body.bytes().await?.into()).try_into()?)
}

/// The SDK's outer errors say only that something failed.
fn in_full(error: &(dyn Error + 'static)) -> String {
    let causes = iter::successors(Some(error), |&error| error.source());
    let mut words: Vec<_> = causes
        .map(|cause| cause.to_string().trim().to_owned())
        .collect();
    words.dedup();
    words.join(": ")
}
