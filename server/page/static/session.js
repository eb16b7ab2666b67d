// The targets of one video, and the stream that follows them. A frame is shown
// when its result arrives, so an outline never trails the picture.

import * as figures from "./figures.js";
import { cornersOf } from "./stage.js";
import { Stream } from "./stream.js";
import { Target } from "./target.js";
import * as wire from "./wire.js";

const MAX_IN_FLIGHT = 4; // 30 fps over a round trip of up to 130 ms
const APPEARANCE_PERIOD = 500; // ms

export class Session {
  #stage;
  #host;
  #targets = new Map();
  #nextId = 0;
  #stream;
  #shown;
  #appearanceDue = 0;
  #correcting;

  /** host gives token() and config(), and hears changed(), refused(message) and ended(error). */
  constructor(stage, host) {
    this.#stage = stage;
    this.#host = host;
  }

  get size() { return this.#targets.size; }

  /** The target that the next box will correct, if any. */
  get correcting() { return this.#correcting; }

  get ready() { return (this.#stream?.inFlight ?? 0) < MAX_IN_FLIGHT; }

  /** Tracks and shows a new frame. */
  push(frame) {
    if (this.size === 0 && !this.#stream?.inFlight) {
      this.#show(frame);
      return;
    }
    const commands = [];
    if (frame.taken > this.#appearanceDue) {
      this.#appearanceDue = frame.taken + APPEARANCE_PERIOD;
      commands.push(...[...this.#targets.keys()].map(wire.appearance));
    }
    this.#connected().send(frame, commands);
  }

  /** Adds a target, or corrects one, on the frame that is on screen. */
  box(region) {
    const stream = this.#connected();
    let target = this.#correcting;
    if (target) {
      target.corners = cornersOf(region);
      stream.send(this.#shown, [wire.correct(target.id, region)]);
    } else {
      target = new Target(this.#nextId++, region, this.#host.config(), {
        onCorrect: () => this.#arm(this.#correcting === target ? null : target),
        onRemove: () => {
          this.#stream?.send(null, [wire.remove(target.id)]);
          this.#forget(target);
        },
      });
      this.#targets.set(target.id, target);
      stream.send(this.#shown, [wire.add(target.id, region, target.config), wire.appearance(target.id)]);
    }
    this.#arm(null);
    this.#show(this.#shown);
  }

  close() {
    this.#stream?.close();
    this.#targets.forEach((target) => target.remove());
  }

  /** Returns the stream. A new one starts each target afresh from its outline on screen. */
  #connected() {
    if (!this.#stream) {
      this.#stream = new Stream(this.#host.token(), (result, frame) => this.#take(result, frame), (error) => {
        this.#stream = null;
        this.#host.ended(error);
      });
      const adds = [...this.#targets.values()].map(({ id, region, config }) => wire.add(id, region, config));
      this.#targets.forEach((target) => { target.started = false; });
      if (adds.length > 0) this.#stream.send(this.#shown, adds);
    }
    return this.#stream;
  }

  #take(result, frame) {
    if (result.error) this.#host.refused(result.error.message);
    for (const estimate of result.estimates) this.#targets.get(estimate.target)?.update(estimate);
    for (const appearance of result.appearances) this.#targets.get(appearance.target)?.learned(appearance);
    for (const { target: id, error } of result.commandErrors) {
      const target = this.#targets.get(id);
      if (!target) continue;
      this.#host.refused(`Target ${id}: ${error.message}`);
      if (!target.started) this.#forget(target);
    }
    if (!frame || result.dropped) return;
    if (frame.taken > this.#shown.taken) {
      figures.record(frame.taken, result.estimates.reduce((sum, { trackMs }) => sum + trackMs, 0));
    }
    this.#show(frame);
    document.dispatchEvent(new CustomEvent("tracked", { detail: { frame, result } }));
  }

  #show(frame) {
    this.#shown = frame;
    this.#stage.show(frame.image, [...this.#targets.values()]);
  }

  #arm(chosen) {
    this.#correcting = chosen;
    this.#targets.forEach((target) => { target.correcting = target === chosen; });
    this.#host.changed();
  }

  #forget(target) {
    target.remove();
    this.#targets.delete(target.id);
    this.#arm(null);
    this.#show(this.#shown);
  }
}
