// Run by `go test ./client/interop`, which supplies the servers and the pictures.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { connect, ImageFormat, Method } from "eigentrack";

const frames = readdirSync(".").filter((name) => /^\d\d\.png$/.test(name)).sort().map((name) => readFileSync(name));
const [x, y, width, height] = process.env.BOX.split(",").map(Number);
const box = { x, y, width, height };

async function using(options, body) {
  const client = await connect(options);
  const stream = client.track();
  try {
    return await body(stream, client.matcher);
  } finally {
    stream.close();
    client.close();
  }
}

const poses = (options, pauseAt) => using(options, async (stream) => {
  stream.add(box);
  const results = [];
  for (const [i, frame] of frames.entries()) {
    if (i === pauseAt) await sleep(1600);
    results.push(await stream.update(frame));
  }
  return results.map(({ estimates }) => estimates[0].affine);
});

test("frames in flight together give the same poses", async () => {
  const results = await using({}, (stream) => {
    stream.add(box);
    return Promise.all(frames.map((frame) => stream.update(frame)));
  });
  assert.deepEqual(results.map(({ estimates }) => estimates[0].affine), await poses());
});

test("an idle stream carries on", async () => {
  assert.deepEqual(await poses({ address: process.env.IMPATIENT_SERVER, pin: "" }, 8), await poses());
});

test("commands, raw pixels and refusals", () => using({}, async (stream) => {
  const data = Uint8Array.from({ length: 320 * 240 }, (_, i) => i * i % 251);
  const raw = { data, format: ImageFormat.GRAY8, width: 320, height: 240 };
  await assert.rejects(stream.update({ ...raw, format: ImageFormat.RGB }), { reason: "BAD_IMAGE" });
  stream.add({ ...box, width: 0 });
  await assert.rejects(stream.update(raw), { reason: "INVALID_ARGUMENT", field: /width/ });
  const target = stream.add(box);
  await stream.update(raw);
  stream.correct(target, { ...box, x: 20 });
  stream.attach(target, [{ x: 30, y: 90 }]);
  const [estimate] = (await stream.update(raw)).estimates;
  assert.deepEqual([estimate.box.x, estimate.points[0].x].map(Math.round), [20, 30]);
  stream.remove(target);
  assert.deepEqual((await stream.update(raw)).estimates, []);
}));

test("certificates and tokens", async () => {
  const address = process.env.MUTUAL_SERVER;
  await poses({ pin: "", ca: "state/cert.pem" });
  await poses({ address, cert: "client.pem", key: "client.pem" });
  await assert.rejects(poses({ address }), { name: "EigentrackError" });
  await assert.rejects(poses({ pin: "", ca: "client.pem" }), { reason: "UNAVAILABLE" });
  await assert.rejects(poses({ pin: "sha256:00" }), { reason: "UNAUTHENTICATED" });
  await assert.rejects(poses({ token: "wrong" }), { reason: "UNAUTHENTICATED" });
});

test("a model's life", () => using({}, async (_, matcher) => {
  const examples = Array(2).fill({ image: frames[0], labels: [{ region: box, className: "owl" }] });
  const settings = { method: Method.MEAN_TEMPLATE };
  assert.deepEqual((await matcher.train("first", examples, settings)).classes, ["owl"]);
  await assert.rejects(matcher.train("first", examples, settings), { reason: "ALREADY_EXISTS" });
  await assert.rejects(matcher.train("broken", [...examples, { patch: "no picture" }], settings), TypeError);
  await matcher.importModel("second", await matcher.exportModel("first"));
  await matcher.deleteModel("first");
  assert.deepEqual((await matcher.models()).map(({ name }) => name), ["second"]);
  const [match] = await matcher.find(frames[0], { model: "second" });
  assert.ok(Math.hypot(match.x - x - width / 2, match.y - y - height / 2) < 2);
  assert.equal((await matcher.classify(frames[0], "second", box))[0].className, "owl");
  await assert.rejects(matcher.find(frames[0], { model: "first" }), { reason: "NOT_FOUND" });
}));
