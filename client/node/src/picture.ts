import { Image } from "./gen/eigentrack/v1/common.js";

/** A JPEG or PNG file's bytes, or raw pixels with their format, width and height. */
export type Picture = Uint8Array | (Partial<Omit<Image, "data">> & { data: Uint8Array | Uint8ClampedArray });

/** Returns a picture as a message that shares its bytes. */
export function toImage(picture: Picture): Image {
  const { data, ...layout } = picture instanceof Uint8Array ? { data: picture } : picture;
  if (!ArrayBuffer.isView(data)) throw new TypeError("give a picture as a file's bytes, or as {data, format, width, height}");
  return Image.fromPartial({ ...layout, data: Buffer.from(data.buffer, data.byteOffset, data.byteLength) });
}
