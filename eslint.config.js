import js from "@eslint/js";
import globals from "globals";

const htmlSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc"];

export default [
  { ignores: [".venv/", "static/dist/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  {
    files: ["static/**", "example_app/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-eval": "error",
      "no-restricted-properties": [
        "error",
        ...htmlSinks.map((property) => ({ property, message: "Build nodes: HTML strings break Trusted Types." })),
      ],
    },
  },
  {
    files: ["scripts/**", "tests/**", "benchmarks/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
