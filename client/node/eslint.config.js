import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

// Paths are from the repository's root, where `npm run lint` runs ESLint, so that it covers the web page too.
export default defineConfig(
  globalIgnores(["client/node/dist", "client/node/src/gen"]),
  js.configs.recommended,
  { files: ["client/**"], languageOptions: { globals: globals.node } },
  { files: ["server/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/explicit-module-boundary-types": "error" },
  },
);
