// Usage: node track.mjs X,Y,W,H IMAGE...
import { readFile } from "node:fs/promises";
import { connect, TargetState } from "eigentrack";

const [box, ...paths] = process.argv.slice(2);
const [x, y, width, height] = box.split(",").map(Number);

const client = await connect();
const stream = client.track();
stream.add({ x, y, width, height });
for (const path of paths) {
  const { estimates: [estimate] } = await stream.update(await readFile(path));
  console.log(TargetState[estimate.state].toLowerCase(), ...estimate.affine);
}
stream.close();
client.close();
