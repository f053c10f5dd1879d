//! Where a command runs: on a cluster, or in this process.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::BoolishValueParser;

use groundswell_rpc::{Connection, Dial, Tls, Token, is_loopback};
use tonic::transport::Uri;

use super::{read_file, token, values};
use crate::{Failure, Outcome};

/// Where a coordinator listens, and is looked for, by default.
pub(crate) const COORDINATOR_ADDRESS: &str = "127.0.0.1:7400";

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct ClusterArgs {
    /// The coordinator, as HOST:PORT, https://HOST:PORT or http://HOST:PORT
    #[arg(long, env = "GROUNDSWELL_COORDINATOR", value_name = "ADDR")]
    pub(crate) coordinator: Option<String>,

    /// The token to send to the coordinator
    #[arg(long, env = "GROUNDSWELL_TOKEN", hide_env_values = true)]
    token: Option<String>,

    /// A file that holds the token
    #[arg(long, env = "GROUNDSWELL_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,

    /// The authority that signed the coordinator's certificate, in PEM [default: those that the system trusts]
    #[arg(long, env = "GROUNDSWELL_TLS_CA", value_name = "FILE")]
    tls_ca: Option<PathBuf>,

    /// The name that its certificate is for [default: its host]
    #[arg(long, env = "GROUNDSWELL_TLS_NAME", value_name = "NAME")]
    tls_name: Option<String>,

    /// Do not use TLS, even to another machine
    #[arg(long, env = "GROUNDSWELL_INSECURE", value_parser = BoolishValueParser::new())]
    pub(crate) insecure: bool,

    /// How long to keep retrying after the connection to the coordinator is lost
    #[arg(long, env = "GROUNDSWELL_RECONNECT_FOR", value_name = "TIME", default_value = "5m", value_parser = values::duration)]
    pub(crate) reconnect_for: Duration,
}

#[derive(Args)]
pub(crate) struct TargetArgs {
    /// Workers to start in this process
    #[arg(long, value_name = "COUNT", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=64))]
    #[arg(help_heading = "Without a cluster")]
    pub(crate) workers: u8,

    /// The folder that keeps named graphs
    #[arg(long, value_name = "DIR", help_heading = "Without a cluster")]
    pub(crate) data: Option<PathBuf>,

    /// How much of the follows or posts to hold in memory; the rest spills to the temporary folder. Past it, `watch`
    /// forgets the quietest hashtags
    #[arg(long, env = "GROUNDSWELL_MEMORY", value_name = "SIZE", default_value = "2GiB", value_parser = values::memory)]
    #[arg(help_heading = "Without a cluster")]
    pub(crate) memory: usize,

    #[command(flatten)]
    pub(crate) cluster: ClusterArgs,
}

#[derive(Args)]
pub(crate) struct SubmitArgs {
    #[command(flatten)]
    pub(crate) target: TargetArgs,

    /// Makes the command safe to repeat: the same id and arguments give the same job
    #[arg(long, env = "GROUNDSWELL_REQUEST_ID", value_name = "ID", help_heading = "Cluster")]
    pub(crate) request_id: Option<String>,

    /// Print the job's id and leave it running, instead of waiting for its results
    #[arg(long, requires = "coordinator", help_heading = "Cluster")]
    pub(crate) detach: bool,
}

impl ClusterArgs {
    /// The coordinator's address as it was given, or else the default one of a local coordinator.
    pub(crate) fn address(&self) -> &str {
        self.coordinator.as_deref().unwrap_or(COORDINATOR_ADDRESS)
    }

    pub(crate) fn token(&self) -> Outcome<Option<Token>> {
        token(&self.token, &self.token_file)
    }

    /// A connection to the coordinator. A bare address means TLS unless it stays on this machine.
    pub(crate) fn connect(&self) -> Outcome<Connection> {
        let malformed =
            || Failure::wrong_call(format!("{:?} is not an address; write HOST:PORT", self.address()));
        let uri: Uri = self.address().parse().map_err(|_| malformed())?;
        let (authority, host) = uri.authority().zip(uri.host()).ok_or_else(malformed)?;
        let may_be_plain = self.insecure || is_loopback(host);
        let uses_tls = match uri.scheme_str() {
            Some("https") => true,
            Some("http") => false,
            Some(_) => return Err(malformed()),
            None => self.tls_ca.is_some() || !may_be_plain,
        };
        let token = self.token()?;
        if token.is_some() && !uses_tls && !may_be_plain {
            return Err(Failure::wrong_call(
                "the token would cross the network in the clear; use https://, or add --insecure",
            ));
        }
        let name = self.tls_name.as_deref().unwrap_or(host.trim_matches(['[', ']'])).into();
        let tls = Tls { authority: self.tls_ca.as_deref().map(read_file).transpose()?, name };
        let connection = Dial { tls: uses_tls.then_some(tls), token }.connect(authority.as_str());
        connection.map_err(|error| {
            Failure::wrong_call(format!("cannot set up a connection to {authority}: {error:?}"))
        })
    }
}
