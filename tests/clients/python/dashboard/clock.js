// Runs before the page's own scripts. Timers of a second or more fire only when a test lets time
// pass, so nothing updates or gives up by itself, however slow the machine is.

{
  const real = {setTimeout, clearTimeout, now: performance.now.bind(performance)};
  const timers = new Map();
  let passed = 0;
  let lastId = 0;

  window.setTimeout = (action, delay) => {
    if (!(delay >= 1000)) return real.setTimeout.call(window, action, delay);
    timers.set(--lastId, {action, delay, due: passed + delay});
    return lastId;
  };
  window.clearTimeout = (id) => timers.delete(id) || real.clearTimeout.call(window, id);
  performance.now = () => real.now() + passed;

  window.fakeClock = {
    delays: () => [...timers.values()].map(({delay}) => delay / 1000),
    pass(seconds) {
      passed += 1000 * seconds;
      for (const [id, {action, due}] of [...timers]) {
        if (due <= passed && timers.delete(id)) action();
      }
    },
  };
}
