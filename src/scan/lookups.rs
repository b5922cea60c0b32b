//! The questions that a plan waits for, asked side by side, so that one that hangs holds back no other.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::StreamExt;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use tokio::sync::{Notify, Semaphore};

const AT_ONCE: usize = 32;

pub type Question<V> = BoxFuture<'static, Result<V, String>>;

pub struct Lookups<K, V> {
    deadline: Duration,
    /// How long to wait for the rest once answers have stopped coming; `None` for as long as they take.
    patience: Option<Duration>,
    /// Told when a question that a plan had to go without gets its first answer.
    late: Arc<Notify>,
    slots: Arc<Semaphore>,
    state: Arc<Mutex<State<K, V>>>,
}

struct State<K, V> {
    answers: HashMap<K, Result<V, String>>,
    running: HashSet<K>,
    missed: HashSet<K>,
}

impl<K: Clone + Eq + Hash + Send + 'static, V: Clone + Send + 'static> Lookups<K, V> {
    pub fn new(deadline: Duration, patience: Option<Duration>, late: Arc<Notify>) -> Self {
        let state = State { answers: HashMap::new(), running: HashSet::new(), missed: HashSet::new() };
        Self { deadline, patience, late, slots: Arc::new(Semaphore::new(AT_ONCE)), state: Arc::new(Mutex::new(state)) }
    }

    /// The answers, in order. A question that is slow goes on, and its last answer stands in for it.
    pub async fn ask(&self, questions: Vec<(K, Question<V>)>) -> Vec<Result<V, String>> {
        let keys: Vec<K> = questions.iter().map(|(key, _)| key.clone()).collect();
        let mut tasks = FuturesUnordered::new();
        for (key, question) in questions {
            if self.state.lock().expect("no holder panics").running.insert(key.clone()) {
                tasks.push(tokio::spawn(self.answer(key, question)));
            }
        }
        // A question that is alone has nothing to hold back.
        let mut patience = self.patience.filter(|_| keys.len() > 1 && tasks.len() < keys.len());
        while let Ok(Some(_)) = tokio::time::timeout(patience.unwrap_or(Duration::MAX), tasks.next()).await {
            patience = self.patience;
        }
        let mut state = self.state.lock().expect("no holder panics");
        let answer = |key: K| {
            state.answers.get(&key).cloned().unwrap_or_else(|| {
                state.missed.insert(key);
                Err("no answer has come yet; a scan follows as soon as one does".into())
            })
        };
        keys.into_iter().map(answer).collect()
    }

    fn answer(&self, key: K, question: Question<V>) -> impl Future<Output = ()> + use<K, V> {
        let (state, slots, late, deadline) = (self.state.clone(), self.slots.clone(), self.late.clone(), self.deadline);
        async move {
            let _slot = slots.acquire().await;
            let answer =
                tokio::time::timeout(deadline, question).await.unwrap_or_else(|_| Err(super::overdue(deadline)));
            let mut state = state.lock().expect("no holder panics");
            state.running.remove(&key);
            if state.missed.remove(&key) && answer.is_ok() {
                late.notify_one();
            }
            state.answers.insert(key, answer);
        }
    }
}
