// Frame rate, latency and tracking time, averaged over the last second.

const WINDOW = 1000; // ms

let samples = [];

/** Notes a tracked frame: when it was taken, and the server's milliseconds on all its targets. */
export function record(taken, cost) {
  const now = performance.now();
  samples.push({ now, latency: now - taken, cost });
}

setInterval(() => {
  samples = samples.filter(({ now }) => performance.now() - now < WINDOW);
  const mean = (name) => samples.reduce((sum, sample) => sum + sample[name], 0) / samples.length;
  const show = (id, value) => { document.getElementById(id).textContent = samples.length > 1 ? value() : "–"; };
  show("rate", () => (1000 * (samples.length - 1) / (samples.at(-1).now - samples[0].now)).toFixed(0));
  show("latency", () => mean("latency").toFixed(0));
  show("cost", () => mean("cost").toFixed(2));
}, WINDOW / 4);
