//! Keeps the roster in step with what the workers' names resolve to.

use std::collections::BTreeSet;
use std::time::Duration;

use futures::future::join_all;
use groundswell_rpc::{Connection, Dial, Tls, Token, supervise};

use super::view::{Health, Member, View};
use super::{Roster, reconcile};
use crate::Workers;

const LOOK_UP_EVERY: Duration = Duration::from_secs(2);
const LOOK_UP_TIMEOUT: Duration = Duration::from_secs(10);

struct NewWorker {
    address: String,
    /// The `HOST:PORT` that resolved to the address.
    name: String,
    connection: Connection,
}

/// Puts embedded workers on the roster, or starts the task that looks up remote ones.
pub(crate) async fn start_discovery(roster: Roster, workers: Workers) {
    match workers {
        Workers::Remote { names, tls, authority, token, .. } => {
            tracing::info!(identity = roster.identity.id, "looking for workers");
            supervise("worker discovery", tokio::spawn(discover(roster, names, tls, authority, token)));
        }
        Workers::Embedded(connections) => {
            let workers = connections.into_iter().enumerate().map(|(index, connection)| {
                let name = format!("embedded-{index}");
                NewWorker { address: name.clone(), name, connection }
            });
            add_workers(&roster, workers.collect()).await;
        }
    }
}

async fn discover(
    roster: Roster,
    names: Vec<String>,
    tls: bool,
    authority: Option<Vec<u8>>,
    token: Option<Token>,
) {
    loop {
        let mut new = Vec::new();
        for (name, addresses) in names.iter().zip(join_all(names.iter().map(|name| look_up(name))).await) {
            let host = name.rsplit_once(':').map_or("", |(host, _)| host).trim_matches(['[', ']']);
            let tls = tls.then(|| Tls { authority: authority.clone(), name: host.into() });
            let dial = Dial { tls, token: token.clone() };
            let dialled = addresses.and_then(|addresses| {
                for address in addresses.iter().filter(|it| !roster.view().members.contains_key(*it)) {
                    let connection = dial.clone().connect(address).map_err(|error| format!("{error:?}"))?;
                    new.push(NewWorker { address: address.clone(), name: name.clone(), connection });
                }
                Ok(addresses)
            });
            remove_workers(&roster, name.clone(), dialled).await;
        }
        add_workers(&roster, new).await;
        record_metrics(&roster);
        tokio::time::sleep(LOOK_UP_EVERY).await;
    }
}

async fn look_up(name: &str) -> Result<BTreeSet<String>, String> {
    match tokio::time::timeout(LOOK_UP_TIMEOUT, tokio::net::lookup_host(name)).await {
        Ok(Ok(addresses)) => Ok(addresses.map(|address| address.to_string()).collect()),
        Ok(Err(error)) => Err(error.to_string()),
        Err(_) => Err("looking up its name timed out".into()),
    }
}

/// Adds workers to the roster all at once, and starts a reconciler for each.
async fn add_workers(roster: &Roster, new: Vec<NewWorker>) {
    let handle = roster.clone();
    let add = move |view: &mut View| {
        for NewWorker { address, name, connection } in new {
            view.members.entry(address).or_insert_with_key(|address| {
                let member = Member::new(name, connection);
                let reconciler = tokio::spawn(reconcile::run(
                    handle.clone(),
                    address.clone(),
                    member.client.clone(),
                    member.wakeup.clone(),
                ));
                supervise("shard reconciler", reconciler);
                member
            });
        }
    };
    roster.update(add).await;
}

/// Forgets the workers that a name no longer stands for, once they have stopped answering. One that still
/// answers stays, so trouble with DNS takes no worker away.
async fn remove_workers(roster: &Roster, name: String, addresses: Result<BTreeSet<String>, String>) {
    let remove = move |view: &mut View| {
        let is_named =
            |address: &String| addresses.as_ref().is_ok_and(|addresses| addresses.contains(address));
        view.members.retain(|address, member| {
            member.name != name || is_named(address) || !member.is_down_for(view.grace)
        });
        match addresses {
            Err(cause) if view.members.values().all(|member| member.name != name) => {
                view.unresolved.insert(name, cause)
            }
            _ => view.unresolved.remove(&name),
        };
    };
    roster.update(remove).await;
}

fn record_metrics(roster: &Roster) {
    let in_use = roster.in_use.borrow().clone();
    let view = roster.view();
    let up = view.members.values().filter(|member| member.health == Health::Up).count();
    let unusable =
        in_use.iter().filter_map(std::sync::Weak::upgrade).filter(|stored| view.copies(stored) == 0);
    metrics::gauge!("groundswell_workers", "state" => "up").set(up as f64);
    metrics::gauge!("groundswell_workers", "state" => "down").set((view.size() - up) as f64);
    metrics::gauge!("groundswell_graphs_unusable").set(unusable.count() as f64);
}
