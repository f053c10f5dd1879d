//! What a board remembers beside its forecast. Its serialised form is part of the format of a board's checkpoint.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use groundswell_core::{Key, Micros};
use serde::{Deserialize, Serialize};

const NOTICES_KEPT: usize = 20;
const DIGESTS_KEPT: usize = 10_000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct BoardState {
    /// The source that the cursor belongs to, and whether its posts were made up.
    pub source: String,
    pub is_made_up: bool,
    pub cursor: String,
    /// When posts last came, by the clock.
    pub received_at: Option<Micros>,
    pub totals: Totals,
    /// Newest first.
    pub notices: VecDeque<Notice>,
    /// Without their `#`.
    pub hidden_hashtags: BTreeSet<String>,
    pub hidden_accounts: BTreeMap<Key, String>,
    /// The digests of the latest pushes.
    pub pushes: VecDeque<u128>,
    /// A hash of the model that was last given, so that it does not replace its successors at each restart.
    pub given_model: Option<[u8; 32]>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Totals {
    pub posts: u64,
    pub skipped: u64,
    pub repeated: u64,
    pub misdated: u64,
    pub hidden: u64,
    pub forgotten: u64,
    pub gaps: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Notice {
    pub time: Micros,
    pub kind: NoticeKind,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum NoticeKind {
    Gap,
    Memory,
    Graph,
}

impl BoardState {
    pub fn add_notice(&mut self, notice: Notice) {
        // The other kinds can come again and again, which must not push the gaps out.
        self.notices.retain(|earlier| earlier.kind != notice.kind || notice.kind == NoticeKind::Gap);
        self.notices.push_front(notice);
        self.notices.truncate(NOTICES_KEPT);
    }

    pub fn add_push(&mut self, digest: u128) {
        self.pushes.push_front(digest);
        self.pushes.truncate(DIGESTS_KEPT);
    }
}
