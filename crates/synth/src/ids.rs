//! User ids: sparse, distinct, and telling nothing of a user's place in the network.

use crate::output::push_number;
use crate::popularity::User;
use crate::rng::{Rng, Stream};
use crate::{IdStyle, World};

pub struct Ids {
    style: IdStyle,
    key: u64,
}

impl Ids {
    pub fn new(world: &World) -> Ids {
        Ids { style: world.ids, key: Rng::new(world.seed, Stream::Ids).bits() }
    }

    #[inline]
    pub fn push(&self, user: User, text: &mut Vec<u8>) {
        let keyed = u64::from(user) ^ self.key;
        match self.style {
            IdStyle::TenDigit => push_digits::<10>(10u64.pow(9) + permute(keyed, 33), text),
            IdStyle::NineteenDigit => push_number(10u64.pow(18) + permute(keyed, 62), text),
            IdStyle::Did => {
                const BASE32: &[u8; 32] = b"abcdefghijklmnopqrstuvwxyz234567";
                text.extend_from_slice(b"did:plc:");
                for half in [permute(keyed, 60), permute(!keyed, 60)] {
                    text.extend((0..12).map(|place| BASE32[(half >> (5 * place)) as usize % 32]));
                }
            }
        }
    }
}

/// A known length makes the copy two moves instead of a call.
#[inline]
fn push_digits<const LENGTH: usize>(number: u64, text: &mut Vec<u8>) {
    text.extend_from_slice(&itoa::Buffer::new().format(number).as_bytes()[..LENGTH]);
}

/// Scrambles the low `width` bits. Every step can be undone, so distinct users get distinct ids.
#[inline]
fn permute(mut bits: u64, width: u32) -> u64 {
    let mask = (1 << width) - 1;
    for odd in [0xff51_afd7_ed55_8ccd, 0xc4ce_b9fe_1a85_ec53] {
        bits = bits.wrapping_mul(odd) & mask;
        bits ^= bits >> (width / 2);
    }
    bits
}
