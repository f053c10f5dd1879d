//! Inputs from S3 buckets, and results published to them.
//!
//! An input is listed once, which pins each [`Object`] to a version, and every later read asks for that
//! version: an object replaced during a job fails the job instead of mixing two contents. A bucket cannot
//! rename a folder, so results are bracketed by markers: [`UNFINISHED`] is there before the first file
//! changes, and [`SUCCESS`] only after the last has arrived.
//!
//! Every call blocks, like a file's, and must not be made from async code.

mod access;
mod address;
mod key;
mod publish;
mod read;
mod request;
mod transport;

use groundswell_core::{Error, Progress, Result};
use object_store::aws::AmazonS3;

pub use access::Access;
pub use address::Address;
pub use publish::{Completeness, SUCCESS, UNFINISHED};
pub use read::{Object, Reader};

/// The buckets that a process may use, and the way into them. By default there are none.
#[derive(Clone, Debug, Default)]
pub struct Buckets {
    access: Access,
    allowed: Vec<Address>,
    allows_any: bool,
}

impl Buckets {
    /// For a user who brings their own keys.
    pub fn any(access: Access) -> Buckets {
        Buckets { access, allowed: Vec::new(), allows_any: true }
    }

    /// For a server that lends its keys to clients: only these buckets, or folders in them.
    pub fn only(allowed: Vec<Address>, access: Access) -> Buckets {
        Buckets { access, allowed, allows_any: false }
    }

    /// Fails unless the address may be used. It sends no request.
    pub fn permit(&self, address: &Address) -> Result<()> {
        if self.allows_any || self.allowed.iter().any(|folder| folder.contains(address)) {
            return Ok(());
        }
        Err(Error::Denied(format!(
            "{address} is not in a bucket that this coordinator may use; its operator can add one with \
             --allow-bucket"
        )))
    }

    fn connect(&self, address: &Address, progress: &Progress) -> Result<AmazonS3> {
        self.permit(address)?;
        self.access.connect(address, progress)
    }
}
