//! A bounded number of places for clients, which slow clients cannot keep from others.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::{Notify, Semaphore};
use tokio::time::sleep;

use super::client::Client;

/// How often one who waits looks for a slow client to turn out.
const PATIENCE: Duration = Duration::from_millis(100);

pub struct Room {
    places: usize,
    occupants: Mutex<Occupants>,
    vacated: Notify,
    queue: Semaphore,
    queue_is_full: Notify,
}

#[derive(Default)]
struct Occupants {
    by_arrival: BTreeMap<u64, Client>,
    arrivals: u64,
}

/// Given up when it is dropped.
pub struct Place {
    room: Arc<Room>,
    arrival: u64,
}

impl Room {
    pub fn new(places: usize, most_waiting: usize) -> Arc<Self> {
        Arc::new(Self {
            places,
            occupants: Mutex::default(),
            vacated: Notify::new(),
            queue: Semaphore::new(most_waiting),
            queue_is_full: Notify::new(),
        })
    }

    fn occupants(&self) -> MutexGuard<'_, Occupants> {
        self.occupants.lock().expect("no holder panics")
    }

    /// Waits for a place. The newest to wait goes first, so a crowd that reads nothing holds up no one who comes after
    /// it. When too many wait, the one who has waited longest gets `None`.
    pub async fn enter(self: &Arc<Self>, client: &Client) -> Option<Place> {
        if let Some(place) = self.take_free_place(client) {
            return Some(place);
        }
        if self.queue.available_permits() == 0 {
            self.queue_is_full.notify_one();
        }
        let _waiting = self.queue.acquire().await;
        tokio::select! {
            biased;
            place = self.wait_for_place(client) => Some(place),
            () = self.queue_is_full.notified() => None,
        }
    }

    async fn wait_for_place(self: &Arc<Self>, client: &Client) -> Place {
        let mut vacated = pin!(self.vacated.notified());
        loop {
            tokio::select! {
                () = &mut vacated => vacated.set(self.vacated.notified()),
                () = sleep(PATIENCE) => {
                    if self.occupants().by_arrival.len() == self.places {
                        self.turn_out_a_slow_client();
                        continue;
                    }
                }
            }
            if let Some(place) = self.take_free_place(client) {
                return place;
            }
        }
    }

    fn take_free_place(self: &Arc<Self>, client: &Client) -> Option<Place> {
        let mut occupants = self.occupants();
        if occupants.by_arrival.len() == self.places {
            return None;
        }
        occupants.arrivals += 1;
        let arrival = occupants.arrivals;
        occupants.by_arrival.insert(arrival, client.clone());
        Some(Place { room: self.clone(), arrival })
    }

    fn turn_out_a_slow_client(&self) {
        if let Some(slow) = self.occupants().by_arrival.values().find(|client| client.is_slow()) {
            slow.hang_up();
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.room.occupants().by_arrival.remove(&self.arrival);
        self.room.vacated.notify_last();
    }
}
