// Usage: node find.mjs SCENE TEMPLATE
import { readFile } from "node:fs/promises";
import { connect } from "eigentrack";

const [scene, template] = await Promise.all(process.argv.slice(2).map((path) => readFile(path)));

const client = await connect();
for (const match of await client.matcher.find(scene, { template }, { angles: { min: -30, max: 30 } })) {
  console.log(match.x, match.y, match.angle, match.score);
}
client.close();
