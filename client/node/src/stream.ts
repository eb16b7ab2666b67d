import type { ClientDuplexStream } from "@grpc/grpc-js";

import { EigentrackError, fromRefusal, translate } from "./errors.js";
import type { Point, Region } from "./gen/eigentrack/v1/common.js";
import {
  type Command,
  type DeepPartial,
  Mode,
  type Result,
  type SnapshotChunk,
  type TrackerConfig,
  TrackRequest,
  type TrackResponse,
} from "./gen/eigentrack/v1/tracker.js";
import { type Picture, toImage } from "./picture.js";

type Call = ClientDuplexStream<TrackRequest, TrackResponse>;

interface Pending {
  request: TrackRequest;
  resolve: (result: Result) => void;
  reject: (error: Error) => void;
}

/**
 * The targets of one video. `add`, `correct`, `attach` and `remove` take effect
 * on the next frame sent, and their coordinates are that frame's.
 */
export class Stream {
  readonly #open: () => Call;
  readonly #mode: Mode;
  readonly #pending: Pending[] = [];
  readonly #commands: DeepPartial<Command>[] = [];
  #call?: Call;
  #snapshot: SnapshotChunk[] = [];
  #failure?: Error;
  #nextTarget = 0;

  constructor(open: () => Call, live: boolean) {
    this.#open = open;
    this.#mode = live ? Mode.LIVE : Mode.RECORDED;
  }

  /** Starts a target, and returns its id. Its estimates carry the points along. */
  add(region: Partial<Region>, config?: DeepPartial<TrackerConfig>, points?: Point[]): number {
    this.#commands.push({ target: this.#nextTarget, add: { region, config, points } });
    return this.#nextTarget++;
  }

  /** Says where a target really is. */
  correct(target: number, region: Partial<Region>): void {
    this.#commands.push({ target, correct: { region } });
  }

  /** Replaces the points that a target carries. */
  attach(target: number, points: Point[]): void {
    this.#commands.push({ target, attach: { points } });
  }

  /** Stops tracking a target. */
  remove(target: number): void {
    this.#commands.push({ target, remove: {} });
  }

  /**
   * Tracks one frame, taken at the given time. Leave its bytes alone until the
   * promise settles. A few calls may be outstanding, to hide the round trip.
   * A refused frame or command rejects, and the stream goes on.
   */
  update(picture: Picture, seconds?: number): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      seconds ??= this.#mode === Mode.LIVE ? performance.now() / 1000 : undefined;
      const frame = { image: toImage(picture), timeNs: seconds === undefined ? undefined : Math.round(seconds * 1e9) };
      const request = TrackRequest.fromPartial({ frame, commands: this.#commands.splice(0), mode: this.#mode });
      const call = this.#call ?? this.#start();
      this.#pending.push({ request, resolve, reject });
      call.write(request);
    });
  }

  /** Ends the stream once the frames already sent have been answered. */
  close(): void {
    this.#failure ??= new EigentrackError("the stream is closed", "CANCELLED");
    this.#call?.end();
  }

  /** Opens a call, carrying on from the snapshot with which the server ended the last one, if any. */
  #start(): Call {
    const call = this.#call = this.#open();
    for (const resume of this.#snapshot.splice(0)) call.write(TrackRequest.fromPartial({ resume }));
    for (const { request } of this.#pending) call.write(request);
    call.on("data", ({ result, snapshot }: TrackResponse) => {
      if (snapshot) this.#snapshot.push(snapshot);
      if (!result) return;
      const refusal = result.error ?? result.commandErrors[0]?.error;
      const pending = this.#pending.shift();
      if (refusal) pending?.reject(fromRefusal(refusal));
      else pending?.resolve(result);
    });
    call.on("error", (failure) => {
      this.#call = undefined;
      if (this.#failure || !this.#snapshot.at(-1)?.last) {
        this.#failure = translate(failure);
        for (const { reject } of this.#pending.splice(0)) reject(this.#failure);
      } else if (this.#pending.length > 0) {
        this.#start();
      }
    });
    return call;
  }
}
