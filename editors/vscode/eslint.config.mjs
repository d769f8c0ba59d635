import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist"] },
  js.configs.recommended,
  {
    files: ["**/*.ts", "**/*.mts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }] },
  },
  {
    files: ["{dom,json,locate,page,picture,roles,selectors}.js"], // of internal/console/browser/script, whose names tsc checks
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off" },
  },
  {
    files: ["media/*.js"],
    languageOptions: { globals: { acquireVsCodeApi: "readonly", addEventListener: "readonly", document: "readonly" } },
  },
);
