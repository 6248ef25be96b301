const TICK_MILLISECONDS = 500;

/**
 * Like `setTimeout`, but time in which this thread is blocked hardly counts: what is awaited could not have been
 * noticed then. Returns a function that cancels it.
 */
export function startTimeout(expire: () => void, milliseconds: number): () => void {
  let left = milliseconds;
  const timer = setInterval(() => {
    left -= TICK_MILLISECONDS;
    if (left > 0) return;
    clearInterval(timer);
    expire();
  }, TICK_MILLISECONDS);
  return () => clearInterval(timer);
}
