//! The users file.

use std::io::Write;

use groundswell_core::{Progress, Result};

use crate::ids::Ids;
use crate::network::Network;
use crate::output::{Output, PIECE_ROWS};
use crate::popularity::User;
use crate::rng::{Rng, Stream};
use crate::{World, names};

const SHARE_WITHOUT_GEOGRAPHY: f64 = 1.0 / 12.0;

pub fn write(world: &World, out: &mut (dyn Write + Send), progress: &Progress) -> Result<()> {
    let (network, ids) = (Network::new(world), Ids::new(world));
    let mut output = Output::begin("writing users", "user,geography", world.users, out, progress);
    output.add(world.users.div_ceil(PIECE_ROWS), |piece, text| {
        let mut rng = Rng::new(world.seed, Stream::Profiles).of(piece);
        let users = (piece * PIECE_ROWS) as User..world.users.min((piece + 1) * PIECE_ROWS) as User;
        for user in users.clone() {
            ids.push(user, text);
            text.push(b',');
            if !rng.chance(SHARE_WITHOUT_GEOGRAPHY) {
                names::push_geography(network.geography(user), text);
            }
            text.push(b'\n');
        }
        users.len()
    })?;
    output.finish()
}
