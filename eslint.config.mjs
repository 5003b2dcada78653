import js from "@eslint/js";
import globals from "globals";

export default [
    js.configs.recommended,
    { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
    {
        files: ["web/*.js"],
        languageOptions: { globals: globals.browser },
        rules: {
            eqeqeq: "error",
            "no-var": "error",
            "prefer-const": "error",
            "no-eval": "error",
            "no-restricted-properties": [
                "error",
                ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
                    property,
                    message: "Text from a recording must stay text: build nodes with dom.js.",
                })),
            ],
        },
    },
];
