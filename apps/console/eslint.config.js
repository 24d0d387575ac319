import javascript from "@eslint/js";
import accessibility from "eslint-plugin-jsx-a11y";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

export default [
  javascript.configs.recommended,
  ...typescript.configs.strictTypeChecked,
  accessibility.flatConfigs.recommended,
  hooks.configs.flat.recommended,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "no-restricted-syntax": [
        "error",
        {
          selector:
            "JSXAttribute[name.name='dangerouslySetInnerHTML'], MemberExpression[property.name='innerHTML']",
          message: "Stored text is shown as text.",
        },
      ],
      "no-restricted-properties": [
        "error",
        { object: "JSON", property: "parse", message: "It rounds 64-bit integers; use parseJson." },
        { object: "JSON", property: "stringify", message: "It refuses 64-bit integers; use writeJson." },
      ],
    },
  },
];
