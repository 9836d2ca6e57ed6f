import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    // The page joins these files into one script. Each declares the names that it imports and exports in comments.
    files: ["report/html/assets/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      // Users' text must never be parsed as markup or code.
      "no-eval": "error",
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
];
