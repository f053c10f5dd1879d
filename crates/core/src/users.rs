//! Users by number, and sets of them.

/// A user's number in one loaded graph. No output depends on it.
pub type UserId = u32;

/// The geography of a user who has none.
pub const NO_GEOGRAPHY: u32 = u32::MAX;

/// A set of users, as a bitmap: bit `user % 8` of byte `user / 8`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UserSet(pub Vec<u8>);

impl UserSet {
    /// The users below `limit` for whom `belongs` holds.
    pub fn of(limit: u32, belongs: impl Fn(UserId) -> bool) -> Self {
        let mut bytes = vec![0; limit.div_ceil(8) as usize];
        for user in 0..limit {
            bytes[user as usize / 8] |= u8::from(belongs(user)) << (user % 8);
        }
        Self(bytes)
    }

    /// Whether `user` is in the set.
    #[inline]
    pub fn contains(&self, user: UserId) -> bool {
        self.0.get(user as usize / 8).is_some_and(|byte| byte >> (user % 8) & 1 == 1)
    }
}
