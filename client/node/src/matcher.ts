import type { Metadata } from "@grpc/grpc-js";

import { translate } from "./errors.js";
import type { Region } from "./gen/eigentrack/v1/common.js";
import {
  ClassifyRequest,
  type ClassifyResponse,
  type ClassScore,
  type DeepPartial,
  type ExportModelResponse,
  FindRequest,
  type FindResponse,
  ImportModelRequest,
  type ImportModelResponse,
  type Label,
  type ListModelsResponse,
  type Match,
  type MatcherServiceClient,
  type ModelInfo,
  type TrainOptions,
  type TrainProgress,
  TrainRequest,
  type TrainResponse,
} from "./gen/eigentrack/v1/matcher.js";
import { type Picture, toImage } from "./picture.js";

const CHUNK_BYTES = 1 << 20;

/** One picture of a pattern, whose mask's black pixels are ignored, or a stored model's name. */
export type Pattern = { template: Picture; mask?: Picture } | { model: string };

/** The ranges and limits of a search. */
export type Search = DeepPartial<Pick<FindRequest, "angles" | "scales" | "region" | "threshold" | "maxMatches">>;

/** A picture of one pattern and nothing else, or a whole image with every occurrence labelled. */
export type Example = { patch: Picture; className?: string } | { image: Picture; labels: DeepPartial<Label>[] };

/** How to train. */
export interface TrainSettings extends DeepPartial<TrainOptions> {
  /** Whether a stored model of the same name may be replaced. */
  replace?: boolean;
  onProgress?: (progress: TrainProgress) => void;
}

/** The matcher service. */
export class Matcher {
  readonly #stub: MatcherServiceClient;
  readonly #metadata: Metadata;

  constructor(stub: MatcherServiceClient, metadata: Metadata) {
    this.#stub = stub;
    this.#metadata = metadata;
  }

  /** Returns a pattern's matches, best first; none if it is absent. */
  async find(scene: Picture, pattern: Pattern, search: Search = {}): Promise<Match[]> {
    const what = "model" in pattern
      ? { model: pattern.model }
      : { template: { image: toImage(pattern.template), mask: pattern.mask && toImage(pattern.mask) } };
    const request = FindRequest.fromPartial({ ...search, ...what, scene: toImage(scene) });
    const parts = await collect<FindResponse>(this.#stub.find(request, this.#metadata));
    return parts.flatMap(({ matches }) => matches);
  }

  /** Returns the score of a patch, or of a region of a picture, for each class, best first. */
  async classify(picture: Picture, model: string, region?: Partial<Region>): Promise<ClassScore[]> {
    const request = ClassifyRequest.fromPartial({ image: toImage(picture), model, region });
    return (await answer<ClassifyResponse>((done) => this.#stub.classify(request, this.#metadata, done))).classes;
  }

  /** Trains a model and stores it on the server. */
  async train(
    name: string,
    examples: Iterable<Example> | AsyncIterable<Example>,
    { replace, onProgress, ...options }: TrainSettings = {},
  ): Promise<ModelInfo> {
    if (!name) throw new TypeError("the model's name is empty; give the name to store it under");
    const call = this.#stub.train(this.#metadata);
    const trained = new Promise<ModelInfo>((resolve, reject) => {
      call.on("data", ({ progress, model }: TrainResponse) => {
        if (progress) onProgress?.(progress);
        if (model) resolve(model);
      });
      call.on("error", (failure) => reject(translate(failure)));
    });
    const send = (part: DeepPartial<TrainRequest>) =>
      Promise.race([trained, new Promise((sent) => call.write(TrainRequest.fromPartial(part), sent))]);
    try {
      await send({ start: { name, replace, options } });
      for await (const example of examples) {
        await send("patch" in example
          ? { patch: { image: toImage(example.patch), className: example.className } }
          : { image: { image: toImage(example.image), labels: example.labels } });
      }
    } catch (failure) {
      call.cancel(); // nothing is stored
      throw failure;
    }
    call.end();
    return trained;
  }

  /** Lists the stored models. */
  async models(): Promise<ModelInfo[]> {
    const models: ModelInfo[] = [];
    let pageToken = "";
    do {
      const page = await answer<ListModelsResponse>((done) => this.#stub.listModels({ pageToken }, this.#metadata, done));
      models.push(...page.models);
      pageToken = page.nextPageToken;
    } while (pageToken);
    return models;
  }

  /** Returns a stored model's file. */
  async exportModel(name: string): Promise<Buffer> {
    const parts = await collect<ExportModelResponse>(this.#stub.exportModel({ name }, this.#metadata));
    return Buffer.concat(parts.map(({ chunk }) => chunk));
  }

  /** Stores a model's file. */
  async importModel(name: string, file: Buffer, { replace = false }: { replace?: boolean } = {}): Promise<ModelInfo> {
    const { model } = await answer<ImportModelResponse>((done) => {
      const call = this.#stub.importModel(this.#metadata, done);
      call.write(ImportModelRequest.fromPartial({ name, replace }));
      for (let i = 0; i < file.length; i += CHUNK_BYTES) {
        call.write(ImportModelRequest.fromPartial({ chunk: file.subarray(i, i + CHUNK_BYTES) }));
      }
      call.end();
    });
    return model!;
  }

  /** Removes a stored model. */
  async deleteModel(name: string): Promise<void> {
    await answer((done) => this.#stub.deleteModel({ name }, this.#metadata, done));
  }
}

function answer<T>(start: (done: (failure: Error | null, response: T) => void) => void): Promise<T> {
  return new Promise((resolve, reject) => {
    start((failure, response) => failure ? reject(translate(failure)) : resolve(response));
  });
}

async function collect<T>(call: { toArray(): Promise<unknown[]> }): Promise<T[]> {
  try {
    return await call.toArray() as T[];
  } catch (failure) {
    throw translate(failure);
  }
}
