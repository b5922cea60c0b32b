//! The questions that a plan waits for, asked side by side, so that one that hangs holds back no other.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use futures::StreamExt;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use tokio::sync::{Notify, Semaphore};
use tokio::time::timeout;

use super::overdue;

const AT_ONCE: usize = 32;
const NO_ANSWER: &str = "no answer has come yet; a scan follows as soon as one does";

pub type Question<V> = BoxFuture<'static, Result<V, String>>;

pub struct Lookups<K, V> {
    deadline: Duration,
    /// How long to wait for the rest once answers have stopped coming; `None` for as long as they take.
    patience: Option<Duration>,
    /// Told when a question that a plan had to go without gets its first answer.
    late: Arc<Notify>,
    slots: Arc<Semaphore>,
    progress: Arc<Mutex<Progress<K, V>>>,
}

struct Progress<K, V> {
    /// The last answer to each question.
    answers: HashMap<K, Result<V, String>>,
    running: HashSet<K>,
    /// The questions that a plan went without.
    missed: HashSet<K>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}

impl<K: Clone + Eq + Hash + Send + 'static, V: Clone + Send + 'static> Lookups<K, V> {
    pub fn new(deadline: Duration, patience: Option<Duration>, late: Arc<Notify>) -> Self {
        let progress = Progress { answers: HashMap::new(), running: HashSet::new(), missed: HashSet::new() };
        let slots = Arc::new(Semaphore::new(AT_ONCE));
        Self { deadline, patience, late, slots, progress: Arc::new(Mutex::new(progress)) }
    }

    /// The answers, in order. A question that is slow goes on, and its last answer stands in for it.
    pub async fn ask(&self, questions: Vec<(K, Question<V>)>) -> Vec<Result<V, String>> {
        let keys: Vec<K> = questions.iter().map(|(key, _)| key.clone()).collect();
        let mut tasks = FuturesUnordered::new();
        for (key, question) in questions {
            let is_new = lock(&self.progress).running.insert(key.clone());
            if is_new {
                tasks.push(tokio::spawn(self.answer(key, question)));
            }
        }

        // Patience runs from the first answer, since a plan with none has nothing to go on with. If some question is
        // left over from an earlier plan, there has been such a wait already.
        let patience = self.patience.unwrap_or(Duration::MAX);
        let mut wait = if tasks.len() < keys.len() { patience } else { Duration::MAX };
        while let Ok(Some(_)) = timeout(wait, tasks.next()).await {
            wait = patience;
        }

        let mut progress = lock(&self.progress);
        let mut answers = Vec::new();
        for key in keys {
            if let Some(answer) = progress.answers.get(&key) {
                answers.push(answer.clone());
            } else {
                progress.missed.insert(key);
                answers.push(Err(NO_ANSWER.into()));
            }
        }
        answers
    }

    /// Waits for one answer, and records it, whether or not a plan is still waiting.
    fn answer(&self, key: K, question: Question<V>) -> impl Future<Output = ()> + use<K, V> {
        let progress = self.progress.clone();
        let slots = self.slots.clone();
        let late = self.late.clone();
        let deadline = self.deadline;
        async move {
            let _slot = slots.acquire().await;
            let answer = timeout(deadline, question).await.unwrap_or_else(|_| Err(overdue(deadline)));
            let mut progress = lock(&progress);
            progress.running.remove(&key);
            let was_missed = progress.missed.remove(&key);
            if was_missed && answer.is_ok() {
                late.notify_one();
            }
            progress.answers.insert(key, answer);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;
    use Reply::{Fails, Hangs, Quick, Slow};

    const PATIENCE: Duration = Duration::from_millis(100);
    const SLOW: Duration = Duration::from_millis(1000);
    const DEADLINE: Duration = Duration::from_millis(2000);

    /// How a question is answered.
    #[derive(Clone, Copy)]
    enum Reply {
        Quick(&'static str),
        Slow(&'static str),
        Fails,
        Hangs,
    }

    struct Case {
        name: &'static str,
        patience: Option<Duration>,
        /// Each plan's questions. A question's position is its key.
        plans: &'static [&'static [Reply]],
        /// What the last plan is told.
        answers: &'static [&'static str],
        /// A further plan is called for, once the slow answers are in.
        plans_again: bool,
    }

    const DAEMON: Case = Case { name: "", patience: Some(PATIENCE), plans: &[], answers: &[], plans_again: false };

    async fn reply(reply: Reply) -> Result<&'static str, String> {
        match reply {
            Quick(answer) => Ok(answer),
            Slow(answer) => {
                tokio::time::sleep(SLOW).await;
                Ok(answer)
            }
            Fails => Err("denied".into()),
            Hangs => std::future::pending().await,
        }
    }

    async fn check(case: &Case) {
        let late = Arc::new(Notify::new());
        let lookups = Lookups::new(DEADLINE, case.patience, late.clone());
        let mut answers = Vec::new();
        for plan in case.plans {
            answers = lookups.ask(plan.iter().map(|one| reply(*one).boxed()).enumerate().collect()).await;
        }
        let answers =
            Vec::from_iter(answers.iter().map(|answer| answer.clone().map_or_else(|error| error, str::to_owned)));
        assert_eq!(answers, case.answers, "{}", case.name);
        let plans_again = timeout(DEADLINE + PATIENCE, late.notified()).await.is_ok();
        assert_eq!(plans_again, case.plans_again, "{}", case.name);
    }

    #[tokio::test]
    async fn a_slow_question_holds_back_no_other() {
        let cases = [
            Case {
                name: "with no patience set, every answer is awaited, and they keep their order",
                patience: None,
                plans: &[&[Slow("a"), Quick("b"), Fails]],
                answers: &["a", "b", "denied"],
                ..DAEMON
            },
            Case {
                name: "the deadline ends a question",
                plans: &[&[Hangs]],
                answers: &["it was not read within 2s; raise scan.deadline"],
                ..DAEMON
            },
            Case { name: "the first answer is awaited", plans: &[&[Slow("a")]], answers: &["a"], ..DAEMON },
            Case {
                name: "a late answer calls for another plan",
                plans: &[&[Quick("a"), Slow("b")]],
                answers: &["a", NO_ANSWER],
                plans_again: true,
                ..DAEMON
            },
            Case {
                name: "a late failure does not",
                plans: &[&[Quick("a"), Hangs]],
                answers: &["a", NO_ANSWER],
                ..DAEMON
            },
            Case {
                name: "the last answer stands in",
                plans: &[&[Quick("a"), Quick("old")], &[Quick("b"), Slow("new")]],
                answers: &["b", "old"],
                ..DAEMON
            },
            Case {
                name: "a question that is still running is not asked twice",
                plans: &[&[Quick("a"), Hangs], &[Quick("b"), Quick("twice")]],
                answers: &["b", NO_ANSWER],
                ..DAEMON
            },
        ];
        futures::future::join_all(cases.iter().map(check)).await;
    }
}
