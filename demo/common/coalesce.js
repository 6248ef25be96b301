/**
 * Makes a function that asks for `update` to run. Events can come faster than a model runs, so runs never
 * overlap, and one queued run serves all the requests before it.
 * @param {() => Promise<void>} update
 * @param {(error: unknown) => void} onError
 */
export function coalesce(update, onError) {
  let running = Promise.resolve();
  let queued = false;
  return () => {
    if (queued) return;
    queued = true;
    running = running
      .then(() => {
        queued = false;
        return update();
      })
      .catch(onError);
  };
}
