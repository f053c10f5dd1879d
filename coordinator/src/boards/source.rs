//! Follows a board's source on a thread of its own.

use groundswell_core::{Error, Progress};
use groundswell_input::Options;
use groundswell_source::{Batch, Event, Source};

use super::entry::{Change, Origin};
use super::request::{Mailbox, Request};

/// Sends the board all that comes after `cursor`, until `stop` is cancelled or the board has gone.
pub(super) fn follow(source: Source, cursor: String, options: Options, stop: Progress, mailbox: Mailbox) {
    let span = tracing::Span::current();
    let send = move |request| mailbox.blocking_send(request).map_err(|_| Error::Cancelled);
    std::thread::spawn(move || {
        let _entered = span.enter();
        let Err(error) = source.follow(&cursor, &options, &stop, &mut |event| send(request_for(event)));
        if error != Error::Cancelled {
            tracing::error!(%error, "cannot follow the source");
            send(Request::SourceState(format!("stopped: {error}"))).ok();
        }
    });
}

fn request_for(event: Event) -> Request {
    match event {
        Event::Posts(Batch { posts, tally, cursor }) => Request::Change(
            Change::Posts { posts, skipped: tally.bad_rows, origin: Origin::Source { cursor } },
            None,
        ),
        Event::Follows(events) => Request::Follows(events),
        Event::Gap { from, to } => Request::Change(Change::Gap { from, to }, None),
        Event::Connected { host } => {
            tracing::info!(host, "connected to the source");
            Request::SourceState(format!("connected to {host}"))
        }
        Event::Disconnected { cause } => {
            tracing::warn!(cause, "lost the source; reconnecting");
            Request::SourceState(format!("reconnecting: {cause}"))
        }
    }
}
