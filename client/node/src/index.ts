/** Client for the eigentrack video tracking and template matching server. */

export { Client, connect, type ConnectOptions } from "./client.js";
export { EigentrackError } from "./errors.js";
export { type Example, Matcher, type Pattern, type Search, type TrainSettings } from "./matcher.js";
export type { Picture } from "./picture.js";
export { Stream } from "./stream.js";

export { BankKind, FilterBank, Image, ImageFormat, Point, Reason, Region } from "./gen/eigentrack/v1/common.js";
export {
  ClassScore,
  Coding,
  Match,
  MatcherServiceClient,
  Method,
  ModelInfo,
  Selection,
  TrainOptions,
} from "./gen/eigentrack/v1/matcher.js";
export {
  Estimate,
  Preset,
  Result,
  TargetState,
  TrackerConfig,
  TrackerServiceClient,
} from "./gen/eigentrack/v1/tracker.js";
