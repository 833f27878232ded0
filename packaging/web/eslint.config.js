// Run from the top of the checkout, by `packaging/run.py lint`.

import js from "@eslint/js";
import globals from "globals";

const PARSES_MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "no-restricted-properties": [
        "error",
        ...PARSES_MARKUP.map((property) => ({ property, message: "A user's text must stay text." })),
      ],
    },
  },
  {
    files: ["resources/web/*.js"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: [
            "ImportDefaultSpecifier",
            "ImportNamespaceSpecifier",
            "ImportExpression",
            "ExportDefaultDeclaration",
            "ExportAllDeclaration",
            "ExportSpecifier",
          ].join(", "),
          message: "formats/web_page.py joins the modules, and knows only named imports and exported declarations.",
        },
      ],
    },
  },
];
