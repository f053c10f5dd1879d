//! The endpoint and the keys, from the usual `AWS_*` variables.
//!
//! Without keys, object_store asks the machine's metadata address for the machine's own. That hangs on a
//! laptop, and on a server it lends clients a role that nobody chose to lend, so it has to be asked for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{env, fmt};

use groundswell_core::{Error, Progress, Result};
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::list::{PaginatedListOptions, PaginatedListStore};
use object_store::{ClientConfigKey, ClientOptions, RetryConfig};

use crate::Address;
use crate::request::wait;
use crate::transport::{RETRY_FOR, Transport};

/// Set to `true`, it allows credentials from the machine or container.
const INSTANCE_CREDENTIALS: &str = "GROUNDSWELL_INSTANCE_CREDENTIALS";

/// The way to an S3 service.
#[derive(Clone, Default)]
pub struct Access {
    settings: HashMap<Key, String>,
    instance_credentials: bool,
    /// A client for each bucket used so far, which keeps its connections and credentials.
    clients: Arc<Mutex<HashMap<String, AmazonS3>>>,
}

impl Access {
    /// From this process's environment.
    pub fn from_env() -> Access {
        let text =
            env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Access::from_variables(text)
    }

    /// From the given environment variables. Empty ones count as unset.
    pub fn from_variables(variables: impl IntoIterator<Item = (String, String)>) -> Access {
        let mut access = Access::default();
        for (name, value) in variables {
            access.instance_credentials |= name == INSTANCE_CREDENTIALS && value == "true";
            if name.starts_with("AWS_")
                && !value.is_empty()
                && let Ok(key) = name.to_ascii_lowercase().parse()
            {
                access.settings.insert(key, value);
            }
        }
        access
    }

    pub(crate) fn connect(&self, address: &Address, progress: &Progress) -> Result<AmazonS3> {
        let clients = || self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients().get(&address.bucket) {
            return Ok(client.clone());
        }
        if !self.instance_credentials && !self.names_credentials() {
            return Err(Error::BadInput(format!(
                "there are no keys for {address}; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or \
                 AWS_SKIP_SIGNATURE=true for a public bucket, or {INSTANCE_CREDENTIALS}=true to use this \
                 machine's role"
            )));
        }
        groundswell_rpc::install_tls_provider();
        let client = self.client_in_region_of(address, progress)?;
        clients().insert(address.bucket.clone(), client.clone());
        Ok(client)
    }

    /// Tries a listing, whose refusal names the bucket's region if that is not the one that was asked.
    fn client_in_region_of(&self, address: &Address, progress: &Progress) -> Result<AmazonS3> {
        let transport = Transport::new(&address.bucket);
        let builder = self.builder().with_bucket_name(&address.bucket).with_http_connector(transport.clone());
        let build = |builder: AmazonS3Builder| {
            builder.build().map_err(|error| Error::BadInput(format!("check the AWS_* variables: {error}")))
        };
        let client = build(builder.clone())?;
        let one_key = PaginatedListOptions { max_keys: Some(1), ..PaginatedListOptions::default() };
        let listed = wait(address, progress, client.list_paginated(Some(address.key.as_ref()), one_key));
        match (transport.other_region(), listed) {
            (Some(region), _) => build(builder.with_region(region)),
            (None, Err(error)) if error == Error::Cancelled || transport.is_failing() => Err(error),
            // Keys that may not list can still be good for the job.
            (None, _) => Ok(client),
        }
    }

    /// The cases in which object_store never turns to a metadata address.
    fn names_credentials(&self) -> bool {
        let has = |key| self.settings.contains_key(&key);
        has(Key::AccessKeyId)
            || has(Key::SecretAccessKey)
            || (has(Key::WebIdentityTokenFile) && has(Key::RoleArn))
            || self.settings.get(&Key::SkipSignature).is_some_and(|value| value == "true")
    }

    fn builder(&self) -> AmazonS3Builder {
        // A slow line is no failure, but a silent one is.
        let timeouts =
            ClientOptions::new().with_timeout_disabled().with_read_timeout(Duration::from_secs(120));
        // Retries end at either limit, and the default count lasts about three seconds.
        let retries =
            RetryConfig { retry_timeout: RETRY_FOR, max_retries: usize::MAX, ..RetryConfig::default() };
        let mut builder = AmazonS3Builder::new()
            .with_client_options(timeouts)
            .with_retry(retries)
            // Objects are deleted one at a time, and some services have no call for deleting many.
            .with_disable_bulk_delete(true);
        let endpoint = self.settings.get(&Key::S3Endpoint).or(self.settings.get(&Key::Endpoint));
        if endpoint.is_some_and(|endpoint| endpoint.starts_with("http://")) {
            builder = builder.with_config(Key::Client(ClientConfigKey::AllowHttp), "true");
        }
        self.settings.iter().fold(builder, |builder, (key, value)| builder.with_config(*key, value))
    }
}

/// Shows which settings there are, and never their values.
impl fmt::Debug for Access {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_set().entries(self.settings.keys()).finish()
    }
}
