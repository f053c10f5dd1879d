//! The admin's and the viewer's tokens.

use std::path::PathBuf;

use clap::Args;
use groundswell_rpc::{Gate, Token};

use crate::args::token;
use crate::{Failure, Outcome};

#[derive(Args)]
pub(crate) struct RoleTokenArgs {
    /// The token that also lets a client change graphs, start and stop boards, and take backups
    #[arg(
        long,
        env = "GROUNDSWELL_ADMIN_TOKEN",
        value_name = "TOKEN",
        hide_env_values = true,
        help_heading = "Security"
    )]
    admin_token: Option<String>,

    /// A file that holds the admin token
    #[arg(long, env = "GROUNDSWELL_ADMIN_TOKEN_FILE", value_name = "FILE", help_heading = "Security")]
    admin_token_file: Option<PathBuf>,

    /// A token that can only read boards
    #[arg(
        long,
        env = "GROUNDSWELL_VIEWER_TOKEN",
        value_name = "TOKEN",
        hide_env_values = true,
        help_heading = "Security"
    )]
    viewer_token: Option<String>,

    /// A file that holds the viewer token
    #[arg(long, env = "GROUNDSWELL_VIEWER_TOKEN_FILE", value_name = "FILE", help_heading = "Security")]
    viewer_token_file: Option<PathBuf>,
}

impl RoleTokenArgs {
    pub(crate) fn gate(&self, client: Option<Token>) -> Outcome<Gate> {
        let admin = token(&self.admin_token, &self.admin_token_file)?;
        let gate = Gate { client, admin, viewer: token(&self.viewer_token, &self.viewer_token_file)? };
        let is_viewers =
            |token: &Token| gate.viewer.as_ref().is_some_and(|viewer| viewer.secret() == token.secret());
        if gate.client.iter().chain(&gate.admin).any(is_viewers) {
            return Err(Failure::wrong_call(
                "the viewer token must differ from the others, or it could change things",
            ));
        }
        Ok(gate)
    }
}
