//! One owner for a piece of changing state: a handle, a bounded channel and a oneshot for each reply.

use tokio::sync::{mpsc, oneshot};

use crate::supervise;

type Request<State> = Box<dyn FnOnce(&mut State) + Send>;

/// Callers wait once this many requests are queued.
const MAILBOX: usize = 64;

/// A handle to a task that owns `State` and serves one request at a time. The task may block, as a
/// journal's flush does. It ends with its last handle. If it panics, the process is no longer live.
pub struct Actor<State>(mpsc::Sender<Request<State>>);

impl<State> Clone for Actor<State> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<State: Send + 'static> Actor<State> {
    /// Starts the task.
    pub fn spawn(mut state: State) -> Self {
        let (sender, mut mailbox) = mpsc::channel::<Request<State>>(MAILBOX);
        let task = tokio::task::spawn_blocking(move || {
            while let Some(request) = mailbox.blocking_recv() {
                request(&mut state);
            }
        });
        supervise(std::any::type_name::<State>(), task);
        Self(sender)
    }

    /// Has the task run `request` on its state. Once sent, it runs even if the caller goes away.
    pub async fn call<Reply: Send + 'static>(
        &self,
        request: impl FnOnce(&mut State) -> Reply + Send + 'static,
    ) -> Reply {
        let (reply, replied) = oneshot::channel();
        let request = Box::new(move |state: &mut State| drop(reply.send(request(state))));
        self.0.send(request).await.ok();
        replied.await.expect("an actor outlives its handles unless it panicked")
    }
}
