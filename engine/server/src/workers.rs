//! The threads that render, fed from a [`FairQueue`].

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

use tenon_value::Str;
use tokio::sync::oneshot;

use crate::queue::FairQueue;

/// Deep templates fit without growing it. Only the part that is used takes memory.
const STACK_BYTES: usize = 16 << 20;

/// How long a job waits for a busy worker before another is woken. Most jobs take far less, and a worker that
/// is already running does the next for a fraction of what waking one costs.
const PATIENCE: Duration = Duration::from_millis(1);

/// Why a job has no result.
#[derive(Debug, PartialEq, Eq)]
pub enum Failure {
    QueueFull,
    Panicked,
}

struct Job<T> {
    work: Box<dyn FnOnce() -> T + Send>,
    reply: oneshot::Sender<Result<T, Failure>>,
}

struct State<T> {
    queue: FairQueue<Job<T>>,
    /// The last to fall idle is woken first, while its caches are still warm.
    idle: Vec<Thread>,
    threads: usize,
}

/// Runs jobs. The threads live as long as the process.
pub struct Workers<T>(Arc<Mutex<State<T>>>);

impl<T: Send + 'static> Workers<T> {
    /// One tenant may keep every core busy. There are twice as many threads, so another's call still starts.
    pub fn start(cores: usize, max_queue: usize) -> io::Result<Self> {
        let (queue, threads) = (FairQueue::new(max_queue, cores), 2 * cores);
        let state = Arc::new(Mutex::new(State { queue, idle: Vec::new(), threads }));
        for _ in 0..threads {
            let workers = Self(Arc::clone(&state));
            thread::Builder::new()
                .name("worker".into())
                .stack_size(STACK_BYTES)
                .spawn(move || workers.work())?;
        }
        Ok(Self(state))
    }

    /// Queues a job at once. If the future is dropped before the job's turn, the job never runs.
    pub fn run<W>(
        &self,
        tenant: &Str,
        weight: usize,
        work: W,
    ) -> impl Future<Output = Result<T, Failure>> + use<T, W>
    where
        W: FnOnce() -> T + Send + 'static,
    {
        let (reply, mut result) = oneshot::channel();
        let mut state = self.state();
        let refused = state.queue.push(tenant, Job { work: Box::new(work), reply }, weight);
        let any_is_awake = state.idle.len() < state.threads;
        let patient = any_is_awake.then(|| Self(Arc::clone(&self.0)));
        if any_is_awake {
            drop(state)
        } else {
            Self::wake_if_needed(state)
        }
        refused.into_iter().for_each(|job| _ = job.reply.send(Err(Failure::QueueFull)));
        async move {
            if let Some(workers) = patient {
                match tokio::time::timeout(PATIENCE, &mut result).await {
                    Ok(answer) => return answer.unwrap_or(Err(Failure::Panicked)),
                    Err(_) => Self::wake_if_needed(workers.state()),
                }
            }
            result.await.unwrap_or(Err(Failure::Panicked))
        }
    }

    /// How many jobs wait, and how many run.
    pub fn load(&self) -> (usize, usize) {
        self.state().queue.load()
    }

    fn state(&self) -> MutexGuard<'_, State<T>> {
        // Jobs never run under the lock, so their panics cannot leave the state half changed.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wake_if_needed(mut state: MutexGuard<'_, State<T>>) {
        let sleeper = state.queue.has_runnable().then(|| state.idle.pop()).flatten();
        drop(state);
        sleeper.iter().for_each(Thread::unpark);
    }

    fn work(&self) -> ! {
        let (me, mut finished) = (thread::current(), None);
        loop {
            let mut state = self.state();
            if let Some(tenant) = finished.take() {
                state.queue.finish(&tenant);
            }
            // Parking may end for no reason, and then this thread is still listed.
            state.idle.retain(|thread| thread.id() != me.id());
            let Some((tenant, Job { work, reply })) = state.queue.pop() else {
                state.idle.push(me.clone());
                drop(state);
                thread::park();
                continue;
            };
            drop(state);
            if !reply.is_closed() {
                _ = reply.send(catch_unwind(AssertUnwindSafe(work)).map_err(|_| Failure::Panicked));
            }
            finished = Some(tenant);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn a_panic_costs_one_job() {
        let workers = Workers::start(1, 10).unwrap();
        for _ in 0..5 {
            assert_eq!(workers.run(&"a".into(), 1, || panic!("on purpose")).await, Err(Failure::Panicked));
        }
        assert_eq!(workers.run(&"a".into(), 1, || 7).await, Ok(7));
    }

    #[tokio::test]
    async fn a_tenant_that_is_stuck_holds_up_only_itself() {
        let (workers, stuck) = (Workers::start(1, 2).unwrap(), Str::from("stuck"));
        let ((started, has_started), (release, released)) = (mpsc::channel(), mpsc::channel());
        let first = workers.run(&stuck, 1, move || started.send(()).ok().and_then(|()| released.recv().ok()));
        has_started.recv().unwrap();
        let [second, third, fourth] = [2, 3, 4].map(|number| workers.run(&stuck, 1, move || Some(number)));

        assert_eq!(fourth.await, Err(Failure::QueueFull));
        assert_eq!(workers.run(&"other".into(), 1, || Some(5)).await, Ok(Some(5)));
        assert_eq!(third.await, Err(Failure::QueueFull));
        release.send(1).unwrap();
        assert_eq!((first.await, second.await), (Ok(Some(1)), Ok(Some(2))));
    }
}
