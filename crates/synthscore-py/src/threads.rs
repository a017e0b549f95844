//! Work runs on a pool of threads, while the calling thread lets go of the GIL and hears signals.
//!
//! Nothing may use rayon's global pool: a forked child would wait for ever on its parent's threads.

use std::{
    collections::VecDeque,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    time::Duration,
};

use pyo3::{exceptions::PyRuntimeError, prelude::*};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Error;

const SIGNAL_POLL: Duration = Duration::from_millis(50);

/// Says no once Ctrl-C has been pressed.
pub type KeepGoing<'a> = &'a (dyn Fn() -> bool + Sync);

/// This process's pool. It is only looked up under the GIL, so no fork finds the lock taken.
fn pool(_: Python) -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let (mut held, process) =
        (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, pool)) = held.filter(|&(owner, _)| owner == process) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().thread_name(|_| "synthscore".into()).build();
    let pool = pool.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?;
    Ok(held.insert((process, Box::leak(pool.into()))).1)
}

/// Waits without the GIL. After an error the caller must still wait for the work to end.
fn receive<T: Send>(py: Python, result: &mut Receiver<T>) -> PyResult<T> {
    loop {
        py.check_signals()?;
        let waited = result.try_recv().or_else(|_| {
            let result = &mut *result;
            py.detach(move || result.recv_timeout(SIGNAL_POLL))
        });
        match waited {
            Ok(value) => return Ok(value),
            Err(RecvTimeoutError::Timeout) => {}
            // The scope raises the panic itself.
            Err(RecvTimeoutError::Disconnected) => return Err(PyRuntimeError::new_err("a panic")),
        }
    }
}

pub fn run<T: Send>(
    py: Python,
    work: impl FnOnce(KeepGoing) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let is_wanted = &AtomicBool::new(true);
    pool(py)?.in_place_scope(|scope| {
        let (sender, mut result) = mpsc::sync_channel(1);
        scope.spawn(move |_| drop(sender.send(work(&|| is_wanted.load(Relaxed)))));
        receive(py, &mut result).inspect_err(|_| {
            is_wanted.store(false, Relaxed);
            py.detach(move || drop(result.recv()));
        })?
    })
}

/// Runs `work` on each block, and hands the results to `take` in order, while later ones are made.
pub fn in_order<B: Send, R: Send>(
    py: Python,
    mut blocks: impl ExactSizeIterator<Item = B> + Send,
    work: impl Fn(B) -> R + Sync,
    mut take: impl FnMut(R) -> PyResult<()>,
) -> PyResult<()> {
    // Waking a thread would take longer than a few rows do.
    if blocks.len() <= 1 {
        return py.detach(|| blocks.next().map(&work)).map_or(Ok(()), take);
    }
    let (pool, work, is_wanted) = (pool(py)?, &work, &AtomicBool::new(true));
    pool.in_place_scope_fifo(|scope| {
        let mut under_way = VecDeque::new();
        loop {
            // Enough to last while another Python thread has the GIL.
            let room = 32 * pool.current_num_threads() - under_way.len();
            for block in blocks.by_ref().take(room) {
                let (sender, result) = mpsc::sync_channel(1);
                scope.spawn_fifo(move |_| {
                    drop(is_wanted.load(Relaxed).then(|| sender.send(work(block))));
                });
                under_way.push_back(result);
            }
            let Some(next) = under_way.front_mut() else { return Ok(()) };
            if let Err(error) = receive(py, next).and_then(&mut take) {
                is_wanted.store(false, Relaxed);
                py.detach(move || under_way.into_iter().for_each(|result| drop(result.recv())));
                return Err(error);
            }
            under_way.pop_front();
        }
    })
}
