//! Work that is spread over the cores, while one thread reads its input and writes its output.

use std::{collections::VecDeque, sync::mpsc, thread};

/// Runs `work` on rayon's threads for each item that `feed` submits, and hands the results to `take`
/// in the order of the items. Only a few items are under way at a time, which bounds memory.
///
/// `feed` and `take` run on the calling thread, which must not be one of rayon's.
pub fn in_order<T: Send, R: Send, E, F>(
    feed: impl FnOnce(&mut dyn FnMut(T) -> Result<(), E>) -> Result<F, E>,
    work: impl Fn(T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), E>,
) -> Result<F, E> {
    let (work, most) = (&work, 4 * rayon::current_num_threads());
    rayon::in_place_scope(|scope| {
        let mut under_way = VecDeque::new();
        let mut take_next = |result: mpsc::Receiver<R>| take(result.recv().expect("work panicked"));
        let fed = feed(&mut |item| {
            let (sender, result) = mpsc::sync_channel(1);
            // After an error, nobody waits for the result.
            scope.spawn(move |_| drop(sender.send(work(item))));
            under_way.push_back(result);
            under_way.drain(..under_way.len().saturating_sub(most)).try_for_each(&mut take_next)
        })?;
        under_way.into_iter().try_for_each(take_next).map(|()| fed)
    })
}

/// Runs `take` on a thread of its own for each item that `feed` submits, so that both go on at once.
/// `take` may block, and has ended by the time that this returns.
pub fn pipelined<T: Send, E: Send, F>(
    feed: impl FnOnce(&mut dyn FnMut(T) -> Result<(), E>) -> Result<F, E>,
    take: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<F, E> {
    thread::scope(|scope| {
        let (sender, items) = mpsc::sync_channel(2);
        let mut taker = Some(scope.spawn(|| items.into_iter().try_for_each(take)));
        let mut outcome = || taker.take().map_or(Ok(()), |it| it.join().expect("`take` panicked"));
        // The channel closes early only because `take` has failed.
        let fed = feed(&mut |item| sender.send(item).or_else(|_| outcome()));
        drop(sender);
        outcome().and(fed)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipeline_reports_a_failure_at_either_end() {
        let run = |fed: u32, refused: u32| {
            let mut sum = 0;
            let outcome = pipelined(
                |submit| {
                    (0..fed).try_for_each(submit).and(if fed == 7 { Err("feed") } else { Ok(fed) })
                },
                |number| (number != refused).then(|| sum += number).ok_or("take"),
            );
            (outcome, sum)
        };
        assert_eq!(run(5, 9), (Ok(5), 10));
        assert_eq!(run(7, 9), (Err("feed"), 21));
        assert_eq!(run(5, 4), (Err("take"), 6));
        assert_eq!(run(u32::MAX, 4), (Err("take"), 6));
    }

    #[test]
    fn results_keep_their_order_and_an_error_stops_the_feed() {
        let (mut fed, mut taken) = (0, Vec::new());
        let outcome = in_order(
            |submit| (0..100_000).inspect(|_| fed += 1).try_for_each(submit),
            |number| 2 * number,
            |double| {
                taken.push(double);
                if double == 998 { Err("enough") } else { Ok(()) }
            },
        );
        assert_eq!(outcome, Err("enough"));
        assert_eq!(taken, Vec::from_iter((0..1000).step_by(2)));
        assert!(fed <= 501 + 4 * rayon::current_num_threads());
    }
}
