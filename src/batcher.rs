//! Serves many concurrent requests with one piece of work.

use tokio::sync::{mpsc, oneshot};

use crate::{Error, Result};

/// How many turns of the runtime a batch waits for more requests, at most and without getting any.
const MAX_TURNS: usize = 6;
const MAX_EMPTY_TURNS: usize = 2;

/// A queue whose worker takes whatever is waiting, all at once. There is no timer: a lone request is
/// served at once, and batches grow only because requests arrive while the process is at work.
pub struct Batcher<Request, Answer> {
    queue: mpsc::Sender<(Request, oneshot::Sender<Answer>)>,
}

impl<Request: Send + 'static, Answer: Send + 'static> Batcher<Request, Answer> {
    /// `work` answers up to `max` requests, in their order. It ends when the batcher is dropped.
    pub fn spawn<Work>(max: usize, work: impl Fn(Vec<Request>) -> Work + Send + 'static) -> Self
    where
        Work: Future<Output = Vec<Answer>> + Send + 'static,
    {
        let (queue, mut waiting) = mpsc::channel::<(_, oneshot::Sender<_>)>(4 * max);
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while waiting.recv_many(&mut batch, max).await > 0 {
                gather(&mut waiting, &mut batch, max).await;
                let wanted = batch.drain(..).filter(|(_, reply)| !reply.is_closed());
                let (requests, replies): (Vec<_>, Vec<_>) = wanted.unzip();
                // In a task of its own, a panic fails this batch and not every later one.
                let answers = tokio::spawn(work(requests)).await.unwrap_or_default();
                for (reply, answer) in replies.into_iter().zip(answers) {
                    let _ = reply.send(answer);
                }
            }
        });
        Self { queue }
    }

    pub async fn ask(&self, request: Request) -> Result<Answer> {
        let (reply, answer) = oneshot::channel();
        // If the queue is gone, so is `reply`, which the next line reports.
        let _ = self.queue.send((request, reply)).await;
        answer.await.map_err(Error::internal)
    }
}

impl<Request: Send + 'static, Answer: Send + 'static> Batcher<Request, Result<Answer>> {
    /// [`Batcher::spawn`], for work that fails as a whole. Each of its requests then gets the error.
    pub fn spawn_fallible<Work>(
        max: usize,
        work: impl Fn(Vec<Request>) -> Work + Send + 'static,
    ) -> Self
    where
        Work: Future<Output = Result<Vec<Answer>>> + Send + 'static,
    {
        Self::spawn(max, move |requests| {
            let (count, working) = (requests.len(), work(requests));
            async move {
                match working.await {
                    Ok(answers) => answers.into_iter().map(Ok).collect(),
                    Err(error) => (0..count).map(|_| Err(error.clone())).collect(),
                }
            }
        })
    }
}

/// Lets the requests join whose sockets are already readable. A turn takes microseconds unless the
/// processor is busy, which is when larger batches pay. Reading a request can take two turns.
async fn gather<T>(waiting: &mut mpsc::Receiver<T>, batch: &mut Vec<T>, max: usize) {
    let mut empty_turns = 0;
    for _ in 0..MAX_TURNS {
        if batch.len() == max || empty_turns == MAX_EMPTY_TURNS {
            return;
        }
        tokio::task::yield_now().await;
        let before = batch.len();
        batch.extend(std::iter::from_fn(|| waiting.try_recv().ok()).take(max - before));
        empty_turns = if batch.len() == before { empty_turns + 1 } else { 0 };
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;

    use super::*;

    /// For requests that each arrive after so many turns: the size of the batch that served each.
    async fn batch_sizes(turns: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let batcher = &Batcher::spawn(64, async |all: Vec<()>| vec![all.len(); all.len()]);
        let ask_after = async |turns| {
            for _ in 0..turns {
                tokio::task::yield_now().await;
            }
            batcher.ask(()).await.unwrap()
        };
        join_all(turns.into_iter().map(ask_after)).await
    }

    #[tokio::test]
    async fn requests_that_follow_closely_share_a_batch_but_cannot_keep_it_waiting() {
        assert_eq!(batch_sizes([0, 1, 2, 3, 20]).await, [4, 4, 4, 4, 1]);
        assert!(batch_sizes(0..40).await[0] <= MAX_TURNS + 2);
    }
}
