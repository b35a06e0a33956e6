import css from "@eslint/css";
import js from "@eslint/js";
import compat from "eslint-plugin-compat";
import globals from "globals";

import { missingMembers } from "./scripts/browser-floor.js";

const htmlSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc"].map((property) => ({
  property,
  message: "Build nodes: HTML strings break Trusted Types.",
}));

export default [
  { ignores: [".venv/", "static/dist/"] },
  {
    files: ["**/*.js"],
    rules: { ...js.configs.recommended.rules, eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
  },
  {
    files: ["static/**/*.js", "example_app/**/*.js"],
    languageOptions: { globals: globals.browser },
    plugins: { compat },
    rules: {
      "no-eval": "error",
      "compat/compat": "error",
      "no-restricted-properties": ["error", ...htmlSinks, ...missingMembers()],
    },
  },
  {
    files: ["static/**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      // What every browser had by the end of 2022 is older than the floor.
      "css/use-baseline": [
        "error",
        {
          available: 2022,
          // The build lowers nesting. The floor has the functions and `outline`, and the rest only add polish.
          allowSelectors: ["nesting", "marker"],
          allowFunctions: ["color-mix", "fit-content"],
          allowProperties: [
            "outline",
            "accent-color",
            "overscroll-behavior",
            "resize",
            "scrollbar-color",
            "scrollbar-width",
          ],
        },
      ],
    },
  },
  {
    files: ["{scripts,tests,benchmarks}/**/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
